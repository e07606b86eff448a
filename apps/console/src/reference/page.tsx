import {
  Anchor,
  Badge,
  Code,
  Container,
  Group,
  NativeSelect,
  Paper,
  Stack,
  Text,
  TextInput,
  Title,
} from '@mantine/core';
import { useDebouncedCallback } from '@mantine/hooks';
import { Search, SearchX } from 'lucide-react';
import { useState } from 'react';
import { useLoaderData } from 'react-router';
import { baseUrl } from '../api';
import { ConsoleLink } from '../panel';
import { nameOfPath } from '../ui/explain';
import { useFilters } from '../ui/filters';
import { capitalized } from '../ui/format';
import { Logo } from '../ui/logo';
import { Empty } from '../ui/page';
import { Field, Fold, NamedSchemas, type Schema } from './fields';
import './reference.css';

type Content = { content?: Record<string, { schema?: Schema }> };

interface Operation {
  operationId: string;
  summary: string;
  tags: string[];
  'x-cli'?: string;
  'x-scope'?: string;
  parameters?: { name: string; in: string; required?: boolean; schema: Schema }[];
  requestBody?: Content;
  responses: Record<string, Content>;
}

interface Document {
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, Schema> };
}

const CREDENTIALS: Record<string, string> = {
  authenticated: 'any credential',
  admin: 'a person with the admin role',
};

export async function loader(): Promise<Document> {
  const response = await fetch(`${baseUrl}/openapi.json`);
  if (!response.ok) throw new Error(`The API's description answered ${response.status}.`);
  return (await response.json()) as Document;
}

const schemaOf = (part?: Content) => Object.values(part?.content ?? {})[0]?.schema;

function Details({ operation }: { operation: Operation }) {
  const { operationId, 'x-cli': command, 'x-scope': scope, parameters = [] } = operation;
  const [body, answer] = [schemaOf(operation.requestBody), schemaOf(operation.responses[200])];
  return (
    <Stack gap={0} pb="sm">
      <Text size="sm" py="xs">
        Needs {scope ? (CREDENTIALS[scope] ?? `the scope ${scope}`) : 'no API key'}. SDK:{' '}
        <Code>client.{operationId}</Code>{' '}
        {command && (
          <>
            CLI: <Code>cadenya {command}</Code>
          </>
        )}
      </Text>
      {parameters.map(({ name, in: place, required, schema }) => (
        <Field key={name} name={`${name} (${place})`} schema={schema} required={required} />
      ))}
      {body && <Field name="request body" schema={body} />}
      {answer ? <Field name="response" schema={answer} /> : <Text size="sm">Answers with no content.</Text>}
    </Stack>
  );
}

const COLORS: Record<string, string> = { GET: 'teal', DELETE: 'red' };

/** `toolSets.tools` becomes "Tool sets: tools". */
function titleOf(tag: string): string {
  const words = tag.split('.').map(nameOfPath).join(': ').replace(/^ai /, 'AI ');
  return capitalized(words);
}

export function Component() {
  const { paths, components } = useLoaderData<typeof loader>();
  const [{ find = '', group = '' }, filter] = useFilters(['find', 'group']);
  const [text, setText] = useState(find);
  const keep = useDebouncedCallback((typed: string) => filter({ find: typed }), 300);
  const all = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, one]) => ({ ...one, path, method: method.toUpperCase(), tag: one.tags[0]! })),
  );
  const words = text.toLowerCase().split(' ');
  const found = all.filter(({ method, path, summary, operationId, tag }) => {
    const known = `${method} ${path} ${summary} ${operationId}`.toLowerCase();
    return (!group || tag === group) && words.every((word) => known.includes(word));
  });
  const tagsOf = (operations: typeof all) => [...new Set(operations.map(({ tag }) => tag))];
  return (
    <Container size="lg" py="lg">
      <title>API reference · Cadenya</title>
      <Group component="header" justify="space-between" mb="xl">
        <Logo />
        <ConsoleLink />
      </Group>
      <Stack component="main">
        <Title size="h2">API reference</Title>
        <Text>
          Send <Code>Authorization: Bearer &lt;key&gt;</Code> to <Code>{baseUrl}</Code>. The same is in{' '}
          <Anchor href="openapi.json" underline="always">
            openapi.json
          </Anchor>
          . Coding agents start at{' '}
          <Anchor href="auth.md" underline="always">
            auth.md
          </Anchor>
          .
        </Text>
        <Group gap="xs">
          <TextInput
            type="search"
            label="Find a route"
            flex="2 1 220px"
            leftSection={<Search size={15} />}
            value={text}
            onChange={({ target }) => {
              setText(target.value);
              keep(target.value);
            }}
          />
          <NativeSelect
            label="Group"
            flex="1 1 180px"
            data={[
              { value: '', label: 'All' },
              ...tagsOf(all)
                .toSorted()
                .map((tag) => ({ value: tag, label: titleOf(tag) })),
            ]}
            value={group}
            onChange={({ target }) => filter({ group: target.value })}
          />
        </Group>
        {found.length === 0 && (
          <Empty icon={SearchX} title="No route matches">
            Try fewer words{group && ', or all groups'}.
          </Empty>
        )}
        <NamedSchemas value={components.schemas}>
          {tagsOf(found).map((tag) => (
            <section key={tag}>
              <Title order={2} size="h5" mb="xs">
                {titleOf(tag)}
              </Title>
              <Paper withBorder className="routes">
                {found
                  .filter((one) => one.tag === tag)
                  .map((one) => (
                    <Fold
                      key={one.operationId}
                      summary={
                        <>
                          <Badge component="span" color={COLORS[one.method] ?? 'brand'} w={72} mr={4}>
                            {one.method}
                          </Badge>{' '}
                          {one.summary} <code>{one.path}</code>
                        </>
                      }
                    >
                      <Details operation={one} />
                    </Fold>
                  ))}
              </Paper>
            </section>
          ))}
        </NamedSchemas>
      </Stack>
    </Container>
  );
}
