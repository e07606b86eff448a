import { z } from 'zod';
import { enumOf, patchOf, stringMap, timestamp } from './wire';

const LABEL_TEXT = '[A-Za-z0-9](?:[A-Za-z0-9._-]{0,61}[A-Za-z0-9])?';
const LABEL_KEY = new RegExp(`^(?:[a-z0-9](?:[a-z0-9.-]{0,251}[a-z0-9])?/)?${LABEL_TEXT}$`);
const LABEL_VALUE = new RegExp(`^(?:${LABEL_TEXT})?$`);
const LABEL_RULE = 'up to 63 letters and digits, with "-", "_" and "." allowed inside';

const labels = z
  .record(z.string().regex(LABEL_KEY), z.string().regex(LABEL_VALUE, `must be ${LABEL_RULE}`), {
    error: (issue) => (issue.code === 'invalid_key' ? `a label key must be ${LABEL_RULE}` : undefined),
  })
  .refine((pairs) => Object.keys(pairs).length <= 10, 'at most 10 labels are allowed');

/** One line of text that PostgreSQL stores unchanged. */
export const line = z
  .string()
  .refine((text) => !/\p{Cc}/u.test(text) && text.isWellFormed(), 'must not hold control characters');

export const NAME_LIMIT = 64;
const externalId = line.max(NAME_LIMIT).regex(/^[^/]*$/, 'must not hold a slash');

/** An id, an external id, or `external_id:<value>`. */
export const reference = line.min(1).max(200);

export const pins = z
  .record(line.min(1).max(128), z.string().max(4096))
  .refine((given) => Object.keys(given).length <= 64, 'at most 64 parameters can be pinned');

export const problem = z.string().optional().describe('Why it does not work although it is active.');

export const externalIdIn = (given: string) => given.replace(/^external_id:/, '');

export const OpMetaInput = z.strictObject({ externalId: externalId.optional(), labels: labels.optional() });
export const MetaInput = OpMetaInput.extend({ name: line.min(1).max(NAME_LIMIT) }).meta({ id: 'MetaInput' });
export type MetaInput = z.infer<typeof MetaInput>;

const identity = {
  id: z.string(),
  accountId: z.string(),
  externalId: z.string(),
  labels: stringMap,
  profileId: z.string(),
  createdAt: timestamp,
};

export const AccountMeta = z.object({ ...identity, name: z.string() }).meta({ id: 'AccountMeta' });
export type AccountMeta = z.infer<typeof AccountMeta>;

export const OpMeta = z.object({ ...identity, workspaceId: z.string() }).meta({ id: 'OpMeta' });
export type OpMeta = z.infer<typeof OpMeta>;

export const Meta = OpMeta.extend({ name: z.string(), updatedAt: timestamp.optional() }).meta({ id: 'Meta' });
export type Meta = z.infer<typeof Meta>;

export const Ref = z.object({ id: z.string(), name: z.string().optional() }).meta({ id: 'Ref' });
export type Ref = z.infer<typeof Ref>;

export const Profile = z
  .object({
    metadata: AccountMeta,
    spec: z.object({
      email: z.string(),
      name: z.string(),
      type: enumOf('PROFILE_TYPE', ['USER', 'API_KEY', 'SYSTEM']),
    }),
  })
  .meta({ id: 'Profile' });
export type Profile = z.infer<typeof Profile>;

export const createdBy = Profile.optional();

export const createBody = <S extends z.ZodType>(spec: S) => z.strictObject({ metadata: MetaInput, spec });

export const updateBody = (spec: z.ZodType) =>
  z.strictObject({
    metadata: MetaInput.optional(),
    spec: patchOf(spec).optional(),
    updateMask: z.string().max(4000).optional().describe('Comma-separated dotted paths. Only these change.'),
  });
export type UpdateBody = z.infer<ReturnType<typeof updateBody>>;

export const pageOf = <T extends z.ZodType>(item: T) =>
  z.object({ items: z.array(item), pagination: z.object({ nextCursor: z.string() }).optional() });
export type Page<T> = { items: T[]; pagination?: { nextCursor: string } };

/** A query parameter that is `true` or `false`. */
export const flag = z.stringbool({ truthy: ['true'], falsy: ['false'] }).optional();

/** A query parameter that may repeat. */
export const repeated = <T extends z.ZodType>(item: T) =>
  z.preprocess((value) => (typeof value === 'string' ? [value] : value), z.array(item).max(200)).optional();

export const paging = {
  limit: z.coerce.number().int().min(1).max(100).optional(),
  cursor: z.string().optional(),
  sortOrder: z.enum(['asc', 'desc']).optional(),
  labels: line.optional().describe('`key=value` pairs, comma-separated. All must match.'),
  includeInfo: flag,
};

/** The paging of a list that has one order and no labels. */
export const pagePosition = { limit: paging.limit, cursor: paging.cursor };

export const standardFilters = {
  ...paging,
  prefix: line.optional().describe('The start of the name, in any case.'),
  query: line.optional().describe('Any part of the name, in any case.'),
};
export type ListQuery = z.infer<z.ZodObject<typeof standardFilters>>;

const detail = <const K extends string, S extends z.ZodRawShape>(kind: K, shape: S) =>
  z.object({ '@type': z.literal(`type.googleapis.com/google.rpc.${kind}`), ...shape });

export const Status = z
  .object({
    code: z.int32(),
    message: z.string(),
    details: z.array(
      z.union([
        detail('BadRequest', { fieldViolations: z.array(z.object({ field: z.string(), description: z.string() })) }),
        detail('ErrorInfo', { reason: z.string(), domain: z.string(), metadata: stringMap.optional() }),
        detail('RetryInfo', { retryDelay: z.string() }),
      ]),
    ),
  })
  .meta({ id: 'Status' });
export type Status = z.infer<typeof Status>;

/** What a streaming route answers when it fails before the stream opens. `reason` and `metadata` are those of `ErrorInfo`. */
export const StreamError = z
  .object({ message: z.string(), reason: z.string().optional(), metadata: stringMap.optional() })
  .meta({ id: 'StreamError' });
