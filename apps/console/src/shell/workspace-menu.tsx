import { Button, Menu } from '@mantine/core';
import { Check, ChevronsUpDown } from 'lucide-react';
import { Fragment } from 'react';
import { useLocation } from 'react-router';
import { pathOfWorkspace } from '../address';
import { useSession } from '../api';
import { usePlace } from '../data';

/** Links that load the page anew, so that nothing of one workspace is ever shown in another. */
export function WorkspaceMenu() {
  const { accounts } = useSession();
  const { account, workspaceId } = usePlace();
  const { name } = account.workspaces.find(({ id }) => id === workspaceId)!;
  // The page of one resource means nothing in another workspace, but its list does.
  const list = useLocation().pathname.split('/')[1];
  return (
    <Menu width="target">
      <Menu.Target>
        <Button
          variant="default"
          flex="none"
          justify="space-between"
          px="sm"
          fw={500}
          aria-label={`Workspace: ${name}`}
          rightSection={<ChevronsUpDown size={14} />}
        >
          {name}
        </Button>
      </Menu.Target>
      <Menu.Dropdown mah="70vh" className="workspaces">
        {accounts.map((one) => (
          <Fragment key={one.id}>
            <Menu.Label>{accounts.length > 1 ? one.name : 'Workspaces'}</Menu.Label>
            {one.workspaces.map((workspace) => (
              <Menu.Item
                key={workspace.id}
                component="a"
                href={`${pathOfWorkspace(workspace.id)}/${list}`}
                rightSection={workspace.id === workspaceId && <Check size={14} />}
              >
                {workspace.name}
              </Menu.Item>
            ))}
          </Fragment>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
