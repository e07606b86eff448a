import { z } from 'zod';
import { line, reference } from '../envelope';
import { durationBetween, jsonObject, oneOf } from '../wire';
import { secretName } from './secrets';
import { Curation } from './tool-policy';

export const HeaderMap = z
  .record(z.string().regex(/^[!#$%&'*+.^_`|~0-9A-Za-z-]{1,128}$/), line.max(32_768), {
    error: (issue) => (issue.code === 'invalid_key' ? 'is not a valid header name' : undefined),
  })
  .refine((headers) => Object.keys(headers).length <= 64, 'at most 64 headers are allowed');

const url = line.max(2048);

export const OpenApiAdapter = oneOf(
  { url: url.min(1), uploadId: reference },
  {
    headers: HeaderMap.optional(),
    specHeaders: HeaderMap.optional().describe('Sent on the document fetch in place of `headers`.'),
    ...Curation.shape,
    baseUrl: url.optional(),
    requireServer: z
      .boolean()
      .optional()
      .describe('Refuse a document that names no server, unless there is a `baseUrl`.'),
    serverName: line.max(2048).optional(),
    variables: z
      .record(line.max(256), line.max(2048))
      .optional()
      .describe("Values for the variables of the document's servers."),
    securitySecrets: z
      .record(line.max(256), secretName)
      .optional()
      .describe('The name of the secret for each security scheme.'),
    documentOverlays: z
      .array(z.union([z.string(), jsonObject]))
      .max(20)
      .optional()
      .describe('OpenAPI Overlay documents, as objects or as JSON or YAML text, applied in order before conversion.'),
  },
);
export type OpenApiAdapter = z.infer<typeof OpenApiAdapter>;

export const STDIO_SERVER_NAME = /^[\w.-]{1,64}$/;

const McpAdapter = z.strictObject({
  url: url.min(1).optional().describe('Required unless `stdioServer` is given.'),
  stdioServer: z
    .string()
    .regex(STDIO_SERVER_NAME, 'must be the name of a server that the operator has declared, not a command')
    .optional()
    .describe('In place of `url`, the name of a stdio server that the operator has declared.'),
  headers: HeaderMap.optional(),
  ...Curation.shape,
  justInTime: z
    .strictObject({ enabled: z.boolean().optional(), failObjectiveOnToolListError: z.boolean().optional() })
    .optional(),
  useAccountChallengeToken: z
    .boolean()
    .optional()
    .describe("Send the account's challenge token in place of the set's own."),
});

export const Adapter = oneOf({
  openapi: OpenApiAdapter,
  mcp: McpAdapter,
  http: z.strictObject({ baseUrl: url.min(1), headers: HeaderMap.optional() }),
  bare: z.strictObject({ contentTimeout: durationBetween(1, 2_592_000).optional() }),
});
export type Adapter = z.infer<typeof Adapter>;
