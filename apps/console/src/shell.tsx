import { AppShell, Badge, Burger, Button, Group, NativeSelect, NavLink, Stack, Text } from '@mantine/core';
import { useDisclosure, useLocalStorage } from '@mantine/hooks';
import { useState } from 'react';
import { NavLink as Link, Navigate, Outlet, useLocation, useNavigate, useRevalidator } from 'react-router';
import { sessions, useSession } from './api';
import { type Account, PlaceProvider } from './data';
import { useApprovals } from './objectives/approvals';
import { SCREENS, isListedFor } from './screens';
import { Empty, Page, Problem } from './ui/page';

/** Not synced, or a choice in one tab would move every other tab, and its half-filled forms, to another workspace. */
const useChosen = (key: string) =>
  useLocalStorage({ key, defaultValue: '', getInitialValueInEffect: false, sync: false });

export const useChosenAccount = () => useChosen('account');

export const optionsOf = (items: { id: string; name: string }[]) =>
  items.map(({ id, name }) => ({ value: id, label: name }));

function WaitingCount() {
  const { data = [], hasNextPage } = useApprovals();
  return data.length > 0 && <Badge color="orange">{hasNextPage ? `${data.length}+` : data.length}</Badge>;
}

function Menu({ account, onChoose }: { account: Account; onChoose: () => void }) {
  return Object.entries(SCREENS).map(([heading, screens]) => {
    const listed = screens.filter((screen) => isListedFor(account, screen));
    return (
      <div key={heading} hidden={listed.length === 0}>
        <Text size="xs" fw={600} c="dimmed" px="sm" mb={2}>
          {heading}
        </Text>
        {listed.map(({ path, label }) => (
          <NavLink
            key={path}
            component={Link}
            to={path}
            label={label}
            rightSection={path === '/approvals' && <WaitingCount />}
            onClick={onChoose}
          />
        ))}
      </div>
    );
  });
}

const NO_WORKSPACE = (
  <Page title="Overview">
    <Empty title="You are not a member of any workspace">Ask an admin to add you.</Empty>
  </Page>
);

export function Shell() {
  const { person, accounts } = useSession();
  const [accountId, chooseAccount] = useChosenAccount();
  const [workspaceId, chooseWorkspace] = useChosen('workspace');
  const [opened, { toggle, close }] = useDisclosure();
  const [problem, setProblem] = useState<unknown>();
  const { revalidate } = useRevalidator();
  const [from, navigate] = [useLocation(), useNavigate()];
  if (!person) return <Navigate to="/sign-in" state={{ from }} replace />;

  const account = accounts.find(({ id }) => id === accountId) ?? accounts[0];
  const workspaces = account?.workspaces ?? [];
  const workspace = workspaces.find(({ id }) => id === workspaceId) ?? workspaces[0];
  const chooser = (
    label: string,
    items: typeof workspaces,
    value: string | undefined,
    choose: (id: string) => void,
  ) => (
    <NativeSelect
      label={label}
      size="xs"
      data={optionsOf(items)}
      value={value}
      onChange={({ target }) => {
        choose(target.value);
        // The page of one resource means nothing in another workspace, but its list does.
        void navigate(`/${from.pathname.split('/')[1]}`);
      }}
    />
  );

  const frame = (
    <AppShell
      header={{ height: 56 }}
      navbar={{ width: 220, breakpoint: 'sm', collapsed: { mobile: !opened } }}
      padding={{ base: 'sm', sm: 'lg' }}
    >
      <AppShell.Header>
        <Group h="100%" px="md" wrap="nowrap">
          <Burger opened={opened} onClick={toggle} hiddenFrom="sm" size="sm" aria-label="Menu" />
          <Text fw={700} size="lg" flex={1}>
            Cadenya
          </Text>
          <Text size="sm" c="dimmed" truncate>
            {person.email}
          </Text>
          <Button
            variant="default"
            size="xs"
            flex="none"
            onClick={() => void sessions.signOut().then(revalidate, setProblem)}
          >
            Sign out
          </Button>
        </Group>
      </AppShell.Header>
      <AppShell.Navbar p="sm" className="menu" data-opened={opened}>
        <Stack gap="sm">
          {accounts.length > 1 && chooser('Account', accounts, account?.id, chooseAccount)}
          {workspace && chooser('Workspace', workspaces, workspace.id, chooseWorkspace)}
          {account && workspace && <Menu account={account} onChoose={close} />}
          <NavLink component={Link} to="/reference" label="API reference" />
        </Stack>
      </AppShell.Navbar>
      <AppShell.Main>
        <Problem error={problem} />
        {workspace ? <Outlet /> : NO_WORKSPACE}
      </AppShell.Main>
    </AppShell>
  );

  if (!account || !workspace) return frame;
  return (
    <PlaceProvider key={`${person.email} ${workspace.id}`} account={account} workspaceId={workspace.id}>
      {frame}
    </PlaceProvider>
  );
}
