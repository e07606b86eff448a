import { z } from 'zod';
import { Meta, MetaInput, Ref, createBody, createdBy, flag, line, reference, standardFilters } from '../envelope';
import { WORKSPACE, resourceRoutes, route } from '../route';
import { count, jsonObject } from '../wire';
import { Assertion, PartyRef } from './tenants';
import { IgnoredArguments, Scenario, toolName } from './transcripts';

const CallPattern = z
  .strictObject({
    tool: toolName,
    arguments: jsonObject.optional().describe('The call has at least these.'),
    times: count.optional().describe('Exactly this often. Without it, at least once.'),
  })
  .meta({ id: 'CallPattern' });
export type CallPattern = z.infer<typeof CallPattern>;

const texts = z.array(z.string().min(1).max(10_000)).max(100).optional();

export const Checks = z
  .strictObject({
    sameWrites: z.boolean().optional().describe('It makes the recorded writes, and no others. The default check.'),
    calls: z.array(CallPattern).max(200).optional(),
    inOrder: z.boolean().optional().describe('`calls` are made in the order given.'),
    forbiddenCalls: z
      .array(CallPattern.omit({ times: true }))
      .max(200)
      .optional(),
    text: z
      .strictObject({ contains: texts, lacks: texts, matches: texts.describe('RE2 patterns.') })
      .optional()
      .describe('Of all that the assistant said. `contains` and `lacks` ignore case.'),
    output: jsonObject.optional().describe('The structured output has at least this.'),
    maxCostCents: z.number().min(0).optional(),
    maxModelCalls: count.optional(),
    maxToolCalls: count.optional(),
    rubric: z.string().min(1).max(20_000).optional().describe("Judged by the suite's or the evaluation's model."),
  })
  .meta({ id: 'Checks' });
export type Checks = z.infer<typeof Checks>;

export const PassRates = z
  .array(z.number())
  .describe('pass^1, pass^2 and so on: the chance that k trials of one task all pass.');

export const SuiteSpec = z
  .strictObject({
    agentId: reference,
    description: z.string().max(4000).optional(),
    checks: Checks.optional().describe('For every case, besides its own.'),
    ignoredArguments: IgnoredArguments,
    judgeModelId: line.max(200).optional(),
  })
  .meta({ id: 'SuiteSpec' });
export type SuiteSpec = z.infer<typeof SuiteSpec>;

export const Suite = z
  .object({
    metadata: Meta,
    spec: SuiteSpec,
    info: z.object({
      agent: Ref.optional(),
      judgeModel: Ref.optional(),
      caseCount: count,
      needingChecks: count.describe('Its cases that went wrong, and have no checks of their own.'),
      recordedPassK: PassRates.optional().describe('pass^k of the scores that its cases were recorded with.'),
      createdBy,
    }),
  })
  .meta({ id: 'Suite' });
export type Suite = z.infer<typeof Suite>;

export const CaseSpec = Scenario.extend({
  description: z.string().max(4000).optional(),
  checks: Checks.optional(),
  wentWrong: z.string().max(1000).optional().describe('Why the recording is no example to match, so needs checks.'),
  task: line.max(200).optional().describe('Cases of one task are trials of it, for `recordedPassK`.'),
  score: z.number().min(0).max(1).optional().describe('Of the recording. 1 is a pass.'),
  tenant: Assertion.optional(),
  subject: Assertion.optional().describe('Whose conversation it is. The case is erased with them.'),
}).meta({ id: 'CaseSpec' });
export type CaseSpec = z.infer<typeof CaseSpec>;

export const Case = z
  .object({
    metadata: Meta,
    spec: CaseSpec,
    info: z.object({
      objectiveId: z.string().optional().describe('The objective that it was kept from, which may be gone.'),
      needsChecks: z.boolean().optional().describe('Its recording went wrong, and it has no checks of its own.'),
      tenant: PartyRef.optional(),
      subject: PartyRef.optional(),
      createdBy,
    }),
  })
  .meta({ id: 'Case' });
export type Case = z.infer<typeof Case>;

export const CASES_A_REQUEST = 200;
export const CASES_A_SUITE = 2000;
/** Of a case's spec, as JSON. */
export const CASE_LIMIT_BYTES = 4 * 2 ** 20;

const scopes = { read: 'objectives:read', manage: 'objectives:manage' } as const;

const suites = resourceRoutes({
  path: `${WORKSPACE}/suites`,
  noun: 'a suite',
  plural: 'suites',
  ...scopes,
  resource: Suite,
  spec: SuiteSpec,
  filters: { ...standardFilters, agentId: reference.optional() },
});

const CASES = `${WORKSPACE}/suites/{suiteId}/cases`;

const cases = resourceRoutes({
  path: CASES,
  noun: 'a case',
  plural: "a suite's cases",
  ...scopes,
  resource: Case,
  spec: CaseSpec,
  filters: { ...standardFilters, needsChecks: flag },
});

const Added = z.object({
  added: z.array(Ref),
  skipped: z.array(
    z.object({
      id: z.string().describe("The objective's id as it was given, or the external id that is taken."),
      reason: z.string(),
      caseId: z.string().optional().describe('The case that the suite has for it already.'),
    }),
  ),
});
export type Added = z.infer<typeof Added>;

export const suiteRoutes = {
  ...suites.crud,
  create: route({ ...suites.crud.create, exactNumbers: true }),
  update: route({ ...suites.crud.update, exactNumbers: true }),
  cases: {
    ...cases.crud,
    create: route({ ...cases.crud.create, exactNumbers: true }),
    update: route({ ...cases.crud.update, exactNumbers: true }),
    keep: route({
      method: 'POST',
      path: `${CASES}:keep`,
      summary: 'Keep objectives as cases. One that the suite has already is skipped',
      scope: scopes.manage,
      exactNumbers: true,
      body: z.strictObject({
        objectiveIds: z.array(reference).min(1).max(CASES_A_REQUEST),
        metadata: MetaInput.optional().describe('For a single objective.'),
        checks: Checks.optional(),
      }),
      response: Added,
    }),
    createMany: route({
      method: 'POST',
      path: `${CASES}:createMany`,
      summary: 'Create cases, all or none. One whose external id is taken is skipped',
      scope: scopes.manage,
      exactNumbers: true,
      body: z.strictObject({ cases: z.array(createBody(CaseSpec)).min(1).max(CASES_A_REQUEST) }),
      response: Added,
    }),
  },
};
