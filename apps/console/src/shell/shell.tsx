import { Button, Text } from '@mantine/core';
import { useEffect } from 'react';
import { Navigate, Outlet, useLocation } from 'react-router';
import { pathOfWorkspace, rootPath, workspaceInAddress } from '../address';
import { useSession } from '../api';
import { type Account, PlaceProvider } from '../data';
import { Panel, Splash } from '../panel';
import { UnsavedGuard } from '../ui/unsaved';
import { useChosenAccount, useChosenWorkspace } from './chosen';
import { Frame } from './frame';
import { PersonMenu } from './person-menu';

/** Puts a workspace into an address that has none: the one last used, or else the first. */
function EnterWorkspace({ accounts }: { accounts: Account[] }) {
  const [[accountId], [workspaceId]] = [useChosenAccount(), useChosenWorkspace()];
  const { pathname, search, hash } = useLocation();
  const { workspaces } = accounts.find(({ id }) => id === accountId) ?? accounts[0]!;
  const { id } = workspaces.find((one) => one.id === workspaceId) ?? workspaces[0]!;
  useEffect(() => location.replace(pathOfWorkspace(id) + pathname + search + hash), [id, pathname, search, hash]);
  return <Splash />;
}

function InWorkspace({ account, workspaceId }: { account: Account; workspaceId: string }) {
  const [[, chooseAccount], [, chooseWorkspace]] = [useChosenAccount(), useChosenWorkspace()];
  useEffect(() => {
    chooseAccount(account.id);
    chooseWorkspace(workspaceId);
  }, [account.id, workspaceId, chooseAccount, chooseWorkspace]);
  return (
    <PlaceProvider account={account} workspaceId={workspaceId}>
      <Frame>
        <Outlet />
      </Frame>
      <UnsavedGuard />
    </PlaceProvider>
  );
}

/** Around every page for people who are signed in. */
export function Shell() {
  const { person, accounts } = useSession();
  const from = useLocation();
  if (!person) return <Navigate to="/sign-in" state={{ from }} replace />;

  const reached = accounts.filter(({ workspaces }) => workspaces.length > 0);
  if (reached.length === 0)
    return (
      <Panel title="You are not a member of any workspace">
        <Text>Ask an admin to add you.</Text>
        <PersonMenu />
      </Panel>
    );
  if (!workspaceInAddress) return <EnterWorkspace accounts={reached} />;

  const account = reached.find(({ workspaces }) => workspaces.some(({ id }) => id === workspaceInAddress));
  if (account) return <InWorkspace key={person.email} account={account} workspaceId={workspaceInAddress} />;
  return (
    <Panel title="This workspace is not open to you">
      <Text>It may have been archived, or you may not be a member. An admin can add you.</Text>
      <Button component="a" href={`${rootPath}/`}>
        Go to your workspace
      </Button>
      <PersonMenu />
    </Panel>
  );
}
