import { apiKeys, members, profiles } from '@cadenya/store';
import { type Column, sql } from 'drizzle-orm';

/**
 * Whether whoever made a row still reaches its workspace: the key that was used, if one was, and the person, if the
 * profile is a person's.
 */
export const stillReaches = ({
  keyId,
  profileId,
  workspaceId,
}: Record<'keyId' | 'profileId' | 'workspaceId', Column>) =>
  sql<boolean>`((${keyId} is null or exists (
    select from ${apiKeys} k where k.id = ${keyId} and k.state = 'STATE_ENABLED' and (
      (k.spec::jsonb ->> 'allWorkspaces')::boolean
      or k.spec::jsonb -> 'workspaceAssignments' @> jsonb_build_array(jsonb_build_object('workspaceId', ${workspaceId}))
    )
  )) and exists (
    select from ${profiles} p where p.id = ${profileId} and (
      p.role = 'ROLE_ADMIN'
      or p.spec::jsonb ->> 'type' <> 'PROFILE_TYPE_USER'
      or exists (select from ${members} m where m.profile_id = p.id and m.workspace_id = ${workspaceId})
    )
  ))`;
