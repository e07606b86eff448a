import { z } from 'zod';
import { line, pageOf, pagePosition, reference } from '../envelope';
import { WORKSPACE, route } from '../route';
import { enumOf, oneOf, timestamp } from '../wire';
import { secretValue } from './secrets';
import { Assertion, PartyRef, partyFilters } from './tenants';

export const webUrl = z
  .url({ protocol: /^https?$/, error: 'must be an http(s) URL' })
  .max(2048)
  .refine((text) => !/^\w+:\/\/[^/]*@|#/.test(text), 'must hold no credentials and no fragment');
export const oauthScope = z
  .string()
  .regex(/^[\x21\x23-\x5b\x5d-\x7e]{1,256}$/, 'must be one scope, with no space or quote');
export const oauthScopes = z.array(oauthScope).max(100);
const writeOnly = secretValue.min(1).optional().describe('Write-only.');

const client = {
  issuer: webUrl.optional().describe('Where to look up the endpoints that are not given.'),
  tokenUrl: webUrl.optional(),
  revocationUrl: webUrl.optional(),
  clientId: line.min(1).max(2048).optional(),
  clientSecret: writeOnly,
  clientAuthentication: z.enum(['client_secret_basic', 'client_secret_post']).optional(),
  scopes: oauthScopes.optional(),
  resource: webUrl.optional().describe('The RFC 8707 resource that tokens are asked for.'),
  parameters: z
    .record(line.min(1).max(64), line.max(2048))
    .refine(
      (given) =>
        !Object.keys(given).some((name) => /^(client_|code|redirect_uri$|response_|state$|grant_type$)/.test(name)),
      'must not set a parameter of the protocol itself',
    )
    .optional()
    .describe('More parameters that the provider wants, such as `audience` or `access_type`.'),
};

const awsName = z.string().regex(/^[a-z0-9-]{1,64}$/, 'must be lower-case letters, digits and "-"');

export const ToolSetAuthSpec = oneOf({
  clientCredentials: z.strictObject(client),
  authorizationCode: z.strictObject({
    ...client,
    authorizationUrl: webUrl.optional(),
    returnUrl: webUrl.optional().describe('A page of yours that confirms the connection for its signed-in user.'),
    shared: z.boolean().optional().describe("Every call uses the tool set's own connection, and not its subject's."),
  }),
  awsSigV4: z.strictObject({
    region: awsName,
    service: awsName,
    accessKeyId: z.string().regex(/^\w{1,128}$/, 'must be an AWS access key id'),
    secretAccessKey: writeOnly,
    sessionToken: writeOnly,
  }),
}).meta({ id: 'ToolSetAuthSpec' });
export type ToolSetAuthSpec = z.infer<typeof ToolSetAuthSpec>;

export const ToolSetAuth = z
  .object({
    spec: ToolSetAuthSpec,
    info: z.object({
      origins: z.array(z.string()).describe('The only origins that get these credentials.'),
      redirectUri: z.string().optional(),
      issuer: z.string().optional(),
      clientId: z.string().optional(),
      hasClientSecret: z.boolean().optional(),
      registration: enumOf('REGISTRATION', ['PRE_REGISTERED', 'METADATA_DOCUMENT', 'DYNAMIC']).optional(),
    }),
  })
  .meta({ id: 'ToolSetAuth' });
export type ToolSetAuth = z.infer<typeof ToolSetAuth>;

export const AccountConnection = z
  .object({
    id: z.string(),
    toolSetId: z.string(),
    tenant: PartyRef.optional(),
    subject: PartyRef.optional().describe("Absent for the tool set's own connection."),
    scopes: z.array(z.string()),
    accessExpiresAt: timestamp.optional(),
    createdAt: timestamp,
  })
  .meta({ id: 'AccountConnection' });
export type AccountConnection = z.infer<typeof AccountConnection>;

const parties = { tenant: Assertion.optional(), subject: Assertion.optional() };
const AUTH = `${WORKSPACE}/tool_sets/{toolSetId}/auth` as const;
const CONNECTIONS = `${WORKSPACE}/connections` as const;

export const oauthRoutes = {
  toolSetAuth: {
    retrieve: route({
      method: 'GET',
      path: AUTH,
      summary: 'Get how a tool set signs in to its API',
      scope: 'tools:read',
      response: ToolSetAuth,
    }),
    set: route({
      method: 'PUT',
      path: AUTH,
      summary: 'Set how a tool set signs in to its API',
      scope: 'tools:manage',
      body: z.strictObject({ spec: ToolSetAuthSpec }),
      response: ToolSetAuth,
    }),
    delete: route({
      method: 'DELETE',
      path: AUTH,
      summary: "Remove a tool set's sign-in, with its connections",
      scope: 'tools:manage',
    }),
  },
  connections: {
    list: route({
      method: 'GET',
      path: CONNECTIONS,
      summary: 'List connected accounts',
      scope: 'tools:read',
      query: z.strictObject({ ...pagePosition, ...partyFilters, toolSetId: reference.optional() }),
      response: pageOf(AccountConnection),
    }),
    createLink: route({
      method: 'POST',
      path: `${CONNECTIONS}:createLink`,
      summary: 'Make a link at which a person connects their account',
      scope: 'secrets:manage',
      body: z.strictObject({ toolSetId: reference, ...parties }),
      response: z.object({ url: z.string(), expiresAt: timestamp }),
    }),
    confirm: route({
      method: 'POST',
      path: `${CONNECTIONS}:confirm`,
      summary: 'Finish a connection, saying who brought its code',
      scope: 'secrets:manage',
      body: z.strictObject({ code: line.min(1).max(200), ...parties }),
      response: AccountConnection,
    }),
    revoke: route({
      method: 'POST',
      path: `${CONNECTIONS}/{id}:revoke`,
      summary: 'Delete a connection, and revoke its tokens at the provider',
      scope: 'secrets:manage',
      response: z.object({ revokedAtProvider: z.boolean() }),
    }),
  },
};
