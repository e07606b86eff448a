import type { Cadenya, Page, Workspace } from '@cadenya/sdk';
import { Anchor, Code } from '@mantine/core';
import { pathOfWorkspace } from '../address';
import type { Place } from '../data';
import { DESCRIPTION, NAME } from '../resources/fields';
import { type Kind, type ListQuery, isArchived } from '../resources/kind';
import { Status } from '../ui/bits';
import { WorkspaceModels } from './workspace-models';

/** The API lists archived workspaces only among the others, and an account has few. */
async function listArchived(api: Cadenya, query: ListQuery): Promise<Page<Workspace>> {
  const page = await api.workspaceAdmin.listAccount({ ...query, includeArchived: true, limit: 100 });
  return { ...page, items: page.items.filter(isArchived) };
}

/** `changed` is told when the list of workspaces is no longer the one that the session has. */
export const workspaces = ({ workspaceId }: Place, changed: () => unknown): Kind<Workspace> => ({
  title: 'Workspaces',
  noun: 'workspace',
  about: 'Each has its own agents, tool sets, secrets and models.',
  list: (api, query) => api.workspaceAdmin.listAccount(query),
  create: (api, body) => api.workspaceAdmin.create(body).finally(changed),
  update: (api, id, body) => api.workspaceAdmin.update(id, body).finally(changed),
  archive: {
    effect: 'Its API, widgets, schedules and MCP addresses stop at once, for everyone. Nothing in it is deleted.',
    list: listArchived,
    async archive(api, id) {
      await api.workspaceAdmin.archive(id);
      if (id !== workspaceId) return changed();
      // This page's own address has just closed, so it goes on in another workspace.
      const [other] = (await api.workspaces.list()).items;
      return location.assign(`${pathOfWorkspace(other!.metadata.id)}/workspaces?archived=yes`);
    },
    restore: (api, id) => api.workspaceAdmin.unarchive(id).finally(changed),
  },
  columns: {
    State(workspace) {
      const { id, name } = workspace.metadata;
      if (isArchived(workspace)) return <Status tone="quiet">Archived</Status>;
      if (id === workspaceId) return <Status tone="good">You are here</Status>;
      return (
        <Anchor href={`${pathOfWorkspace(id)}/`} inherit aria-label={`Open ${name}`}>
          Open
        </Anchor>
      );
    },
    Agents: ({ info }) => info?.totalAgents,
    Tools: ({ info }) => info?.totalAvailableTools,
    Id: ({ metadata }) => <Code>{metadata.id}</Code>,
  },
  fields: [NAME, DESCRIPTION],
  actions: [
    {
      label: 'Set its models',
      when: ({ metadata }) => metadata.id === workspaceId,
      run: async (_, workspace) => <WorkspaceModels workspace={workspace} />,
    },
  ],
});
