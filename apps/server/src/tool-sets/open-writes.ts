import { hash } from 'node:crypto';
import { type ObjectiveRow, objectives, openWrites } from '@cadenya/store';
import { type Attempt, type Ledger, lifetimeOf } from '@cadenya/tools';
import { Injectable } from '@nestjs/common';
import { and, eq, gt, isNull, lt, or, sql } from 'drizzle-orm';
import { Database } from '../platform/database';
import { Sweeps } from '../platform/sweeper';

type Row = typeof openWrites.$inferInsert;

const idOf = (scope: string, fingerprint: string) => hash('sha256', `${scope} ${fingerprint}`, 'base64url');

const rootOf = ({ id, setup }: ObjectiveRow) => setup.delegation?.rootId ?? id;

export const idInTree = (objective: ObjectiveRow, fingerprint: string) => idOf(rootOf(objective), fingerprint);

/** Shares the doubt over a write among those who might repeat it, on any process. */
@Injectable()
export class OpenWrites {
  constructor(
    private readonly database: Database,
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
      find: async (fingerprint) => (await this.find(idOf(scope, fingerprint)))?.attempt,
      claim: (fingerprint, attempt, doubt) => {
        const expiresAt = new Date(attempt.since + lifetimeOf(attempt));
        return this.claim(
          { id: idOf(scope, fingerprint), workspaceId, holderId: attempt.callId, attempt, expiresAt },
          doubt,
        );
      },
      release: async (fingerprint, { callId }) => {
        const isOwn = and(eq(openWrites.id, idOf(scope, fingerprint)), eq(openWrites.holderId, callId));
        await this.database.db.delete(openWrites).where(isOwn);
      },
    };
  }

  findInTree(objective: ObjectiveRow, fingerprint: string) {
    return this.find(idInTree(objective, fingerprint));
  }

  /** It is fenced by the runner's lease, and released by the commit of the write's outcome. */
  async claimInTree(objective: ObjectiveRow, fingerprint: string, attempt: Attempt, doubt?: Attempt): Promise<boolean> {
    const { id: holderId, workspaceId, lease } = objective;
    const row = { id: idInTree(objective, fingerprint), workspaceId, rootId: rootOf(objective), holderId, attempt };
    return (
      (await this.claim(row, doubt)) &&
      (await this.database.db.$count(objectives, and(eq(objectives.id, holderId), eq(objectives.lease, lease!)))) > 0
    );
  }

  private async find(id: string) {
    const isLive = or(isNull(openWrites.expiresAt), gt(openWrites.expiresAt, sql`now()`));
    const [row] = await this.database.db
      .select()
      .from(openWrites)
      .where(and(eq(openWrites.id, id), isLive));
    return row;
  }

  private async claim(row: Row, doubt: Attempt | undefined): Promise<boolean> {
    const { count } = await this.database.db
      .insert(openWrites)
      .values(row)
      .onConflictDoUpdate({
        target: openWrites.id,
        set: row,
        setWhere: or(
          eq(openWrites.holderId, row.holderId),
          lt(openWrites.expiresAt, sql`now()`),
          doubt && sql`${openWrites.attempt}::json ->> 'callId' = ${doubt.callId}`,
        ),
      });
    return count > 0;
  }
}
