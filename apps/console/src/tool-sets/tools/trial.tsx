import type { Tool, ToolTrial } from '@cadenya/sdk';
import { Button, Group, Stack, Text, Textarea } from '@mantine/core';
import { useState } from 'react';
import { useAction } from '../../data';
import { RepeatWarning, Snippet, State } from '../../ui/bits';
import { CallerValues, NO_VALUES, readCallerValues } from '../../ui/caller-values';
import { elapsed, indented, json } from '../../ui/format';
import { Problem } from '../../ui/page';

interface Schema {
  type?: string;
  enum?: unknown[];
  default?: unknown;
  required?: string[];
  properties?: Record<string, Schema | undefined>;
}

const BLANKS: Record<string, unknown> = { integer: 0, number: 0, boolean: false, array: [] };

/** The required arguments, to be filled in. */
function outlineOf({ type, properties, required = [], ...schema }: Schema = {}): unknown {
  if (properties?.fileId && properties.text && properties.base64) return { text: '' };
  if (properties || type === 'object')
    return Object.fromEntries(required.map((name) => [name, outlineOf(properties?.[name])]));
  return schema.default ?? schema.enum?.[0] ?? BLANKS[String(type)] ?? '';
}

function requestText({ method, url, headers, body }: ToolTrial['request']): string {
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
  return [`${method} ${url}`, ...lines, ...(body ? ['', indented(body)] : [])].join('\n');
}

export function Trial({ toolSetId, tool }: { toolSetId: string; tool: Tool }) {
  const [argumentsJson, setArguments] = useState(() =>
    json(outlineOf({ ...tool.info?.effectiveParameters, type: 'object' })),
  );
  const [values, setValues] = useState(NO_VALUES);
  const trial = useAction(async (api, approvedSeal: string | undefined) =>
    api.insights.tryTool(toolSetId, tool.metadata.id, { argumentsJson, approvedSeal, ...readCallerValues(values) }),
  );
  const { data } = trial;
  return (
    <Stack gap="sm">
      <Textarea
        label="Arguments"
        description="The call is real, and uses this set's credentials."
        autosize
        minRows={3}
        maxRows={14}
        spellCheck={false}
        value={argumentsJson}
        onChange={({ target }) => setArguments(target.value)}
      />
      <CallerValues values={values} onChange={setValues} />
      <Group>
        <Button loading={trial.isPending} onClick={() => trial.mutate(undefined)}>
          Call it
        </Button>
        {data && <State of={data.outcome} />}
        {data?.durationMs !== undefined && <Text size="sm">{elapsed(data.durationMs)}</Text>}
      </Group>
      <Problem error={trial.error} />
      {data && <Snippet label="Request">{requestText(data.request)}</Snippet>}
      <RepeatWarning reason={data?.reason} />
      {data?.seal && <Button onClick={() => trial.mutate(data.seal)}>Approve and send this request</Button>}
      {data?.text !== undefined && <Snippet label="Response, as the model gets it">{indented(data.text)}</Snippet>}
    </Stack>
  );
}
