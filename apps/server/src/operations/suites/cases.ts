import {
  type Added,
  type BodyOf,
  CaseSpec,
  type Checks,
  NAME_LIMIT,
  type PartyRef,
  type Ref,
  type routes,
} from '@cadenya/contract';
import { type ObjectiveRow, type Queries, cases, feedback, forks, objectives, stillUnknown } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { and, desc, eq, lt } from 'drizzle-orm';
import { Objectives } from '../../engine/log/collections';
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
import { cut } from './differences';
import { validateChecks } from './validate-checks';

type Keep = BodyOf<typeof routes.suites.cases.keep>;
type Skip = Omit<Added['skipped'][number], 'id'>;

const NO_OBJECTIVE = { reason: 'There is no such objective.' };

const assertionOf = (party?: PartyRef) => party && { id: party.externalId };

/** The start of its first message. */
function nameOf({ messages }: CaseSpec): string {
  const words = (messages[0]!.text ?? '').replaceAll(/[\s\p{Cc}]+/gu, ' ').trim() || 'Case';
  return (words.length > NAME_LIMIT ? `${words.slice(0, NAME_LIMIT - 1)}…` : words).toWellFormed();
}

function whyNotKept(row: ObjectiveRow, suite: SuiteRow): string | undefined {
  if (row.agentId !== suite.agentId) return "It is another agent's. Keep it in a suite of that agent.";
  if (row.isReplay) return 'It is a replay, whose results may be made up. Keep the original.';
  if (row.outcome === 'running') return 'It is still running. Keep it once its turn has ended.';
  if (row.outcome === 'needs_approval') return 'It is waiting for an approval. Keep it once its turn has ended.';
  return undefined;
}

async function keptAlready(db: Queries, suiteId: string, objectiveId: string): Promise<Skip | undefined> {
  const [kept] = await db
    .select({ id: cases.id })
    .from(cases)
    .where(and(eq(cases.suiteId, suiteId), eq(cases.objectiveId, objectiveId)));
  return kept && { reason: 'The suite has it already.', caseId: kept.id };
}

/** Why an objective is no example of what should happen, if it is not. */
async function whatWentWrong(db: Queries, row: ObjectiveRow): Promise<string | undefined> {
  if (row.outcome === 'failed') return `Its last turn failed${row.stateMessage ? `: ${cut(row.stateMessage)}` : '.'}`;
  const [rating] = await db
    .select({ comment: feedback.comment })
    .from(feedback)
    .where(and(eq(feedback.objectiveId, row.id), lt(feedback.score, 0)))
    .orderBy(desc(feedback.id))
    .limit(1);
  if (rating) return `It was rated down${rating.comment ? `: ${cut(rating.comment)}` : '.'}`;
  const [head] = await db.select({ doubts: stillUnknown }).from(objectives).where(eq(objectives.id, row.id));
  if (head?.doubts) return 'It holds a write of unknown outcome.';
  return row.lastTurn === 'interrupted' || row.lastTurn === 'cancelled'
    ? `Its last turn was ${row.lastTurn}.`
    : undefined;
}

/** Makes cases of objectives. */
@Injectable()
export class Cases {
  constructor(
    private readonly database: Database,
    private readonly transcripts: Transcripts,
  ) {}

  /** `given` are checks that will be run beside the case's own. For a run that went wrong, they stand for those. */
  async specOfObjective(row: ObjectiveRow, given?: Checks): Promise<CaseSpec> {
    const { db } = this.database;
    const { tenant, subject } = (await partyRefsOf(db, [row]))(row);
    const wentWrong = await whatWentWrong(db, row);
    return {
      ...(await this.transcripts.scenarioOf(row)),
      wentWrong,
      checks: wentWrong && checkAnything(given) ? { sameWrites: false } : undefined,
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

  private async keepOne(caller: WorkspaceCaller, suite: SuiteRow, id: string, body: Keep): Promise<Ref | Skip> {
    const { db } = this.database;
    const row = await Objectives.find(db, caller.workspaceId, id);
    const kept = await keptAlready(db, suite.id, row?.id ?? id);
    if (kept || !row) return kept ?? NO_OBJECTIVE;
    const reason = whyNotKept(row, suite);
    if (reason) return { reason };
    const { spec, copyFiles } = withOwnFiles(
      parseInput(CaseSpec, { ...(await this.specOfObjective(row)), checks: body.checks }),
    );
    const { id: objectiveId, tenantId, subjectId } = row;
    const [fork] = await db
      .select({ sessionId: forks.widgetSessionId })
      .from(forks)
      .where(eq(forks.objectiveId, row.id));
    const widgetSessionId = row.widgetSessionId ?? fork?.sessionId;
    const values = { ...columnsOfCase(spec), suiteId: suite.id, objectiveId, tenantId, subjectId, widgetSessionId };

    return this.database.transact(caller, async (tx) => {
      await lockSuite(tx, caller.workspaceId, suite.id);
      const meanwhile = await keptAlready(tx, suite.id, objectiveId);
      if (meanwhile) return meanwhile;
      // Holds off an erasure, which then takes the case too.
      const still = await tx
        .select({ id: objectives.id })
        .from(objectives)
        .where(eq(objectives.id, row.id))
        .for('key share');
      if (still.length === 0) return NO_OBJECTIVE;
      await checkRoom(tx, suite.id, 1);
      const made = await SuiteCases.insert(tx, caller, body.metadata ?? { name: nameOf(spec) }, values);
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
