import {
  type Added,
  type BodyOf,
  CaseSpec,
  type Checks,
  type PartyRef,
  type Ref,
  type routes,
} from '@cadenya/contract';
import { type ObjectiveRow, type Queries, cases, objectives } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { and, eq } from 'drizzle-orm';
import { Objectives } from '../../engine/log/collections';
import { LogCache } from '../../engine/log/log-cache';
import { Transcripts } from '../../engine/replays/transcripts';
import type { WorkspaceCaller } from '../../identity/accounts/caller';
import { partyRefsOf } from '../../identity/tenants/parties';
import { Database } from '../../platform/database/database';
import { ApiError, invalid } from '../../platform/http/api-error';
import { parseInput } from '../../platform/http/parse-input';
import { withOwnFiles } from './case-files';
import { checkRoom, columnsOfCase, lockSuite } from './case-rows';
import { checkAnything } from './checks';
import { SuiteCases, type SuiteRow, Suites } from './collections';
import { nameOf, ownersOf, whatWentWrong, whyNoCase } from './sources';
import { validateChecks } from './validate-checks';

type Keep = BodyOf<typeof routes.suites.cases.keep>;
type Skip = Omit<Added['skipped'][number], 'id'>;

const NO_OBJECTIVE = { reason: 'There is no such objective.' };

const assertionOf = (party?: PartyRef) => party && { id: party.externalId };

async function keptAlready(db: Queries, suiteId: string, objectiveId: string): Promise<Skip | undefined> {
  const [kept] = await db
    .select({ id: cases.id })
    .from(cases)
    .where(and(eq(cases.suiteId, suiteId), eq(cases.objectiveId, objectiveId)));
  return kept && { reason: 'The suite has it already.', caseId: kept.id };
}

/** Makes cases of objectives. */
@Injectable()
export class Cases {
  constructor(
    private readonly database: Database,
    private readonly logs: LogCache,
    private readonly transcripts: Transcripts,
  ) {}

  /** `given` are checks that will be run beside the case's own. For a run that went wrong, they stand for those. */
  async specOfObjective(row: ObjectiveRow, given?: Checks): Promise<CaseSpec> {
    const { db } = this.database;
    const { tenant, subject } = (await partyRefsOf(db, [row]))(row);
    const wentWrong = (await whatWentWrong(db, row)) ?? (await this.inheritedWrong(row));
    return {
      ...(await this.transcripts.scenarioOf(row)),
      wentWrong,
      checks: wentWrong && checkAnything(given) ? { sameWrites: given?.sameWrites ?? false } : undefined,
      tenant: assertionOf(tenant),
      subject: assertionOf(subject),
    };
  }

  /** Each objective is kept or skipped on its own, so a request that broke off can be repeated. */
  async keep(caller: WorkspaceCaller, suiteId: string, body: Keep): Promise<Added> {
    if (body.metadata && body.objectiveIds.length > 1) throw invalid('metadata', 'is for a single objective');
    validateChecks(body.checks, 'checks');
    const suite = await Suites.get(this.database.db, caller.workspaceId, suiteId);
    const answer: Added = { added: [], skipped: [] };
    for (const id of new Set(body.objectiveIds)) {
      const outcome = await this.keepOne(caller, suite, id, body).catch(asSkip);
      if ('reason' in outcome) answer.skipped.push({ id, ...outcome });
      else answer.added.push(outcome);
    }
    return answer;
  }

  /** A fork's recording begins with its original's replies, and so with whatever was wrong in them. */
  private async inheritedWrong(row: ObjectiveRow): Promise<string | undefined> {
    const id = row.setup.forkedFrom?.objectiveId;
    if (!id) return undefined;
    const entries = await this.logs.read(row);
    if (!entries.some(({ type, isInherited }) => isInherited && type === 'assistantMessage')) return undefined;
    const { db } = this.database;
    const original = await Objectives.find(db, row.workspaceId, id);
    if (!original) return `It inherits replies from ${id}, which is gone, so nobody can tell whether they were right.`;
    const why = await whatWentWrong(db, original);
    return why ? `It inherits replies from ${id}, which went wrong. ${why}` : this.inheritedWrong(original);
  }

  private async keepOne(caller: WorkspaceCaller, suite: SuiteRow, id: string, body: Keep): Promise<Ref | Skip> {
    const { db } = this.database;
    const row = await Objectives.find(db, caller.workspaceId, id);
    const kept = await keptAlready(db, suite.id, row?.id ?? id);
    if (kept || !row) return kept ?? NO_OBJECTIVE;
    const problem = whyNoCase(row, suite.agentId);
    if (problem) return { reason: `It ${problem}.` };
    const { spec, copyFiles } = withOwnFiles(
      parseInput(CaseSpec, { ...(await this.specOfObjective(row)), checks: body.checks }),
    );
    const values = { ...columnsOfCase(spec), suiteId: suite.id, objectiveId: row.id, ...(await ownersOf(db, row)) };

    return this.database.transact(caller, async (tx) => {
      await lockSuite(tx, caller.workspaceId, suite.id);
      const meanwhile = await keptAlready(tx, suite.id, row.id);
      if (meanwhile) return meanwhile;
      // Holds off an erasure, which then takes the case too.
      const still = await tx
        .select({ id: objectives.id })
        .from(objectives)
        .where(eq(objectives.id, row.id))
        .for('key share');
      if (still.length === 0) return NO_OBJECTIVE;
      await checkRoom(tx, suite.id, 1);
      const made = await SuiteCases.insert(tx, caller, body.metadata ?? { name: nameOf(spec, row) }, values);
      await copyFiles(tx, made.id);
      return { id: made.id, name: made.name };
    });
  }
}

/** One objective that is too large, or a suite that fills up, must not hide which others were kept. */
function asSkip(error: unknown): Skip {
  if (!(error instanceof ApiError) || error.httpStatus !== 400) throw error;
  const [first] = error.info.violations ?? [];
  return { reason: first ? `It cannot be a case: its ${first.field} ${first.description}.` : error.message };
}
