import { z } from 'zod';
import {
  AccountMeta,
  Profile,
  Ref,
  createdBy,
  flag,
  line,
  pageOf,
  pagePosition,
  paging,
  reference,
  repeated,
} from '../envelope';
import { resourceRoutes, route } from '../route';
import { count, timestamp } from '../wire';
import { apiKeyRoutes } from './api-keys';
import { Role, email, sessionRoutes } from './sessions';
import { temporaryRoutes } from './temporary-workspaces';

export * from './api-keys';
export * from './sessions';
export * from './temporary-workspaces';

export const EmbeddingModel = z.strictObject({
  aiProviderKeyId: line.min(1).max(200),
  model: line.min(1).max(200).describe("The provider's name for it, such as text-embedding-3-small."),
});
export type EmbeddingModel = z.infer<typeof EmbeddingModel>;

export const WorkspaceSpec = z.strictObject({
  description: z.string().max(1000).optional(),
  defaultModelId: line.max(200).optional().describe('The model of a new variation that names none.'),
  embeddingModel: EmbeddingModel.optional().describe(
    'With it, tools and memory are searched by meaning as well as by words.',
  ),
});
export type WorkspaceSpec = z.infer<typeof WorkspaceSpec>;

export const Workspace = z
  .object({
    metadata: AccountMeta,
    spec: WorkspaceSpec,
    status: z.enum(['STATUS_ENABLED', 'STATUS_DISABLED', 'STATUS_ARCHIVED']),
    info: z
      .object({
        totalAgents: count,
        totalAgentVariations: count,
        totalAvailableTools: count,
        totalMemoryEntries: count,
      })
      .optional(),
  })
  .meta({ id: 'Workspace' });
export type Workspace = z.infer<typeof Workspace>;

export const Account = z
  .object({
    metadata: AccountMeta,
    spec: z.object({
      description: z.string(),
      domain: z.string(),
      billingEmail: z.string(),
      workspaces: z.array(Workspace),
    }),
    info: z
      .object({ webhookEventsHmacSecret: z.string(), challengeToken: z.string() })
      .describe('Both are empty unless the caller holds account:manage.'),
  })
  .meta({ id: 'Account' });
export type Account = z.infer<typeof Account>;

export const Member = z
  .object({
    profileId: z.string(),
    actorId: z.string(),
    name: z.string(),
    email: z.string(),
    addedAt: timestamp.optional(),
    role: Role,
    invited: z.boolean().describe('Has not yet opened an invitation link.'),
    invitationUrl: z.string().optional().describe('Given when an invited person is added. Pass it on to them.'),
  })
  .meta({ id: 'Member' });
export type Member = z.infer<typeof Member>;

const NewMember = z
  .strictObject({
    profileId: reference.optional(),
    email: email.optional(),
    role: Role.optional().describe(
      'It holds in every workspace. A person who is in another keeps theirs, and a new one is ROLE_MEMBER by default.',
    ),
  })
  .refine((given) => !given.profileId !== !given.email, { path: ['email'], error: 'give either profileId or email' });

const ProfileWithRole = Profile.extend({
  role: Role.optional(),
  invited: Member.shape.invited.optional(),
  workspaceIds: z.array(z.string()).optional().describe('Absent for an admin, who reaches every workspace.'),
});

export const AccessLoss = z
  .object({
    keys: z
      .array(
        z.object({
          id: z.string(),
          name: z.string(),
          createdBy,
          deviceLogin: z.boolean().describe('It acts as the person, so it cannot be kept.'),
          effect: z.enum(['EFFECT_DISABLED', 'EFFECT_LOSES_WORKSPACE', 'EFFECT_KEPT']),
        }),
      )
      .describe('The affected keys that the person made, or that such keys made.'),
    invitations: z.array(Ref).describe('The invited people whose links end, since this person has seen them.'),
    revealedKeys: z
      .array(Ref)
      .describe(
        "Others' keys whose tokens this person has seen, and the keys that those made since. They work until you rotate them.",
      ),
  })
  .meta({ id: 'AccessLoss' });
export type AccessLoss = z.infer<typeof AccessLoss>;

const KEEP_KEYS =
  'Keys to leave as they are, by id, external id or name. The keys that they made are not kept with them.';
const keepKeys = z.array(reference).max(200).optional().describe(KEEP_KEYS);

const W = '/v1/account/workspaces';
const { crud: workspaceCrud } = resourceRoutes({
  path: W,
  noun: 'a workspace',
  plural: "all of the account's workspaces",
  read: 'admin',
  manage: 'admin',
  resource: Workspace,
  spec: WorkspaceSpec.default({}),
  filters: { ...paging, includeArchived: flag },
});

export const accountRoutes = {
  profiles: {
    whoami: route({
      method: 'GET',
      path: '/v1/whoami',
      summary: 'Describe the caller',
      scope: 'authenticated',
      response: z.object({ profile: Profile, defaultWorkspace: AccountMeta.optional() }),
    }),
    logout: route({
      method: 'POST',
      path: '/v1/logout',
      summary: 'Delete the calling key, if a device login made it',
      scope: 'authenticated',
    }),
  },
  accounts: {
    retrieve: route({
      method: 'GET',
      path: '/v1/account',
      summary: 'Get the account',
      scope: 'authenticated',
      response: Account,
    }),
    rotateChallengeToken: route({
      method: 'POST',
      path: '/v1/account:rotateChallengeToken',
      summary: "Replace the account's challenge token",
      scope: 'account:manage',
      response: z.object({ challengeToken: z.string() }),
    }),
    rotateWebhookSigningKey: route({
      method: 'POST',
      path: '/v1/account:rotateWebhookSigningKey',
      summary: 'Replace the secret that signs webhooks',
      scope: 'account:manage',
      response: z.object({ webhookEventsHmacSecret: z.string() }),
    }),
  },
  workspaces: {
    list: route({
      method: 'GET',
      path: '/v1/workspaces',
      summary: 'List the workspaces that the caller reaches',
      scope: 'workspaces:read',
      query: z.strictObject(paging),
      response: pageOf(Workspace),
    }),
    ...temporaryRoutes,
  },
  workspaceAdmin: {
    listAccount: workspaceCrud.list,
    create: workspaceCrud.create,
    retrieve: workspaceCrud.retrieve,
    update: workspaceCrud.update,
    archive: route({ ...workspaceCrud.delete, summary: 'Archive a workspace' }),
    unarchive: route({
      method: 'POST',
      path: `${W}/{id}:unarchive`,
      summary: 'Restore an archived workspace, with its members, keys, schedules and widgets',
      scope: 'admin',
      response: Workspace,
    }),
    listMembers: route({
      method: 'GET',
      path: `${W}/{id}/members`,
      summary: 'List everyone who reaches a workspace, admins included',
      scope: 'admin',
      query: z.strictObject(pagePosition),
      response: pageOf(Member),
    }),
    addMember: route({
      method: 'POST',
      path: `${W}/{id}/members`,
      summary: 'Add a member, inviting an unknown email address',
      scope: 'admin',
      body: NewMember,
      response: Member,
    }),
    removeMember: route({
      method: 'DELETE',
      path: `${W}/{id}/members/{profileId}`,
      summary: 'Take a workspace from a member, and from the keys that they made',
      scope: 'admin',
      query: z.strictObject({ keepKeys: repeated(reference).describe(KEEP_KEYS) }),
    }),
    listProfiles: route({
      method: 'GET',
      path: '/v1/account/profiles',
      summary: "List the account's people",
      scope: 'admin',
      query: z.strictObject({ ...paging, query: line.optional().describe('Any part of the name or email address.') }),
      response: pageOf(ProfileWithRole),
    }),
    setRole: route({
      method: 'POST',
      path: '/v1/account/profiles/{id}:setRole',
      summary: "Change a person's role in every workspace. A lesser one disables their keys that exceed it",
      scope: 'admin',
      body: z.strictObject({ role: Role, keepKeys }),
      response: ProfileWithRole,
    }),
    previewRemoval: route({
      method: 'GET',
      path: '/v1/account/profiles/{id}/removal_preview',
      summary: 'Show what would stop if a person were removed from the account',
      scope: 'admin',
      query: z
        .strictObject({
          workspaceId: reference.optional().describe('If they left only this workspace.'),
          role: Role.optional().describe('If they were only given this role.'),
        })
        .refine((given) => !(given.workspaceId && given.role), { path: ['role'], error: 'cannot go with workspaceId' }),
      response: AccessLoss,
    }),
    removeProfile: route({
      method: 'POST',
      path: '/v1/account/profiles/{id}:remove',
      summary: 'Remove a person from the account, and disable the keys that they made',
      scope: 'admin',
      body: z.strictObject({ keepKeys }),
      response: AccessLoss,
    }),
    createResetLink: route({
      method: 'POST',
      path: '/v1/account/profiles/{id}:createResetLink',
      summary: 'Make a link with which a person chooses a new password',
      scope: 'admin',
      response: z.object({ resetUrl: z.string() }),
    }),
  },
  apiKeys: apiKeyRoutes,
  sessions: sessionRoutes,
};
