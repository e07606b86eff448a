import type { Member, Role } from '@cadenya/sdk';
import { Alert, Radio, Stack } from '@mantine/core';
import { Info } from 'lucide-react';
import { useState } from 'react';
import type { Account, Place } from '../data';
import type { InputProps } from '../resources/fields';
import type { Kind } from '../resources/kind';
import { Snippet, Status } from '../ui/bits';
import { wordsOf } from '../ui/format';
import { AccessLossForm } from './access-loss';

type Person = Omit<Member, 'actorId'> & { workspaceIds?: string[] };

const ROLES = {
  ROLE_APPROVER: 'Reads objectives, suites and evaluations, and approves or denies tool calls.',
  ROLE_MEMBER: 'Builds and runs everything in their workspaces.',
  ROLE_ADMIN: 'Reaches every workspace, and manages people, hosts and all keys.',
};

const RoleInput = ({ entry, onChange }: Pick<InputProps<Role>, 'entry' | 'onChange'>) => (
  <Radio.Group label="Role" value={entry} onChange={(role) => onChange(role as Role)}>
    <Stack gap="xs" mt={8}>
      {Object.entries(ROLES).map(([role, about]) => (
        <Radio key={role} value={role} label={wordsOf(role)} description={about} />
      ))}
    </Stack>
  </Radio.Group>
);

const workspacesOf = ({ workspaceIds = [] }: Person, { workspaces }: Account) =>
  workspaces.flatMap(({ id, name }) => (workspaceIds.includes(id) ? name : [])).join(', ');

function RoleForm({ person, account }: { person: Person; account: Account }) {
  const { profileId, role: before } = person;
  const [role, setRole] = useState(before);
  const names = workspacesOf(person, account);
  const reach =
    role === 'ROLE_ADMIN'
      ? 'An admin reaches all of them.'
      : before === 'ROLE_ADMIN'
        ? 'They keep only the workspaces that they were added to by name.'
        : names
          ? `This changes it in: ${names}.`
          : 'They are in none at present.';
  return (
    <AccessLossForm
      profileId={profileId}
      query={{ role }}
      submit="Change role"
      disabled={role === before}
      save={(api, keepKeys) => api.workspaceAdmin.setRole(profileId, { role, keepKeys })}
    >
      <RoleInput entry={role} onChange={setRole} />
      <Alert role="note" icon={<Info size={18} />}>
        A role holds in every workspace. {reach}
      </Alert>
    </AccessLossForm>
  );
}

const invitationOf = ({ invitationUrl }: Pick<Member, 'invitationUrl'>) =>
  invitationUrl && <Snippet label="Send them this invitation. It works once, within 7 days">{invitationUrl}</Snippet>;

/** Everyone in the account, since someone who is in no workspace can still sign in to it. */
export const members = ({ account, workspaceId }: Place): Kind<Person> => ({
  title: 'Members',
  noun: 'member',
  about: 'Everyone in this account. A new member joins this workspace, and a role holds in all of their workspaces.',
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
    Role: ({ role }) => wordsOf(role),
    Workspaces: (person) => (person.workspaceIds ? workspacesOf(person, account) || 'None' : 'All'),
    State: ({ invited, profileId }) => (
      <Status tone={invited ? 'quiet' : 'good'}>
        {invited ? 'Invited' : profileId === account.profileId ? 'You' : 'Joined'}
      </Status>
    ),
  },
  fields: [
    { path: 'email', label: 'Email', required: true, hint: 'No mail is sent. You get a link to pass on.' },
    { path: 'role', label: 'Role', Input: RoleInput, initial: 'ROLE_MEMBER' },
  ],
  create: (api, body) => api.workspaceAdmin.addMember(workspaceId, body),
  created: invitationOf,
  actions: [
    {
      label: 'Add to this workspace',
      when: ({ workspaceIds }) => workspaceIds?.includes(workspaceId) === false,
      run: async (api, { profileId }) => invitationOf(await api.workspaceAdmin.addMember(workspaceId, { profileId })),
    },
    {
      label: 'New invitation link',
      when: ({ invited, workspaceIds }) => invited && workspaceIds?.includes(workspaceId) !== false,
      confirm: 'The link that they were sent before stops working.',
      run: async (api, { profileId }) => invitationOf(await api.workspaceAdmin.addMember(workspaceId, { profileId })),
    },
    { label: 'Change role', run: async (_, person) => <RoleForm person={person} account={account} /> },
    {
      label: 'Reset password',
      when: ({ invited }) => !invited,
      async run(api, { profileId }) {
        const { resetUrl } = await api.workspaceAdmin.createResetLink(profileId);
        return <Snippet label="Send them this link. It works once, within an hour">{resetUrl}</Snippet>;
      },
    },
    {
      label: 'Remove from this workspace',
      danger: true,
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
      danger: true,
      run: async (_, { profileId }) => (
        <AccessLossForm
          profileId={profileId}
          about="They lose every workspace at once. What they made stays, and you can invite them again in any role."
          submit="Remove from account"
          save={(api, keepKeys) => api.workspaceAdmin.removeProfile(profileId, { keepKeys })}
        />
      ),
    },
  ],
});
