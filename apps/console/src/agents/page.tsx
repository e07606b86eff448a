import type { Agent } from '@cadenya/sdk';
import { Box, Button } from '@mantine/core';
import { Bot } from 'lucide-react';
import { useParams } from 'react-router';
import { useAction, useLoad } from '../data';
import { Evaluate } from '../evaluations/start';
import { ObjectiveList } from '../objectives/list';
import { Charts } from '../overview/charts';
import { ResourceActions } from '../resources/actions';
import { FieldForm } from '../resources/field-form';
import { isArchived } from '../resources/kind';
import { ResourceSection } from '../resources/list';
import { LIVE_MS, schedulesOf } from '../schedules/kind';
import { McpSettings } from '../tool-sets/mcp-settings';
import { State } from '../ui/bits';
import { Empty, LoadedPage, Page, Problem, Sections } from '../ui/page';
import { Deliveries } from '../webhooks/deliveries';
import { AGENT_FIELDS, agents } from './kinds';
import { Playground } from './playground';
import { Variations } from './variations';

function AgentView({ agent }: { agent: Agent }) {
  const { id, name } = agent.metadata;
  const advance = useAction((api) => (isArchived(agent) ? api.agents.unarchive(id) : api.agents.publish(id)));
  const settings = (
    <Box maw={640}>
      <FieldForm
        fields={AGENT_FIELDS}
        item={agent}
        reload={(api) => api.agents.retrieve(id)}
        submit="Save"
        save={(api, body) => api.agents.update(id, body)}
      />
    </Box>
  );
  return (
    <Page
      title={name}
      about={agent.spec.description}
      back={{ to: '/agents', label: 'Agents' }}
      badge={<State of={agent.state} />}
      actions={
        <>
          {agent.state !== 'STATE_PUBLISHED' && (
            <Button loading={advance.isPending} onClick={() => advance.mutate()}>
              {isArchived(agent) ? 'Restore' : 'Publish'}
            </Button>
          )}
          {!isArchived(agent) && <Evaluate given={{ agentId: id }} />}
          <ResourceActions kind={agents} item={agent} />
        </>
      }
    >
      <Problem error={advance.error} />
      <Sections
        of={{
          Playground:
            agent.state === 'STATE_PUBLISHED' ? (
              <Playground agent={agent} />
            ) : (
              <Empty icon={Bot} title="This agent is not published">
                Only a published agent can run.
              </Empty>
            ),
          Variations: <Variations agentId={id} />,
          Schedules: <ResourceSection kind={schedulesOf(id)} refetchInterval={LIVE_MS} />,
          Objectives: <ObjectiveList agentId={id} />,
          Charts: <Charts agentId={id} />,
          Webhooks: <Deliveries agentId={id} />,
          'MCP clients': <McpSettings path={`agents/${id}`} />,
          Settings: settings,
        }}
      />
    </Page>
  );
}

export function AgentPage() {
  const id = useParams().id!;
  const query = useLoad(['agent', id], (api) => api.agents.retrieve(id));
  return <LoadedPage query={query}>{(agent) => <AgentView key={id} agent={agent} />}</LoadedPage>;
}
