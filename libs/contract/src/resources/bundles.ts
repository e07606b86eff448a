import { z } from 'zod';
import { MetaInput, NAME_LIMIT, line } from '../envelope';
import { WORKSPACE, route } from '../route';
import { jsonObject } from '../wire';
import { ToolSpec } from './tool-sets';

export const OWNER_LABEL = 'bundle_key';
export const RESOURCES_A_BUNDLE = 5000;

/** Each by its routes' place in the route table, in the order of writing: a kind refers only to those before it. */
export const BundleKind = z.enum([
  'toolSets',
  'toolSets.tools',
  'memoryLayers',
  'memoryLayers.entries',
  'agents',
  'agentPools',
  'agents.variations',
  'agents.schedules',
  'widgets',
  'suites',
  'suites.cases',
]);
export type BundleKind = z.infer<typeof BundleKind>;

export const parentKindOf = (kind: BundleKind) => BundleKind.options.find((one) => kind.startsWith(`${one}.`));
export const childKindsOf = (kind: BundleKind) => BundleKind.options.filter((one) => parentKindOf(one) === kind);

/** The states that a bundle can ask for. A resource begins in the first of its kind. */
export const BUNDLE_STATES: Partial<Record<BundleKind, string[]>> = {
  toolSets: ['active', 'archived'],
  'toolSets.tools': ['available', 'omitted'],
  agents: ['draft', 'published', 'archived'],
  agentPools: ['inactive', 'active', 'archived'],
  'agents.schedules': ['active', 'paused', 'archived'],
  widgets: ['active', 'archived'],
};

export const bundleKey = z
  .string()
  .regex(
    /^[A-Za-z\d]([\w.-]{0,61}[A-Za-z\d])?$/,
    'must be up to 63 letters and digits, with "-", "_" and "." allowed inside',
  );

const names = z
  .array(line.min(1).max(NAME_LIMIT))
  .min(1)
  .max(2)
  .describe("Its external id, after its parent's if it has one.");

const ToolEdit = z.strictObject({
  name: MetaInput.shape.name.optional(),
  description: z.string().min(1).optional(),
  tags: ToolSpec.shape.tags,
  omitted: z.literal(true).optional(),
  requiresApproval: z.literal(true).optional().describe('Refuses the bundle unless the tool asks.'),
});

export const BundleResource = z
  .strictObject({
    kind: BundleKind,
    names,
    metadata: MetaInput.omit({ externalId: true }),
    spec: jsonObject.describe(
      "As its create takes it. A reference may be `external_id:<parent>/<child>`, and a document's `uploadId` may be `sha256:<digest>`.",
    ),
    state: z.string().max(20).optional().describe('Such as `published`. Without it, the state is left alone.'),
    toolEdits: z
      .record(z.string(), ToolEdit)
      .optional()
      .describe("Of a synced set, by each tool's name in the source. An edit that is left out stays."),
  })
  .meta({ id: 'BundleResource' });
export type BundleResource = z.infer<typeof BundleResource>;

const Bundle = z.strictObject({
  bundleKey,
  resources: z.array(BundleResource).max(RESOURCES_A_BUNDLE).describe('What the bundle owns and lacks is deleted.'),
  adopt: z.boolean().optional().describe('Take over resources of the same names that belong to no bundle.'),
  draftsOnly: z.boolean().optional().describe('Refuse the bundle if it would change anything that is live.'),
});
export type Bundle = z.infer<typeof Bundle>;

export const FieldChange = z
  .object({
    field: z.string(),
    before: z.unknown().optional(),
    after: z.unknown().optional(),
    isReset: z.boolean().optional().describe('The bundle leaves it out, so it goes back to its default.'),
    isSecret: z.boolean().optional().describe('Its values are not shown.'),
  })
  .meta({ id: 'FieldChange' });
export type FieldChange = z.infer<typeof FieldChange>;

export const BundleStep = z
  .object({
    action: z.string().describe('`create`, `update`, `delete`, `detach`, `adopt`, or a verb such as `publish`.'),
    resource: z.string().describe('Such as `variation helper/main`.'),
    kind: BundleKind,
    names: z.array(z.string()),
    changes: z.array(FieldChange),
    approvals: z.array(z.string()).describe('How it changes what asks for approval, or who decides.'),
    guards: z.array(z.string()).describe('The other guards that it may loosen.'),
    notes: z.array(z.string()),
  })
  .meta({ id: 'BundleStep' });
export type BundleStep = z.infer<typeof BundleStep>;

export const BundlePlan = z
  .object({
    steps: z.array(BundleStep),
    notes: z.array(z.string()),
    drift: z.boolean().describe('The workspace differed from the bundle. Adopting alone is no difference.'),
    changesApprovals: z.boolean(),
    loosensGuards: z.boolean(),
  })
  .meta({ id: 'BundlePlan' });
export type BundlePlan = z.infer<typeof BundlePlan>;

export const BundleExport = z
  .object({
    bundleKey: z.string(),
    resources: z.array(BundleResource),
    documents: z.array(z.object({ digest: z.string(), content: z.string().describe('In base64.') })),
    adopt: z.boolean().describe('Some of the resources belong to no bundle yet.'),
    notes: z.array(z.string()).describe('What was left out, and why.'),
  })
  .meta({ id: 'BundleExport' });
export type BundleExport = z.infer<typeof BundleExport>;

/** Each resource needs the scope of its own routes as well. */
const scope = 'agents:read';

export const bundleRoutes = {
  plan: route({
    method: 'POST',
    path: `${WORKSPACE}/bundles:plan`,
    summary: 'Apply a bundle and roll it back, to see what would change or be refused',
    scope,
    exactNumbers: true,
    body: Bundle,
    response: BundlePlan,
  }),
  apply: route({
    method: 'POST',
    path: `${WORKSPACE}/bundles:apply`,
    summary: 'Make the workspace match a bundle, wholly or not at all. Each step needs the scope of its own route',
    scope,
    exactNumbers: true,
    body: Bundle,
    response: BundlePlan,
  }),
  export: route({
    method: 'POST',
    path: `${WORKSPACE}/bundles:export`,
    summary: 'Get the workspace as a bundle, with no secrets',
    scope,
    body: z.strictObject({
      bundleKey: bundleKey.optional().describe("What other bundles own is left out. By default the workspace's own."),
      includeSubjectData: z.boolean().optional().describe('Also the cases that have a tenant or a subject.'),
    }),
    response: BundleExport,
  }),
};
