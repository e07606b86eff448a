import type { AuditEvent } from '@cadenya/sdk';
import { describeScopes, type Permission } from '../access/scopes';
import { nameOfPath } from '../ui/explain';
import { wordsOf } from '../ui/format';

/** The kinds of action to filter by, each with its groups in the API. */
export const TOPICS = {
  Approvals: 'toolCalls,objectives.dismissToolCall',
  'API keys': 'apiKeys,profiles.login,profiles.logout',
  Members: `profiles.join,${['addMember', 'removeMember', 'removeProfile', 'setRole', 'createResetLink'].map((name) => `workspaceAdmin.${name}`).join()}`,
  'Sign-ins': 'sessions',
  Secrets: 'workspaceSecrets,toolSets.secrets,accounts,objectives.setSecrets,widgetSessions.setSecrets',
  Agents: 'agents,agentPools',
  'Tool sets': 'toolSets,toolSetAuth,connections,mcpSettings',
  Models: 'models,aiProviderKeys',
  'Widgets and tenants': 'widgets,widgetSessions,tenants',
  'Trusted hosts': 'trustedEndpoints,workspaces.allowHosts',
  Workspaces: ['create', 'update', 'archive', 'unarchive'].map((name) => `workspaceAdmin.${name}`).join(),
};

const NOUNS: Record<string, string> = {
  apiKeys: 'API key',
  workspaceAdmin: 'workspace',
  workspaceSecrets: 'secret',
  aiProviderKeys: 'provider',
  agentPools: 'pool',
  'toolSets.secrets': 'tool set secret',
};

/** The verbs that do not just take "ed". */
const VERBS: Record<string, string> = {
  update: 'changed',
  unarchive: 'restored',
  omit: 'omitted',
  set: 'set',
};

/** The actions that "<verb> the <noun> <target>" would not explain. */
const PHRASES: Record<string, string> = {
  'accounts.retrieve': 'was shown the webhook signing secret and the challenge token',
  'accounts.rotateChallengeToken': 'replaced the challenge token',
  'accounts.rotateWebhookSigningKey': 'replaced the webhook signing secret',
  'apiKeys.addWorkspace': 'let the API key {target} reach {workspace}',
  'apiKeys.removeWorkspace': 'took {workspace} from the API key {target}',
  'apiKeys.keep': 'kept the API key {target} when its maker lost access',
  'profiles.join': 'joined as {role}',
  'profiles.login': 'logged the CLI in on {target}',
  'profiles.logout': 'logged the CLI out on {target}',
  'sessions.signIn': 'signed in',
  'sessions.changePassword': 'changed their password',
  'sessions.resetPassword': 'chose a new password with a reset link',
  'workspaces.allowHosts': 'let the workspace {target} reach more hosts',
  'workspaceAdmin.addMember': 'added {target} to {workspace}',
  'workspaceAdmin.removeMember': 'removed {target} from {workspace}',
  'workspaceAdmin.removeProfile': 'removed {target} from the account',
  'workspaceAdmin.setRole': 'made {target} {role} in all their workspaces',
  'workspaceAdmin.createResetLink': 'made a password reset link for {target}',
  'trustedEndpoints.create': 'trusted the endpoint {target}',
  'trustedEndpoints.delete': 'stopped trusting the endpoint {target}',
  'toolSetAuth.set': 'set how the tool set {target} signs in',
  'toolSetAuth.delete': 'removed the sign-in of the tool set {target}',
  'mcpSettings.set': 'changed how MCP clients sign in',
  'models.swapOnVariations': 'swapped the models of variations',
  'agents.variations.addAssignment': 'gave the variation {target} more tools',
  'agents.variations.removeAssignment': 'took tools from the variation {target}',
  'agents.variations.addMemoryLayer': 'gave the variation {target} a memory layer',
  'agents.variations.updateMemoryLayer': 'moved a memory layer of the variation {target}',
  'agents.variations.removeMemoryLayer': 'took a memory layer from the variation {target}',
  'agents.variations.share': 'gave the variation {target} a share of traffic',
  'agents.variations.rollBack': 'rolled back the variation {target}',
  'widgetSessions.setSecrets': 'set the secrets of the widget session {target}',
  'widgetSessions.deleteTenant': 'deleted the sessions and conversations of the tenant {target}',
  'tenants.delete': 'erased the tenant {target}',
  'objectives.setSecrets': 'set the secrets of the objective {target}',
  'objectives.dismissToolCall': 'dismissed the unknown outcome of the call {target}',
  'toolCalls.approve': 'approved a call of {target}',
  'toolCalls.deny': 'denied a call of {target}',
  'toolCalls.grant': 'allowed further calls of {target} without asking',
};

function phraseOf(action: string): string {
  const at = action.lastIndexOf('.');
  const [group, name] = [action.slice(0, at), action.slice(at + 1)];
  const [verb = '', ...rest] = nameOfPath(name).split(' ');
  const noun = NOUNS[group] ?? nameOfPath(group).replace(/s$/, '');
  return PHRASES[action] ?? [VERBS[verb] ?? verb.replace(/e?$/, 'ed'), ...rest, 'the', noun, '{target}'].join(' ');
}

const roleOf = (role = '') => (role === 'ROLE_MEMBER' ? 'a member' : `an ${wordsOf(role).toLowerCase()}`);

/** What the actor did, split where the target's name goes. */
export function deedOf({ action, details }: AuditEvent, workspaceName: (id?: string) => string | undefined) {
  const workspace = workspaceName(details.workspaceId ?? details.id) ?? 'a workspace';
  const isInRole = action === 'workspaceAdmin.addMember' && details.role;
  return `${phraseOf(action)}${isInRole ? ' as {role}' : ''}`
    .split('{target}')
    .map((part) => part.replace('{role}', roleOf(details.role)).replace('{workspace}', () => workspace));
}

export function actorOf({ actor: { type, id, profile } }: AuditEvent): string {
  if (type === 'ACTOR_TYPE_VISITOR') return 'A visitor';
  if (type === 'ACTOR_TYPE_MCP_CLIENT') return 'An MCP client';
  if (type === 'ACTOR_TYPE_SERVER_OWNER') return "The server's owner";
  return (profile?.name || id) + (type === 'ACTOR_TYPE_API_KEY' ? ' (API key)' : '');
}

/** What was granted, and which fields an edit changed. */
export function notesOf({ action, fields, details }: AuditEvent): string[] {
  const { 'spec.permissions': scopes, 'spec.host': host = details.allow } = details;
  const percent = details.percent ?? details['spec.trafficPercent'];
  const changed = action.endsWith('.update') ? [...new Set(fields.map(nameOfPath))] : [];
  return [
    changed.length > 0 && `Changed: ${changed.join(', ')}`,
    scopes && `Permissions: ${describeScopes(scopes.split(' ') as Permission[])}`,
    percent && `Share: ${percent}%`,
    host && `Host: ${host}`,
  ].filter((note) => typeof note === 'string');
}
