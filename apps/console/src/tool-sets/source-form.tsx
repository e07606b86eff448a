import type { Cadenya, ToolSet, ToolSetSpec } from '@cadenya/sdk';
import { Button, FileButton, Group, Text } from '@mantine/core';
import { useState } from 'react';
import { FieldForm } from '../resources/field-form';
import { type Field, NAME } from '../resources/fields';
import { ASKING_CHOICES, ASKING_HINT, ASKING_LABEL, type Asking, approvalsOf } from './approvals';

interface Source {
  metadata: { name: string };
  type?: 'openapi' | 'mcp';
  url: string;
  baseUrl?: string;
  authorization?: string;
  asking: Asking;
}

async function specOf(api: Cadenya, source: Source, file?: File): Promise<ToolSetSpec> {
  const { type, url, baseUrl, authorization, asking } = source;
  const toolApprovals = approvalsOf(asking);
  if (type === 'mcp') {
    const headers = authorization ? { Authorization: '{{ secrets.AUTHORIZATION }}' } : undefined;
    const secrets = authorization ? [{ name: 'AUTHORIZATION', value: authorization }] : undefined;
    return { adapter: { type, mcp: { url, headers, toolApprovals } }, secrets };
  }
  const document = file
    ? ({ type: 'uploadId', uploadId: await api.upload(file.name, new Uint8Array(await file.arrayBuffer())) } as const)
    : ({ type: 'url', url } as const);
  return { adapter: { type: 'openapi', openapi: { ...document, baseUrl, toolApprovals } } };
}

const fieldsFor = (file?: File): Field[] => [
  { ...NAME, placeholder: 'Shop API' },
  {
    path: 'type',
    label: 'Source',
    type: 'choice',
    required: true,
    initial: 'openapi',
    when: () => !file,
    options: [
      { value: 'openapi', label: 'An OpenAPI document' },
      { value: 'mcp', label: 'An MCP server' },
    ],
  },
  { path: 'url', label: 'URL', required: true, placeholder: 'https://api.example.com/openapi.json', when: () => !file },
  {
    path: 'baseUrl',
    label: 'Base URL of the API',
    hint: 'Only if the document names no server, or the wrong one.',
    when: ({ type }) => type !== 'mcp' || file !== undefined,
  },
  {
    path: 'authorization',
    label: 'Authorization header',
    hint: 'If the server needs one, such as “Bearer …”. It is stored as a secret.',
    type: 'secret',
    when: ({ type }) => type === 'mcp' && !file,
  },
  {
    path: 'asking',
    label: ASKING_LABEL,
    hint: ASKING_HINT,
    type: 'choice',
    required: true,
    initial: 'writes',
    options: ASKING_CHOICES,
  },
];

/** Makes a tool set from a URL, or from a file that is chosen or dropped on the form. */
export function SourceForm({ onDone }: { onDone: (set: ToolSet) => void }) {
  const [file, setFile] = useState<File>();
  return (
    <div
      onDragOver={(event) => event.preventDefault()}
      onDrop={(event) => {
        if (event.dataTransfer.files.length === 0) return;
        event.preventDefault();
        setFile(event.dataTransfer.files[0]);
      }}
    >
      <FieldForm
        fields={fieldsFor(file)}
        submit="Import tools"
        save={async (api, source: Source) =>
          api.toolSets.create({ metadata: source.metadata, spec: await specOf(api, source, file) })
        }
        onDone={(set) => onDone(set!)}
      >
        <Group className="drop" justify="space-between">
          <Text size="sm" className="prose">
            {file?.name ?? 'Or drop an OpenAPI file here, in JSON or YAML.'}
          </Text>
          {file ? (
            <Button variant="default" size="xs" onClick={() => setFile(undefined)}>
              Remove
            </Button>
          ) : (
            <FileButton onChange={(chosen) => setFile(chosen ?? undefined)} inputProps={{ 'aria-label': 'File' }}>
              {(props) => (
                <Button variant="default" size="xs" {...props}>
                  Choose a file
                </Button>
              )}
            </FileButton>
          )}
        </Group>
      </FieldForm>
    </div>
  );
}
