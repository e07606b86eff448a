import type { Cadenya, ToolSet, ToolSetSpec } from '@cadenya/sdk';
import { SegmentedControl, Stack, Text } from '@mantine/core';
import { useState } from 'react';
import { FieldForm } from '../../resources/field-form';
import { type Field, NAME } from '../../resources/fields';
import { ASKING, type Asking, approvalsOf } from '../approvals';
import { DocumentInput, takingDrops, uploadOf } from './document-input';
import { BASE_URL, DOCUMENTS_BASE_URL, HEADERS, STDIO_SERVER } from './source-fields';

type Type = ToolSetSpec['adapter']['type'];

interface Source {
  metadata: { name: string };
  url: string;
  stdioServer?: string;
  baseUrl?: string;
  headers?: Record<string, string>;
  authorization?: string;
  asking: Asking;
}

const KINDS: Record<Type, { label: string; about: string }> = {
  openapi: { label: 'OpenAPI', about: 'Each operation of an OpenAPI or Swagger document becomes a tool.' },
  mcp: { label: 'MCP server', about: "The server's tools are listed now, and kept in step with it." },
  http: { label: 'HTTP', about: 'For an API with no document. Next, you describe each request as a tool.' },
  bare: { label: 'Code', about: 'Tools that run a TypeScript script, or that your own application answers.' },
};

const URL_FIELD: Field = { path: 'url', label: 'URL', required: true };

const MCP_FIELDS: Field[] = [
  {
    path: 'transport',
    label: 'Where it runs',
    type: 'choice',
    required: true,
    initial: 'remote',
    options: [
      { value: 'remote', label: 'At a URL' },
      { value: 'stdio', label: 'Beside this server, over stdio' },
    ],
  },
  { ...STDIO_SERVER, when: ({ transport }) => transport === 'stdio' },
  { ...URL_FIELD, placeholder: 'https://mcp.example.com/mcp', when: ({ transport }) => transport === 'remote' },
  {
    path: 'authorization',
    label: 'Authorization header',
    hint: 'If the server needs one, such as “Bearer …”. It is stored as a secret. OAuth is set up afterwards.',
    type: 'secret',
    when: ({ transport }) => transport === 'remote',
  },
  ASKING,
];

function fieldsFor(type: Type, hasFile: boolean): Field[] {
  if (type === 'bare') return [];
  if (type === 'http') return [BASE_URL, HEADERS];
  if (type === 'mcp') return MCP_FIELDS;
  const byUrl = [{ ...URL_FIELD, placeholder: 'https://api.example.com/openapi.json' }, DOCUMENTS_BASE_URL, HEADERS];
  return [...(hasFile ? [DOCUMENTS_BASE_URL] : byUrl), ASKING];
}

async function specOf(api: Cadenya, type: Type, source: Source, file?: File): Promise<ToolSetSpec> {
  const { url, stdioServer, baseUrl, headers, authorization, asking } = source;
  const toolApprovals = approvalsOf(asking);
  if (type === 'bare') return { adapter: { type, bare: {} } };
  if (type === 'http') return { adapter: { type, http: { baseUrl: baseUrl!, headers } } };
  if (type === 'mcp') {
    const sent = authorization ? { Authorization: '{{ secrets.AUTHORIZATION }}' } : undefined;
    const secrets = authorization ? [{ name: 'AUTHORIZATION', value: authorization }] : undefined;
    return { adapter: { type, mcp: { url, stdioServer, headers: sent, toolApprovals } }, secrets };
  }
  const document = file
    ? ({ type: 'uploadId', uploadId: await uploadOf(api, file) } as const)
    : ({ type: 'url', url } as const);
  return { adapter: { type, openapi: { ...document, baseUrl, headers, toolApprovals, requireServer: true } } };
}

interface Props {
  types?: Type[];
  labels?: Record<string, string>;
  onDone?: (set: ToolSet) => void;
}

/** Makes a tool set. A document can be named by its URL, or be chosen or dropped on the form. */
export function SourceForm({ types = ['openapi', 'mcp', 'http', 'bare'], labels, onDone }: Props) {
  const [type, setType] = useState<Type>('openapi');
  const [file, setFile] = useState<File>();
  function drop(dropped: File) {
    setFile(dropped);
    setType('openapi');
  }
  return (
    <Stack gap="sm" {...takingDrops(drop)}>
      <SegmentedControl
        aria-label="Source"
        data={types.map((value) => ({ value, label: KINDS[value].label }))}
        value={type}
        onChange={(chosen) => setType(chosen as Type)}
      />
      <Text size="sm" c="dimmed">
        {KINDS[type].about}
      </Text>
      {type === 'openapi' && (
        <DocumentInput file={file} prompt="Drop a JSON or YAML file here, or give its URL below." onChange={setFile} />
      )}
      <FieldForm
        fields={[{ ...NAME, placeholder: 'Shop API' }, ...fieldsFor(type, file !== undefined)]}
        submit={type === 'http' || type === 'bare' ? 'Create' : 'Import tools'}
        save={async (api, source: Source) =>
          api.toolSets.create({ metadata: { ...source.metadata, labels }, spec: await specOf(api, type, source, file) })
        }
        onDone={(set) => onDone?.(set!)}
      />
    </Stack>
  );
}
