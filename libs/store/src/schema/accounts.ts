import type { ApiKeySpec, Profile, Role, TrustedEndpointSpec, Workspace, WorkspaceSpec } from '@cadenya/contract';
import { sql } from 'drizzle-orm';
import { boolean, index, integer, pgTable, primaryKey, text, uniqueIndex } from 'drizzle-orm/pg-core';
import { bytes, document, id, instant, named, owner, within } from './envelope';
import { people } from './people';

export * from './people';

/** One row, written at first start. */
export const installation = pgTable('installation', {
  one: boolean().primaryKey().default(true),
  /** A known text sealed with the master key, to tell a wrong key before anything is written with it. */
  keyCheck: bytes().notNull(),
});

export const accounts = pgTable(
  'accounts',
  {
    id: id().primaryKey(),
    name: text().notNull(),
    /** The account of whoever runs the server. Its trusted endpoints may be at non-public addresses. */
    isOperator: boolean().notNull().default(false),
    /** The challenge token and the webhook signing secret, sealed for the account's id. */
    sealedSecrets: bytes().notNull(),
    /** Exact endpoints that the owner of the data directory lets this account reach, public or not. */
    grants: document<string[]>()
      .notNull()
      .$defaultFn(() => []),
    createdAt: instant().notNull().defaultNow(),
  },
  (table) => [
    uniqueIndex('accounts_one_operator')
      .on(table.isOperator)
      .where(sql`${table.isOperator}`),
  ],
);

export const inAccount = () => ({ ...named(), accountId: owner(() => accounts.id) });

export const profiles = pgTable(
  'profiles',
  {
    ...inAccount(),
    spec: document<Profile['spec']>().notNull(),
    /** Null for the profile of an API key, and of a person who was removed. */
    role: text().$type<Role>(),
    /** Null until the invited person opens their link, and once they are removed. */
    personId: id().references(() => people.id),
  },
  (table) => [
    ...within('profiles', table.accountId, table),
    uniqueIndex('profiles_by_person').on(table.personId, table.accountId),
  ],
);

export const workspaces = pgTable(
  'workspaces',
  {
    ...inAccount(),
    spec: document<WorkspaceSpec>().notNull(),
    status: text().$type<Workspace['status']>().notNull().default('STATUS_ENABLED'),
    /** Goes up with every change to the workspace's configuration. Caches are keyed by it. */
    revision: integer().notNull().default(0),
  },
  (table) => within('workspaces', table.accountId, table),
);

export const inWorkspace = () => ({ ...named(), workspaceId: owner(() => workspaces.id) });

export const apiKeys = pgTable(
  'api_keys',
  {
    ...inAccount(),
    spec: document<ApiKeySpec>().notNull(),
    state: text().$type<'STATE_ENABLED' | 'STATE_DISABLED'>().notNull().default('STATE_ENABLED'),
    /** The profile that the key acts as. */
    actorId: id().notNull(),
    tokenHash: text().notNull().unique(),
    sealedToken: bytes().notNull(),
    /** A `personal` key comes from a device login and acts as its person. A `temporary` one ends at the claim. */
    kind: text().$type<'plain' | 'default' | 'personal' | 'temporary'>().notNull().default('plain'),
    lastUsedAt: instant(),
  },
  (table) => within('api_keys', table.accountId, table),
);

export const trustedEndpoints = pgTable(
  'trusted_endpoints',
  { ...inAccount(), host: text().$type<TrustedEndpointSpec['host']>().notNull() },
  (table) => [
    ...within('trusted_endpoints', table.accountId, table),
    uniqueIndex('trusted_endpoints_by_host').on(table.accountId, table.host),
  ],
);

export const members = pgTable(
  'members',
  {
    profileId: owner(() => profiles.id),
    workspaceId: owner(() => workspaces.id),
    addedAt: instant().notNull().defaultNow(),
  },
  (table) => [primaryKey({ columns: [table.profileId, table.workspaceId] })],
);

/** Links that give a profile to whoever opens them. The operator's set-up link is one. */
export const invitations = pgTable('invitations', {
  tokenHash: text().primaryKey(),
  profileId: owner(() => profiles.id),
  /** The admin who was given the link to pass on. */
  madeBy: id(),
  expiresAt: instant().notNull(),
});

/** A row outlives its key and its workspace, to tell the key's holder what became of them. */
export const temporaryWorkspaces = pgTable(
  'temporary_workspaces',
  {
    workspaceId: id().primaryKey(),
    accountId: id().notNull(),
    keyHash: text().notNull().unique(),
    claimHash: text().notNull().unique(),
    expiresAt: instant().notNull(),
    claimedAt: instant(),
    erasedAt: instant(),
  },
  (table) => [
    index('temporary_workspaces_due')
      .on(table.expiresAt)
      .where(sql`${table.claimedAt} is null and ${table.erasedAt} is null`),
  ],
);

export const deviceLogins = pgTable('device_logins', {
  codeHash: text().primaryKey(),
  userCode: text().notNull().unique(),
  deviceName: text().notNull(),
  claimHash: text(),
  claimResult: text(),
  /** Null while the person has not answered. */
  answer: document<'denied' | { profileId: string; workspaces: 'all' | readonly string[] }>(),
  polledAt: instant(),
  expiresAt: instant().notNull(),
});

export const rateCounts = pgTable('rate_counts', {
  key: text().primaryKey(),
  used: integer().notNull(),
  resetsAt: instant().notNull(),
});
