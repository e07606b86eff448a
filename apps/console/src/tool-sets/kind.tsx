import type { ToolSet } from '@cadenya/sdk';
import { Wrench } from 'lucide-react';
import { DESCRIPTION, NAME } from '../resources/fields';
import { type Kind, archiveOf, crud } from '../resources/kind';
import { State, Status } from '../ui/bits';
import { moment } from '../ui/format';
import { isSynced } from './adapter';
import { troublesOf } from './trouble';

const ADAPTERS = { openapi: 'OpenAPI', mcp: 'MCP', http: 'HTTP', bare: 'Your code' };

export function SetStatus({ set, withCause }: { set: ToolSet; withCause?: boolean }) {
  const [trouble] = troublesOf(set);
  if (!trouble) return <State of={set.state} />;
  return (
    <Status tone={trouble.isSevere ? 'bad' : 'warn'} why={withCause && trouble.sentence.split(/(?<=\.) /, 1)[0]}>
      {trouble.label}
    </Status>
  );
}

export const toolSets: Kind<ToolSet> = {
  title: 'Tool sets',
  noun: 'tool set',
  about: 'The APIs that agents can call.',
  icon: Wrench,
  empty: 'Import an OpenAPI document, connect an MCP server, or write a few HTTP tools by hand.',
  manage: 'tools:manage',
  hasDependents: true,
  archive: archiveOf(
    (api) => api.toolSets,
    'STATE_ARCHIVED',
    'Agents can no longer call its tools, and it stops syncing.',
  ),
  ...crud((api) => api.toolSets),
  create: undefined,
  searchable: true,
  href: ({ metadata }) => `/tool-sets/${metadata.id}`,
  columns: {
    Source: ({ spec }) => ADAPTERS[spec.adapter.type],
    State: (set) => <SetStatus set={set} withCause />,
    Tools: ({ info }) => info && `${info.availableTools}\u00A0of\u00A0${info.toolCount}`,
    Agents: ({ info }) => info?.agentCount,
    'Last sync': (set) => isSynced(set) && moment(set.info?.lastSync),
  },
  fields: [NAME, DESCRIPTION],
};
