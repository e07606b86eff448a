import { z } from 'zod';
import { line } from '../envelope';
import { enumOf, oneOf, unsupported } from '../wire';

const pattern = z.string().max(1000);

export const AttributeFilter = z
  .strictObject({
    attribute: enumOf('ATTRIBUTE', ['NAME', 'TITLE', 'DESCRIPTION', 'LLM_TOOL_NAME', 'TAG', 'SCOPE', 'METHOD']),
    matcher: oneOf(
      { exact: pattern, startsWith: pattern, endsWith: pattern, contains: pattern, regex: pattern },
      { caseSensitive: z.boolean().optional() },
    ).optional(),
  })
  .meta({ id: 'AttributeFilter' });
export type AttributeFilter = z.infer<typeof AttributeFilter>;

export const Filter = z
  .strictObject({
    operator: enumOf('OPERATOR', ['AND', 'OR'])
      .default('OPERATOR_AND')
      .describe('By default a tool must match every filter.'),
    filters: z.array(AttributeFilter).max(500).optional(),
  })
  .meta({ id: 'Filter' });
export type Filter = z.infer<typeof Filter>;

const Approver = z.enum(['backend', 'visitor']).describe("`visitor` lets a widget's end user decide.");
export type Approver = z.infer<typeof Approver>;

export const Curation = z.strictObject({
  includeTools: Filter.optional(),
  excludeTools: Filter.optional(),
  toolApprovals: oneOf({ always: z.boolean(), only: Filter }, { approver: Approver.optional() })
    .optional()
    .describe(
      'Without this, or with no filters in `only`, an objective asks before each write. `always: false` never asks.',
    ),
});
export type Curation = z.infer<typeof Curation>;

export const liquidTemplate = z.string().max(65_536);

const path = line
  .max(512)
  .regex(/^[^.[\]*]+(\.[^.[\]*]+)*$/, 'must be property names joined by dots, with no index or wildcard');

const ParameterAction = oneOf({
  remove: z.strictObject({ path }),
  set: z.strictObject({ path, valueTemplate: liquidTemplate.default('') }),
  pin: z.strictObject({
    path,
    pinnedParameter: line.min(1).max(256),
    onMissing: enumOf('ON_MISSING', ['FAIL', 'SKIP']).default('ON_MISSING_FAIL'),
  }),
});
export type ParameterAction = z.infer<typeof ParameterAction>;

const Transform = z.strictObject({
  contentTemplate: liquidTemplate.min(1),
  onError: enumOf('ON_ERROR', ['RAW_CONTENT', 'FAIL']).default('ON_ERROR_FAIL'),
  expectJson: z.boolean().default(false),
});
export type Transform = z.infer<typeof Transform>;

const Condition = oneOf({
  attribute: AttributeFilter,
  hasParameter: z.strictObject({ path }),
  tools: z.strictObject({ names: z.array(line).max(2000).optional() }),
});

export const Overlay = z
  .strictObject({
    key: line.min(1).max(64),
    selector: z.strictObject({
      operator: enumOf('OPERATOR', ['AND', 'OR']).default('OPERATOR_AND'),
      conditions: z.array(Condition).max(100).optional(),
    }),
    disabled: z.boolean().default(false),
    parameterActions: z.array(ParameterAction).max(100).optional(),
    freePaths: z
      .array(path)
      .max(100)
      .optional()
      .describe("Paths that stay the model's to fill, though they have the name of a pinned parameter."),
    resultActions: z
      .array(oneOf({ transform: Transform }))
      .max(10)
      .optional(),
    widgetArgumentExposure: z.strictObject({ enabled: z.boolean().default(false) }).optional(),
    autoMode: unsupported("an overlay's autoMode"),
  })
  .meta({ id: 'Overlay' });
export type Overlay = z.infer<typeof Overlay>;
