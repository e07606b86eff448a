import { hash } from 'node:crypto';
import { type ObjectiveRow, objectives, openWrites, withRetries } from '@cadenya/store';
import { type Attempt, type Ledger, type WriteIds, lifetimeOf, withoutKey } from '@cadenya/tools';
import { Injectable } from '@nestjs/common';
import { and, eq, gt, isNull, lt, or, sql } from 'drizzle-orm';
import { Database } from '../platform/database';
import { Log } from '../platform/log';
import { Sweeps } from '../platform/sweeper';

type Row = typeof openWrites.$inferInsert;

const idOf = (scope: string, fingerprint: string) => hash('sha256', `${scope} ${fingerprint}`, 'base64url');

const idsIn = (scope: string, { fingerprint, alias }: WriteIds) => ({
  id: idOf(scope, fingerprint),
  alias: idOf(scope, alias),
});

const attemptHas = (field: 'callId' | 'key', value: string) =>
  sql`${openWrites.attempt}::json ->> ${field}::text = ${value}`;

const rootOf = ({ id, setup }: ObjectiveRow) => setup.delegation?.rootId ?? id;

export const idInTree = (objective: ObjectiveRow, fingerprint: string) => idOf(rootOf(objective), fingerprint);

/** Shares the doubt over a write among those who might repeat it, on any process. */
@Injectable()
export class OpenWrites {
  constructor(
    private readonly database: Database,
    private readonly log: Log,
    sweeps: Sweeps,
  ) {
    sweeps.addHourly('open writes', async () => {
      await database.db.delete(openWrites).where(lt(openWrites.expiresAt, sql`now()`));
      return { hasMore: false };
    });
  }

  /** For a caller who has no log. It holds at every address, since an agent and its tool set reach the same API. */
  ledgerOf(workspaceId: string, callerId: string, subjectId?: string | null): Ledger {
    const scope = `${workspaceId} ${callerId} ${subjectId}`;
    return {
      find: async (ids) => (await this.find(idsIn(scope, ids)))?.attempt,
      claim: (ids, attempt, doubt) => {
        const expiresAt = new Date(attempt.since + lifetimeOf(attempt));
        return this.claim({ ...idsIn(scope, ids), workspaceId, holderId: attempt.callId, attempt, expiresAt }, doubt);
      },
      release: async (ids, { callId, key }, succeeded) => {
        const isOwn = or(eq(openWrites.holderId, callId), succeeded && key ? attemptHas('key', key) : undefined);
        const own = and(eq(openWrites.id, idsIn(scope, ids).id), isOwn);
        // The write has been made, so its outcome must reach the caller even if the doubt stays.
        await withRetries(() => this.database.db.delete(openWrites).where(own)).catch((error: unknown) =>
          this.log.warn('a settled write stays in doubt', error),
        );
      },
    };
  }

  findInTree(objective: ObjectiveRow, ids: WriteIds) {
    return this.find(idsIn(rootOf(objective), ids));
  }

  async isOpenInTree(objective: ObjectiveRow, fingerprint: string): Promise<boolean> {
    return (await this.database.db.$count(openWrites, eq(openWrites.id, idInTree(objective, fingerprint)))) > 0;
  }

  /** It is fenced by the runner's lease, and released by the commit of the write's outcome. */
  async claimInTree(objective: ObjectiveRow, ids: WriteIds, attempt: Attempt, doubt?: Attempt): Promise<boolean> {
    const [{ id: holderId, workspaceId, lease }, rootId] = [objective, rootOf(objective)];
    const isLeased = and(eq(objectives.id, holderId), eq(objectives.lease, lease!));
    return (
      (await this.claim({ ...idsIn(rootId, ids), workspaceId, rootId, holderId, attempt }, doubt)) &&
      (await withRetries(() => this.database.db.$count(objectives, isLeased))).result > 0
    );
  }

  private async find({ id, alias }: Pick<Row, 'id' | 'alias'>) {
    const isLive = or(isNull(openWrites.expiresAt), gt(openWrites.expiresAt, sql`now()`));
    const { result: rows } = await withRetries(() =>
      this.database.db
        .select()
        .from(openWrites)
        .where(and(or(eq(openWrites.id, id), eq(openWrites.alias, alias)), isLive)),
    );
    const [like] = rows;
    return rows.find((row) => row.id === id) ?? (like && { ...like, attempt: withoutKey(like.attempt) });
  }

  private async claim(row: Row, doubt: Attempt | undefined): Promise<boolean> {
    const { result } = await withRetries(() =>
      this.database.db
        .insert(openWrites)
        .values(row)
        .onConflictDoUpdate({
          target: openWrites.id,
          set: row,
          setWhere: or(
            eq(openWrites.holderId, row.holderId),
            lt(openWrites.expiresAt, sql`now()`),
            doubt && attemptHas('callId', doubt.callId),
          ),
        }),
    );
    return result.count > 0;
  }
}
