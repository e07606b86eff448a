import type {
  CheckResult,
  Checks,
  EvaluationSpec,
  EvaluationState,
  Ref,
  Transcript,
  TrialState,
} from '@cadenya/contract';
import { sql } from 'drizzle-orm';
import { boolean, doublePrecision, index, integer, pgTable, text, uniqueIndex } from 'drizzle-orm/pg-core';
import { workspaces } from './accounts';
import { bytes, document, envelope, exactDocument, id, instant, owner, within } from './envelope';
import { subjects, tenants } from './tenants';

export interface Side {
  variation: Ref;
  snapshotId: string;
}

/** What an evaluation froze at its start, but for its cases. */
export interface EvaluationSetup {
  agent: Ref;
  suite?: Ref;
  candidate: Side;
  baseline?: Side;
  /** For every case: the suite's and the evaluation's own. */
  checks: Checks[];
  caseCount: number;
  maxCostCents: number;
  /** Every model that it may call had a price. */
  isPriced: boolean;
  /** Its workspace had not been claimed. */
  isTemporary?: boolean;
}

export const evaluations = pgTable(
  'evaluations',
  {
    ...envelope(),
    workspaceId: owner(() => workspaces.id),
    agentId: id().notNull(),
    suiteId: id(),
    variationId: id().notNull(),
    /** With canonical ids. */
    spec: exactDocument<EvaluationSpec>().notNull(),
    setup: exactDocument<EvaluationSetup>().notNull(),
    sealedSecrets: bytes(),
    idempotencyKeyHash: text(),
    bodyHash: text(),
    /** Set when it is cut short, and shown once it has `finishedAt`. */
    state: text().$type<EvaluationState>().notNull().default('EVALUATION_STATE_RUNNING'),
    stateMessage: text().notNull().default(''),
    /** Of the trials that are closed. An erasure does not give it back. */
    costCents: doublePrecision().notNull().default(0),
    costUnknown: boolean().notNull().default(false),
    /** Set at its end, so that erasing a case that failed does not make it pass. */
    passed: boolean(),
    finishedAt: instant(),
    /** Retention has removed its text. */
    isPurged: boolean().notNull().default(false),
  },
  (table) => [
    ...within('evaluations', table.workspaceId, table),
    uniqueIndex('evaluations_by_idempotency_key').on(table.workspaceId, table.idempotencyKeyHash),
    index('evaluations_unpurged')
      .on(table.finishedAt)
      .where(sql`not ${table.isPurged}`),
  ],
);

/** A case as an evaluation froze it. It goes with its subject or tenant, and takes its trials with it. */
export const evaluationCases = pgTable(
  'evaluation_cases',
  {
    id: id().primaryKey(),
    evaluationId: owner(() => evaluations.id),
    /** The case, or the objective that is replayed as it is. */
    sourceId: id().notNull(),
    sourceExternalId: text(),
    name: text(),
    task: text(),
    tenantId: id().references(() => tenants.id, { onDelete: 'cascade' }),
    subjectId: id().references(() => subjects.id, { onDelete: 'cascade' }),
    /** Where its conversation was held, so that it goes with a tenant's sessions. */
    widgetSessionId: id(),
    /** Of its spec and of all the checks on it. */
    digest: text().notNull(),
    /** Its `CaseSpec`, packed. Null once retention has removed it. */
    content: bytes(),
  },
  (table) => [
    index('evaluation_cases_by_evaluation').on(table.evaluationId, table.sourceId),
    index('evaluation_cases_by_tenant')
      .on(table.tenantId)
      .where(sql`${table.tenantId} is not null`),
    index('evaluation_cases_by_subject')
      .on(table.subjectId)
      .where(sql`${table.subjectId} is not null`),
  ],
);

/** What is said of a trial in words, which may quote its conversation. */
export interface TrialFindings {
  message: string;
  checks?: CheckResult[];
  leftRecording?: Transcript['leftRecording'];
}

/** One run of a case on one side. They run in the order of their ids. */
export const trials = pgTable(
  'trials',
  {
    ...envelope(),
    workspaceId: id().notNull(),
    evaluationId: owner(() => evaluations.id),
    caseId: owner(() => evaluationCases.id),
    isBaseline: boolean().notNull(),
    number: integer().notNull(),
    state: text().$type<TrialState>().notNull().default('TRIAL_STATE_PENDING'),
    /** Its replay's id, which is stored before the replay is made, so that no takeover makes a second. */
    objectiveId: id(),
    /** What was left of the cost cap when it began. */
    allowanceCents: doublePrecision(),
    /** It has begun, and what it cost is not yet in its evaluation's row. A skipped one is open until its replay ends. */
    isOpen: boolean().notNull().default(false),
    /** A worker is asking the judge, and no other may until then. */
    judgingUntil: instant(),
    /** Attempts to start or to check it that broke. */
    faults: integer().notNull().default(0),
    findings: document<TrialFindings>(),
    mockedCalls: integer().notNull().default(0),
    assumedApprovals: integer().notNull().default(0),
    modelCalls: integer().notNull().default(0),
    costCents: doublePrecision().notNull().default(0),
    modelMs: doublePrecision().notNull().default(0),
  },
  (table) => [
    index('trials_by_evaluation').on(table.evaluationId, table.id),
    index('trials_by_case').on(table.caseId),
    index('trials_pending')
      .on(table.evaluationId, table.id)
      .where(sql`${table.state} = 'TRIAL_STATE_PENDING'`),
    index('trials_open')
      .on(table.evaluationId)
      .where(sql`${table.isOpen}`),
  ],
);
