import type { McpCall, McpSettings, ToolSetAuth, ToolSetAuthSpec } from '@cadenya/contract';
import { sql } from 'drizzle-orm';
import { boolean, index, integer, pgTable, text, unique } from 'drizzle-orm/pg-core';
import { workspaces } from './accounts';
import { bytes, document, id, instant, owner } from './envelope';
import { subjects } from './tenants';
import { toolSets } from './tools';

const subject = () => id().references(() => subjects.id, { onDelete: 'cascade' });

export const mcpSettings = pgTable('mcp_settings', {
  workspaceId: owner(() => workspaces.id).primaryKey(),
  /** Who set them, and so who is taken to make the subjects that tokens name. */
  profileId: id().notNull(),
  /** With canonical ids. */
  settings: document<McpSettings>().notNull(),
});

/** MCP sessions that their clients deleted. Open ones have no row. */
export const deletedMcpSessions = pgTable('deleted_mcp_sessions', {
  /** A hash of the session's id and its caller. */
  id: id().primaryKey(),
  deletedAt: instant().notNull().defaultNow(),
});

/** Who called what and how it ended, but neither arguments nor results. */
export const mcpCalls = pgTable(
  'mcp_calls',
  {
    id: id().primaryKey(),
    workspaceId: owner(() => workspaces.id),
    addressId: id().notNull(),
    toolId: id().notNull(),
    toolName: text().notNull(),
    callerId: id().notNull(),
    subjectId: subject(),
    outcome: text().$type<McpCall['outcome']>().notNull(),
    approved: boolean().notNull(),
    durationMs: integer().notNull(),
    createdAt: instant().notNull(),
  },
  (table) => [
    index('mcp_calls_by_workspace').on(table.workspaceId, table.id),
    index('mcp_calls_by_age').on(table.createdAt),
    index('mcp_calls_by_subject')
      .on(table.subjectId, table.id)
      .where(sql`${table.subjectId} is not null`),
  ],
);

/** An OAuth client and its server, as given, looked up or registered. */
export interface OAuthClient {
  issuer?: string;
  /** The server promises to name itself in each redirect (RFC 9207). */
  namesIssuer?: boolean;
  authorizationUrl?: string;
  tokenUrl: string;
  revocationUrl?: string;
  clientId: string;
  authentication: 'client_secret_basic' | 'client_secret_post' | 'none';
  registration: NonNullable<ToolSetAuth['info']['registration']>;
  redirectUri?: string;
  scopes: string[];
  resource?: string;
}

/** A new client, server or set of origins is a new row, so no token outlives what it was issued for. */
export const toolSetAuth = pgTable('tool_set_auth', {
  id: id().primaryKey(),
  workspaceId: owner(() => workspaces.id),
  toolSetId: owner(() => toolSets.id).unique(),
  /** Without its write-only fields, which are in `sealedSecrets`. */
  spec: document<ToolSetAuthSpec>().notNull(),
  sealedSecrets: bytes().notNull(),
  client: document<OAuthClient>(),
  origins: document<string[]>().notNull(),
});

export const connections = pgTable(
  'connections',
  {
    id: id().primaryKey(),
    authId: owner(() => toolSetAuth.id),
    /** Null for the tool set's own connection. */
    subjectId: subject(),
    sealedTokens: bytes().notNull(),
    scopes: document<string[]>().notNull(),
    accessExpiresAt: instant(),
    /** Somewhat before the access token expires, or as soon as the API refuses it. */
    refreshAt: instant(),
    /** Goes up with each new token. Every write is conditional on it, so an old failure cannot undo a new token. */
    version: integer().notNull().default(0),
    /** A lease: while it lasts, one process is refreshing. */
    refreshingUntil: instant(),
    createdAt: instant().notNull().defaultNow(),
  },
  (table) => [
    unique('connections_one_each').on(table.authId, table.subjectId).nullsNotDistinct(),
    index('connections_by_subject').on(table.subjectId),
  ],
);

/** One attempt to connect. Each stage is reached by a secret of its own, which is spent in reaching the next. */
export const connectLinks = pgTable(
  'connect_links',
  {
    id: id().primaryKey(),
    authId: owner(() => toolSetAuth.id),
    subjectId: subject(),
    /** The objective that waits for it. */
    objectiveId: id(),
    stage: text().$type<'issued' | 'opened' | 'returned' | 'consented' | 'connected'>().notNull(),
    secretHash: text().unique(),
    /** The PKCE verifier, and after consent the tokens. */
    sealedState: bytes(),
    expiresAt: instant().notNull(),
  },
  (table) => [
    index('connect_links_by_subject').on(table.subjectId, table.authId),
    index('connect_links_by_expiry').on(table.expiresAt),
    index('connect_links_connected')
      .on(table.id)
      .where(sql`${table.stage} = 'connected'`),
  ],
);
