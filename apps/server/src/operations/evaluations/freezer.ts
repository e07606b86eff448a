import { type CaseSpec, type Checks, type EvaluationSpec, externalIdIn } from '@cadenya/contract';
import { newId } from '@cadenya/contract/ids';
import { cleanText } from '@cadenya/contract/json';
import { cases, isAmong, pack } from '@cadenya/store';
import { hashOf } from '@cadenya/tools';
import { Injectable } from '@nestjs/common';
import { eq } from 'drizzle-orm';
import type { Toolbox } from '../../engine/context/turn-context';
import { Objectives } from '../../engine/log/collections';
import { Transcripts } from '../../engine/replays/transcripts';
import { Database } from '../../platform/database/database';
import { invalid } from '../../platform/http/api-error';
import { sumOf } from '../../platform/statistics/sum';
import { Cases } from '../suites/cases';
import { needsChecks } from '../suites/checks';
import { type CaseRow, SuiteCases, type SuiteRow } from '../suites/collections';
import { listed } from '../suites/differences';
import { nameOf, ownersOf, whyNoCase } from '../suites/sources';
import type { FrozenCase } from './collections';
import { type AgentTools, GuardReview, guardsIn } from './guards';
import { withWritesMarked } from './mark-writes';

const READ_AT_ONCE = 25;
const MOST_BYTES = 128 * 2 ** 20;

/** A case's copy, with what the start of an evaluation needs to know of it. */
export interface Copy {
  row: Omit<FrozenCase, 'evaluationId'> & { content: Buffer };
  labels: Record<string, string>;
  hasRubric: boolean;
  userMessages: number;
  /** What its recording cost, if that is known. */
  recordedCents?: number;
  /** Why it cannot be run, if it cannot. */
  fault?: string;
}

type Source = Pick<CaseRow, 'id' | 'externalId' | 'name' | 'labels' | 'tenantId' | 'subjectId' | 'widgetSessionId'>;

/** What all of an evaluation's cases share. */
interface Shared {
  checks: Checks[];
  ignoredArguments: string[];
  toolboxes: Toolbox[];
  /** Finding them takes work, which most evaluations do not need. */
  tools: () => Promise<AgentTools>;
  /** Of the guards that hold for every case, if there are any. */
  review?: GuardReview;
}

async function faultOf(spec: CaseSpec, { checks, tools }: Shared): Promise<string | undefined> {
  if (needsChecks(spec, checks))
    return `It needs checks of its own, since its recording is no example to match. ${spec.wentWrong}`;
  const guards = guardsIn(spec);
  const faults = guards.length > 0 ? new GuardReview(guards, await tools()).show(spec).faults() : [];
  const sentences = faults.map(({ guard, fault }) => `Its ${guard.place} fits no call: ${fault}.`);
  return cleanText(listed(sentences, ' ')) || undefined;
}

async function copyOf(source: Source, given: CaseSpec, shared: Shared): Promise<Copy> {
  const { checks, ignoredArguments, toolboxes, review } = shared;
  review?.show(given);
  const ignored = new Set([...(given.ignoredArguments ?? []), ...ignoredArguments]);
  const spec = ignored.size > 0 ? { ...given, ignoredArguments: [...ignored].toSorted() } : given;
  const { id, externalId, name, labels, tenantId, subjectId } = source;
  return {
    row: {
      id: newId('case'),
      sourceId: id,
      sourceExternalId: externalId,
      name,
      task: spec.task ?? null,
      tenantId,
      subjectId,
      widgetSessionId: source.widgetSessionId,
      digest: hashOf([{ ...spec, description: '', task: '', score: 0 }, checks]),
      content: pack(withWritesMarked(spec, toolboxes)),
    },
    labels,
    hasRubric: spec.checks?.rubric !== undefined,
    userMessages: spec.messages.filter(({ role }) => role === 'user').length,
    fault: await faultOf(given, shared),
  };
}

function checkSize(copies: Copy[]): void {
  if (sumOf(copies, ({ row }) => row.content.length) > MOST_BYTES)
    throw invalid('spec', `its cases hold over ${MOST_BYTES / 2 ** 20} MB when compressed; run fewer at a time`);
}

/** Copies the cases of an evaluation, so that no later edit changes it. */
@Injectable()
export class Freezer {
  constructor(
    private readonly cases: Cases,
    private readonly database: Database,
    private readonly transcripts: Transcripts,
  ) {}

  async ofSuite(suite: SuiteRow, { caseIds }: EvaluationSpec, shared: Shared): Promise<Copy[]> {
    const copies: Copy[] = [];
    for await (const rows of this.read(suite, caseIds)) {
      for (const row of rows) copies.push(await copyOf(row, row.spec, shared));
      checkSize(copies);
    }
    // A suite's check may be about a tool that only its other cases have.
    if (caseIds && shared.review?.faults().length)
      for await (const rows of this.read(suite)) for (const { spec } of rows) shared.review.show(spec);
    if (copies.length === 0) throw invalid('spec.suite_id', 'has no cases; keep or import some first');
    return copies;
  }

  async ofObjectives(workspaceId: string, spec: EvaluationSpec, shared: Shared): Promise<Copy[]> {
    const { db } = this.database;
    const copies = new Map<string, Copy>();
    for (const [at, reference] of (spec.objectiveIds ?? []).entries()) {
      const field = `spec.objective_ids[${at}]`;
      const row = await Objectives.named(db, workspaceId, reference, field);
      const problem = whyNoCase(row, spec.agentId);
      if (problem) throw invalid(field, problem);
      const recorded = await this.cases.specOfObjective(row, spec.checks);
      const source = { ...row, ...(await ownersOf(db, row)), name: row.externalId ?? nameOf(recorded, row) };
      const { costCents: recordedCents } = await this.transcripts.of(row);
      copies.set(row.id, { ...(await copyOf(source, recorded, shared)), recordedCents });
      checkSize([...copies.values()]);
    }
    return [...copies.values()];
  }

  private async *read(suite: SuiteRow, references?: string[]): AsyncGenerator<CaseRow[]> {
    const ids = await this.chosenIn(suite, references);
    for (let at = 0; at < ids.length; at += READ_AT_ONCE)
      yield SuiteCases.all(this.database.db, suite.id, isAmong(cases.id, ids.slice(at, at + READ_AT_ONCE)));
  }

  private async chosenIn(suite: SuiteRow, references: string[] | undefined): Promise<string[]> {
    const all = await this.database.db
      .select({ id: cases.id, externalId: cases.externalId })
      .from(cases)
      .where(eq(cases.suiteId, suite.id))
      .orderBy(cases.id);
    const chosen = references?.map((reference, at) => {
      const found = all.find(({ id, externalId }) => id === reference || externalId === externalIdIn(reference));
      if (!found) throw invalid(`spec.case_ids[${at}]`, `the suite has no case "${reference}"`);
      return found;
    });
    return [...new Set(chosen ?? all)].map(({ id }) => id).toSorted();
  }
}
