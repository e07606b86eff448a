import type { Member, Role } from '@cadenya/sdk';
import { NativeSelect } from '@mantine/core';
import { useState } from 'react';
import type { Place } from '../data';
import { Snippet } from '../ui/bits';
import { wordsOf } from '../ui/format';
import { AccessLossForm } from './access-loss';
import { constants } from './fields';
import type { Kind } from './kind';

type Person = Omit<Member, 'actorId'> & { workspaceIds?: string[] };

const ROLES = constants('ROLE_MEMBER', 'ROLE_APPROVER', 'ROLE_ADMIN');
const ABOUT_ROLES = 'An approver reads objectives and decides approvals. An admin manages the whole account.';

function RoleForm({ person: { profileId, role: before } }: { person: Person }) {
  const [role, setRole] = useState(before);
  return (
    <AccessLossForm
      profileId={profileId}
      query={{ role }}
      submit="Change role"
      save={(api, keepKeys) => api.workspaceAdmin.setRole(profileId, { role, keepKeys })}
    >
      <NativeSelect
        label="Role"
        description={ABOUT_ROLES}
        data={ROLES}
        value={role}
        onChange={({ target }) => setRole(target.value as Role)}
      />
    </AccessLossForm>
  );
}

/** Everyone in the account, since someone who is in no workspace can still sign in to it. */
export const members = ({ account, workspaceId }: Place): Kind<Person> => ({
  title: 'Members',
  noun: 'member',
  about: 'Everyone who has access to this account. A new member joins this workspace.',
  searchable: true,
  async list(api, { cursor, query }) {
    const page = await api.workspaceAdmin.listProfiles({ cursor, query });
    const items = page.items.map(({ metadata, spec: { name, email }, role, invited = false, workspaceIds }) => ({
      profileId: metadata.id,
      name,
      email,
      role: role!,
      invited,
      workspaceIds,
    }));
    return { ...page, items };
  },
  identify: ({ profileId, name, email }) => ({ id: profileId, name: name || email }),
  columns: {
    Email: ({ email }) => email,
    Role: ({ role, invited }) => wordsOf(role) + (invited ? ', invited' : ''),
    Workspaces({ workspaceIds }) {
      if (!workspaceIds) return 'All';
      const names = account.workspaces.filter(({ id }) => workspaceIds.includes(id)).map(({ name }) => name);
      return names.join(', ') || 'None';
    },
  },
  fields: [
    { path: 'email', label: 'Email', required: true },
    {
      path: 'role',
      label: 'Role',
      type: 'choice',
      required: true,
      hint: ABOUT_ROLES,
      options: ROLES,
      initial: 'ROLE_MEMBER',
    },
  ],
  create: (api, body) => api.workspaceAdmin.addMember(workspaceId, body),
  created: ({ invitationUrl }) => invitationUrl && <Snippet label="Send them this invitation">{invitationUrl}</Snippet>,
  actions: [
    {
      label: 'Add to this workspace',
      when: ({ workspaceIds, invited }) => !invited && workspaceIds?.includes(workspaceId) === false,
      run: (api, { profileId }) => api.workspaceAdmin.addMember(workspaceId, { profileId }),
    },
    { label: 'Change role', run: async (_, person) => <RoleForm person={person} /> },
    {
      label: 'Reset password',
      when: ({ invited }) => !invited,
      run: async (api, { profileId }) => (
        <Snippet label="Send them this link">{(await api.workspaceAdmin.createResetLink(profileId)).resetUrl}</Snippet>
      ),
    },
    {
      label: 'Remove from this workspace',
      when: ({ workspaceIds }) => workspaceIds?.includes(workspaceId) === true,
      run: async (_, { profileId }) => (
        <AccessLossForm
          profileId={profileId}
          query={{ workspaceId }}
          about="They lose this workspace, and stay in the account."
          submit="Remove from workspace"
          save={(api, keepKeys) => api.workspaceAdmin.removeMember(workspaceId, profileId, { keepKeys })}
        />
      ),
    },
    {
      label: 'Remove from the account',
      run: async (_, { profileId }) => (
        <AccessLossForm
          profileId={profileId}
          about="They lose every workspace at once. What they made stays."
          submit="Remove from account"
          save={(api, keepKeys) => api.workspaceAdmin.removeProfile(profileId, { keepKeys })}
        />
      ),
    },
  ],
});
