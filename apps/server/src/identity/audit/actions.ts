import { type Route, conversationRoutes, listRoutes, routes } from '@cadenya/contract';
import type { IdPrefix } from '@cadenya/contract/ids';

const CRUD = ['create', 'update', 'delete'];
const ARCHIVAL = ['archive', 'unarchive'];

/** The audited routes: a group of the route table, the kind of id that they act on, and their names in the group. */
const AUDITED: [group: string, target: IdPrefix | undefined, names: string[]][] = [
  // Reading the account leaves an event only when it shows the two secrets.
  ['accounts', undefined, ['retrieve', 'rotateChallengeToken', 'rotateWebhookSigningKey']],
  ['apiKeys', 'apikey', [...CRUD, 'rotate', 'reveal', 'enable', 'disable', 'addWorkspace', 'removeWorkspace']],
  ['profiles', 'apikey', ['logout']],
  ['workspaces', 'workspace', ['allowHosts']],
  ['workspaceAdmin', 'workspace', ['create', 'update', ...ARCHIVAL]],
  ['workspaceAdmin', 'profile', ['addMember', 'removeMember', 'removeProfile', 'setRole', 'createResetLink']],
  ['trustedEndpoints', 'te', ['create', 'delete']],
  ['workspaceSecrets', 'wsecret', CRUD],
  ['toolSets', 'toolset', [...CRUD, ...ARCHIVAL, 'sync']],
  ['toolSets.tools', 'tool', [...CRUD, 'omit', 'restore']],
  ['toolSets.secrets', 'toolsecret', CRUD],
  ['toolSetAuth', 'toolset', ['set', 'delete']],
  ['connections', 'conn', ['confirm', 'revoke']],
  ['mcpSettings', undefined, ['set']],
  ['aiProviderKeys', 'aipk', CRUD],
  ['models', 'model', ['create', 'update', 'enable', 'disable', 'test', 'swapOnVariations']],
  ['agents', 'agent', [...CRUD, ...ARCHIVAL, 'publish', 'unpublish']],
  ['agents.variations', 'agentvar', [...CRUD, 'addAssignment', 'removeAssignment']],
  ['agents.variations', 'agentvar', ['addMemoryLayer', 'updateMemoryLayer', 'removeMemoryLayer']],
  ['agents.variations', 'agentvar', ['share', 'promote', 'rollBack']],
  ['agents.schedules', 'as', [...CRUD, 'run', 'pause', 'resume', 'archive']],
  ['agentPools', 'apool', [...CRUD, ...ARCHIVAL, 'activate', 'deactivate']],
  ['widgets', 'wgt', [...CRUD, ...ARCHIVAL]],
  ['widgetSessions', 'wsess', ['delete', 'revoke', 'setSecrets']],
  ['widgetSessions', 'tenant', ['deleteTenant']],
  ['tenants', 'tenant', ['delete']],
  ['tenants', 'subj', ['deleteSubject']],
  ['evaluations', 'eval', ['delete']],
  ['objectives', 'obj', ['approveToolCall', 'denyToolCall', 'dismissToolCall', 'setSecrets']],
  ['objectives', 'obj', ['approveToolCalls', 'denyToolCalls']],
  ['conversations', 'obj', ['approve', 'deny']],
];

const within = (group: string, ...names: string[]) => names.map((name) => `${group}.${name}`);

/** Every other route that is not a GET, by the reason why it leaves no event of its own. */
export const NOT_AUDITED = {
  'changes nothing': [
    ...within('sessions', 'inspectLink', 'inspectDevice'),
    ...within('bundles', 'plan', 'export'),
    'trustedEndpoints.verify',
    'toolSets.rules.create',
    'insights.previewToolSet',
  ],
  'runs an agent or a tool': [
    ...within('objectives', 'create', 'createAndStream', 'continue', 'retry', 'interrupt', 'cancel', 'compact'),
    ...within('objectives', 'removeQueuedAction', 'createFeedback', 'setToolCallContent', 'dismissFailure', 'fork'),
    ...within('conversations', 'create', 'continue', 'retry', 'interrupt', 'feedback', 'setContent', 'removeQueued'),
    'insights.tryTool',
    ...within('evaluations', 'create', 'cancel'),
  ],
  'is recorded step by step, under one request id': ['bundles.apply'],
  'repeats what was sent before': ['agents.resendWebhookDelivery'],
  'lets an end user in': [
    ...within('conversations', 'renew', 'release', 'connect', 'confirmConnection'),
    'widgetSessions.create',
    'connections.createLink',
  ],
  'stores content': [
    ...within('uploads', 'create', 'putContent'),
    'conversations.upload',
    ...within('memoryLayers', ...CRUD),
    ...within('memoryLayers.entries', ...CRUD),
    ...within('suites', ...CRUD),
    ...within('suites.cases', ...CRUD, 'keep', 'createMany'),
  ],
  'concerns no one account yet': [...within('sessions', 'signOut', 'denyDevice'), 'workspaces.createTemporary'],
  "is recorded in each of the person's accounts": within('sessions', 'signIn', 'changePassword', 'resetPassword'),
  'is recorded as profiles.join or profiles.login': within('sessions', 'signUp', 'acceptLink', 'approveDevice'),
};

export interface Action {
  name: string;
  target?: IdPrefix;
}

export const AUDITED_ACTIONS: Action[] = AUDITED.flatMap(([group, target, names]) =>
  within(group, ...names).map((name) => ({ name, target })),
);

/** The API's routes and the widget's, by name. */
export const NAMED_ROUTES = new Map(
  listRoutes({ ...routes, conversations: conversationRoutes }).map(({ names, route }) => [names.join('.'), route]),
);

const BY_ROUTE = new Map(AUDITED_ACTIONS.map((action) => [NAMED_ROUTES.get(action.name)!, action]));

export const actionOf = (route: Route): Action | undefined => BY_ROUTE.get(route);
