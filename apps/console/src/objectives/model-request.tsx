import type { ModelRequest } from '@cadenya/sdk';
import { Stack, Tabs, Text } from '@mantine/core';
import { useLoad } from '../data';
import { Snippet } from '../ui/bits';
import { Dialog } from '../ui/dialog';
import { indented } from '../ui/format';
import { Heading, Loaded } from '../ui/page';

interface Message {
  role: 'user' | 'assistant' | 'tool';
  name?: string;
  isError?: boolean;
  parts: { text?: string }[];
  toolCalls?: { name: string; arguments: string }[];
  files?: { name: string }[];
}

const labelOf = ({ role, name, isError }: Message) =>
  role === 'tool' ? `${isError ? 'Error' : 'Result'} of ${name}` : role === 'user' ? 'User' : 'Model';

const textOf = ({ parts, toolCalls = [], files = [] }: Message) =>
  [
    ...parts.map(({ text }) => text),
    ...toolCalls.map((call) => `${call.name}(${call.arguments})`),
    ...files.map(({ name }) => `[shown: ${name}]`),
  ].join('\n');

/** Put together as text, so that no number is rounded. */
const wholeOf = ({ model, settingsJson, system, toolsJson, messagesJson }: ModelRequest) =>
  `{"model":${JSON.stringify(model)},"settings":${settingsJson},"system":${JSON.stringify(system)},` +
  `"tools":${toolsJson},"messages":${messagesJson}}`;

function Request({ request }: { request: ModelRequest }) {
  const messages = JSON.parse(request.messagesJson) as Message[];
  const tools = JSON.parse(request.toolsJson) as unknown[];
  return (
    <Tabs defaultValue="messages" keepMounted={false}>
      <Tabs.List mb="sm">
        <Tabs.Tab value="messages">Messages ({messages.length})</Tabs.Tab>
        <Tabs.Tab value="tools">Tools ({tools.length})</Tabs.Tab>
        <Tabs.Tab value="whole">JSON</Tabs.Tab>
      </Tabs.List>
      <Tabs.Panel value="messages">
        <Stack gap="xs">
          <Snippet label="Model and settings">{`${request.model} ${indented(request.settingsJson)}`}</Snippet>
          <Snippet label="System prompt">{request.system || 'None'}</Snippet>
          {messages.map((message, index) => (
            <Snippet key={index} label={labelOf(message)}>
              {textOf(message)}
            </Snippet>
          ))}
        </Stack>
      </Tabs.Panel>
      <Tabs.Panel value="tools">
        <Snippet label="Definitions">{indented(request.toolsJson)}</Snippet>
      </Tabs.Panel>
      <Tabs.Panel value="whole">
        <Snippet label="The whole request">{indented(wholeOf(request))}</Snippet>
      </Tabs.Panel>
    </Tabs>
  );
}

interface Props {
  objectiveId: string;
  eventId: string;
  onClose: () => void;
}

export function ModelRequestDialog({ objectiveId, eventId, onClose }: Props) {
  const query = useLoad(['model requests', eventId], (api) => api.insights.retrieveModelRequests(objectiveId, eventId));
  return (
    <Dialog title="What the model got" onClose={onClose}>
      <Loaded query={query}>
        {({ requests }) => (
          <Stack gap="sm">
            <Text size="sm" c="dimmed">
              {requests.length > 0
                ? "Exactly as it was then, before it was put into the provider's own format."
                : 'No request is on record: none was sent, or this is from before version 0.3.0.'}
            </Text>
            {requests.map((request, index) => (
              <Stack key={index} gap="xs">
                {requests.length > 1 && <Heading>Attempt {index + 1}</Heading>}
                <Request request={request} />
              </Stack>
            ))}
          </Stack>
        )}
      </Loaded>
    </Dialog>
  );
}
