import type { Cadenya, Widget } from '@cadenya/sdk';
import { Anchor, Code, Stack, Text } from '@mantine/core';
import { Link } from 'react-router';
import { baseUrl } from '../api';
import { useLoad, usePlace } from '../data';
import { Snippet } from '../ui/bits';
import { Loaded, Problem } from '../ui/page';
import { backendSnippet, isUsersOwn } from './backend-snippet';

/** The script is beside the widgets, whose address may be another than the console's. */
const scriptOf = (info: Widget['info']) =>
  `${/^(.*)\/widgets\/\w+$/.exec(info?.baseUrl ?? '')?.[1] ?? baseUrl}/widget.js`;

/** The pins and secrets of every tool set that the agent can call. A secret is the user's if any set says so. */
async function loadNeeds(api: Cadenya, { agentId, variationId }: Widget['spec']) {
  const { toolSetIds, pinnedParameters } = await api.agents.retrieveReach(agentId, { variationId });
  const sets = await Promise.all(toolSetIds.map((id) => api.toolSets.retrieve(id)));
  const all = sets.flatMap(({ info }) => info?.secretSources ?? []);
  const byName = new Map([...all, ...all.filter(isUsersOwn)].map((secret) => [secret.name, secret]));
  return { pins: pinnedParameters, secrets: [...byName.values()] };
}

/** What to paste into a page and a backend. */
export function Embed({ widget: { metadata, spec, info } }: { widget: Widget }) {
  const workspaceUrl = `${baseUrl}/v1/workspaces/${usePlace().workspaceId}`;
  const needs = useLoad(['needs', spec.agentId, spec.variationId], (api) => loadNeeds(api, spec));
  return (
    <Stack>
      <Problem error={info?.problem && new Error(info.problem)} />
      <Snippet label="1. In your page">
        {`<script src="${scriptOf(info)}"></script>\n<cadenya-chat session-url="/chat-session" launcher></cadenya-chat>`}
      </Snippet>
      <Loaded query={needs}>
        {({ pins, secrets }) => {
          const shared = secrets.filter((secret) => !isUsersOwn(secret)).map(({ name }) => name);
          return (
            <>
              <Snippet label="2. In your backend (Express)">
                {backendSnippet({ workspaceUrl, widgetId: metadata.id, pins, secrets })}
              </Snippet>
              {shared.length > 0 && (
                <Text size="sm">
                  Every visitor's calls share your {shared.join(', ')}. To use each visitor's own, mark it as each
                  user's own in the tool set's Credentials, and copy the snippet again.
                </Text>
              )}
            </>
          );
        }}
      </Loaded>
      <Text size="sm">
        3. Set <Code>CADENYA_API_KEY</Code> to{' '}
        <Anchor component={Link} to="/api-keys" underline="always" inherit>
          an API key
        </Anchor>{' '}
        for a widget's backend, and rename the properties of <Code>user</Code> to those of your app.
      </Text>
    </Stack>
  );
}
