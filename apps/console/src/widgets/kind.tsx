import type { Widget } from '@cadenya/sdk';
import { Anchor } from '@mantine/core';
import { MessageCircle } from 'lucide-react';
import { Link } from 'react-router';
import { agentOptions } from '../agents/kinds';
import { NAME } from '../resources/fields';
import { type Kind, archiveOf, crud, isArchived } from '../resources/kind';
import { Health, Status } from '../ui/bits';
import { Embed } from './embed';

export const widgets: Kind<Widget> = {
  title: 'Widgets',
  noun: 'widget',
  about: "An agent in your own app, where each visitor's calls carry that visitor's own token.",
  icon: MessageCircle,
  empty: 'Put a chat in your site with one script tag and one backend route.',
  manage: 'widgets:manage',
  archive: archiveOf(
    (api) => api.widgets,
    'STATE_ARCHIVED',
    'Every visitor is cut off at once, and no page can show it. Its conversations are kept.',
  ),
  ...crud((api) => api.widgets),
  list: (api, query) => api.widgets.list({ ...query, state: 'STATE_ACTIVE' }),
  created: (widget) => <Embed widget={widget} />,
  columns: {
    State: (widget) =>
      isArchived(widget) || widget.info?.problem || widget.spec.originAllowlist?.length ? (
        <Health of={widget} />
      ) : (
        <Status tone="warn" why="No page can show it until you list one.">
          No origins
        </Status>
      ),
    Agent: ({ info }) => (
      <Anchor component={Link} to={`/agents/${info?.agent.id}`} inherit>
        {info?.agent.name}
      </Anchor>
    ),
    Origins: ({ spec }) => spec.originAllowlist?.join(', '),
  },
  fields: [
    NAME,
    { path: 'spec.agentId', label: 'Agent', type: 'choice', required: true, options: agentOptions },
    {
      path: 'spec.originAllowlist',
      label: 'Sites that may show it',
      hint: 'One a line, as scheme and host.',
      type: 'lines',
      // An address bar gives an origin with a slash after it.
      write: (text: string) => text.split('\n').flatMap((line) => line.trim().replace(/\/$/, '') || []),
      placeholder: 'https://app.example.com',
    },
    { path: 'spec.allowAttachments', label: 'Visitors may attach files', type: 'flag' },
  ],
  actions: [{ label: 'Embed', needs: null, run: async (_, widget) => <Embed widget={widget} /> }],
};
