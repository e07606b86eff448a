import type { Cadenya, WebhookDelivery } from '@cadenya/sdk';
import { Anchor, NativeSelect, Stack } from '@mantine/core';
import { Webhook } from 'lucide-react';
import { Link } from 'react-router';
import { useLoad } from '../data';
import type { Kind } from '../resources/kind';
import { ResourceList } from '../resources/list';
import { Figures, Snippet } from '../ui/bits';
import { useFilters } from '../ui/filters';
import { elapsed, json, moment, wordsOf } from '../ui/format';
import { Loaded } from '../ui/page';
import { Endpoint } from './endpoint';
import { DeliveryStatus } from './status';

const STATUSES = {
  failed: { label: 'Failed', status: 'WEBHOOK_DELIVERY_STATUS_FAILED' },
  pending: { label: 'Sending or retrying', status: 'WEBHOOK_DELIVERY_STATUS_PENDING' },
  delivered: { label: 'Delivered', status: 'WEBHOOK_DELIVERY_STATUS_COMPLETED' },
  dropped: { label: 'Dropped', status: 'WEBHOOK_DELIVERY_STATUS_DISABLED' },
} as const;

function Details({ agentId, id }: { agentId: string; id: string }) {
  const query = useLoad(['delivery', id], (api) => api.agents.retrieveWebhookDelivery(agentId, id));
  return (
    <Loaded query={query}>
      {(delivery) => {
        const { attemptCount, httpStatusCode, latencyMs, webhookUrl, webhookId, responseHeaders } = delivery.data;
        const headers = Object.entries(responseHeaders).map(([name, value]) => `${name}: ${value}`);
        const figures = {
          Attempts: String(attemptCount),
          'Last answer': httpStatusCode ? `HTTP ${httpStatusCode}` : 'None',
          Took: elapsed(latencyMs),
        };
        return (
          <Stack gap="sm">
            <div>
              <DeliveryStatus delivery={delivery} />
            </div>
            <Figures of={figures} />
            <Snippet label="Request">{`POST ${webhookUrl}\nwebhook-id: ${webhookId}`}</Snippet>
            <Snippet label="Payload">{json(delivery.payload)}</Snippet>
            {headers.length > 0 && <Snippet label="Headers of the answer">{headers.join('\n')}</Snippet>}
          </Stack>
        );
      }}
    </Loaded>
  );
}

const resend = (api: Cadenya, { data, metadata }: WebhookDelivery) =>
  api.agents.resendWebhookDelivery(data.agentId, metadata.id);

const isDelivered = ({ data }: WebhookDelivery) => data.status === STATUSES.delivered.status;

const deliveriesOf = (
  agentId: string,
  hasUrl: boolean,
  status?: WebhookDelivery['data']['status'],
): Kind<WebhookDelivery> => ({
  title: 'Webhook deliveries',
  noun: 'webhook event',
  about: 'What was posted for this agent, newest first.',
  icon: Webhook,
  empty: hasUrl
    ? 'The events of objectives that start from now on will be listed here.'
    : 'Save a URL above, and your backend hears of each message, tool call and approval.',
  manage: 'agents:manage',
  scope: `${agentId} ${status}`,
  list: (api, { cursor }) => api.agents.listWebhookDeliveries(agentId, { cursor, status }),
  identify: ({ metadata, data }) => ({ id: metadata.id, name: wordsOf(data.eventType) }),
  nameLabel: 'Event',
  columns: {
    Status: (delivery) => <DeliveryStatus delivery={delivery} />,
    Attempts: ({ data }) => data.attemptCount,
    'Last try': ({ data }) => data.attemptCount > 0 && moment(data.lastAttemptAt),
    Objective: ({ data }) => (
      <Anchor component={Link} to={`/objectives/${data.objectiveId}`} inherit>
        Open
      </Anchor>
    ),
  },
  actions: [
    { label: 'Payload', needs: null, run: async (_, { metadata }) => <Details agentId={agentId} id={metadata.id} /> },
    { label: 'Send now', when: (one) => hasUrl && !isDelivered(one), run: resend },
    {
      label: 'Send again',
      when: (one) => hasUrl && isDelivered(one),
      confirm: 'Your endpoint has already taken this event. It gets it again, under the same webhook-id.',
      run: resend,
    },
  ],
});

/** An agent's webhook, and how each delivery to it went. */
export function Deliveries({ agentId }: { agentId: string }) {
  const query = useLoad(['agent', agentId], (api) => api.agents.retrieve(agentId));
  const [{ delivery = '' }, filter] = useFilters(['delivery']);
  const status = Object.entries(STATUSES).find(([name]) => name === delivery)?.[1].status;
  const toolbar = (
    <NativeSelect
      aria-label="Status"
      data={[
        { value: '', label: 'Any status' },
        ...Object.entries(STATUSES).map(([value, { label }]) => ({ value, label })),
      ]}
      value={delivery}
      onChange={({ target }) => filter({ delivery: target.value })}
    />
  );
  return (
    <Loaded query={query}>
      {(agent) => (
        <>
          <Endpoint agent={agent} />
          <ResourceList
            kind={deliveriesOf(agentId, Boolean(agent.spec.webhookEventsUrl), status)}
            toolbar={toolbar}
            isFiltered={status !== undefined}
            refetchInterval={3000}
          />
        </>
      )}
    </Loaded>
  );
}
