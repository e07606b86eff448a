import { apiKeys, auditEvents as events, members, profiles, type workspaces } from '@cadenya/store';
import { type SQL, sql } from 'drizzle-orm';

type Workspace = Pick<typeof workspaces.$inferSelect, 'id' | 'accountId' | 'externalId'>;

/**
 * Selects the account's events that bear on one workspace: those that name it, and those about a person or a key that
 * reaches it or once did. It is worked out when read, so a person's earlier role is in a workspace that they join later.
 */
export function bearsOn({ id, accountId, externalId }: Workspace): SQL {
  // A grant is recorded as the request spelled it.
  const spellings = sql`array[${id}, ${externalId}, ${externalId && `external_id:${externalId}`}]::text[]`;
  const named = sql`concat_ws(' ', details ->> 'id', details ->> 'workspaceId')`;
  const namesIt = sql`string_to_array(concat_ws(' ', ${named}, details ->> 'spec.workspaceAssignments'), ' ') && ${spellings}`;
  const isAboutAccess = sql`workspace_id is null and split_part(action, '.', 1) in ('apiKeys', 'workspaceAdmin', 'profiles')`;
  const reachers = sql`
    select target_id from ${events} where account_id = ${accountId} and ${isAboutAccess}
      and (${namesIt} or details ->> 'spec.allWorkspaces' = 'true' or details ->> 'role' = 'ROLE_ADMIN')
    union select profile_id from ${members} where workspace_id = ${id}
    union select id from ${profiles} where account_id = ${accountId} and role = 'ROLE_ADMIN'
    union select id from ${apiKeys} where account_id = ${accountId} and (
      spec::jsonb @> '{"allWorkspaces": true}'
      or spec::jsonb @> ${JSON.stringify({ workspaceAssignments: [{ workspaceId: id }] })}::text::jsonb)`;
  return sql`(target_id = ${id} or (${isAboutAccess} and (${namesIt} or (${named} = '' and target_id in (${reachers})))))`;
}
