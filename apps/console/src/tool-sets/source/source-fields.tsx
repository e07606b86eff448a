import type { ToolSet } from '@cadenya/sdk';
import { type Entries, type Field, type InputProps, type Pairs, objectOf } from '../../resources/fields';
import { fieldsOf } from '../adapter';
import { DocumentInput } from './document-input';

export const BASE_URL: Field = {
  path: 'baseUrl',
  label: 'Base URL of the API',
  placeholder: 'https://api.example.com/v1',
  required: true,
};

export const DOCUMENTS_BASE_URL: Field = {
  ...BASE_URL,
  hint: 'Only if the document names no server, or the wrong one. Include any path that comes before its operations.',
  required: false,
};

/** With no rows there is no map, since an empty one can mean "send none". */
const headersField = (path: string, label: string, hint: string): Field => ({
  path,
  label,
  hint,
  type: 'pairs',
  write(pairs: Pairs) {
    const headers = objectOf(label, pairs);
    return Object.keys(headers).length > 0 ? headers : undefined;
  },
});

export const HEADERS = headersField(
  'headers',
  'Headers',
  'Sent with every call. A value can hold {{ secrets.NAME }}. One typed into a header such as Authorization is sealed.',
);

export const STDIO_SERVER: Field = {
  path: 'stdioServer',
  label: 'Name of the stdio server',
  hint: 'One that the operator has declared in CADENYA_MCP_SERVERS.',
  required: true,
};

const NewDocument = ({ field, entry, onChange }: InputProps<{ file: File; name: string } | ''>) => (
  <DocumentInput
    file={entry ? entry.file : undefined}
    prompt={field.placeholder!}
    onChange={(file) => onChange(file ? { file, name: file.name } : '')}
  />
);

function documentFields(set: ToolSet): Field[] {
  const isBy = (type: string) => (entries: Entries) => entries['spec.adapter.openapi.type'] === type;
  const isUploaded = !fieldsOf(set).url;
  return [
    {
      path: 'type',
      label: 'The document comes from',
      type: 'choice',
      required: true,
      options: [
        { value: 'url', label: 'A URL, which is read again from time to time' },
        { value: 'uploadId', label: 'An uploaded file' },
      ],
    },
    { path: 'url', label: 'URL', required: true, when: isBy('url') },
    {
      path: 'uploadId',
      label: 'File',
      placeholder: isUploaded ? 'Drop a new version here to replace the document.' : 'Drop a JSON or YAML file here.',
      Input: NewDocument,
      read: () => '',
      write: (entry: { file: File } | '') => (entry ? entry.file : undefined),
      when: isBy('uploadId'),
    },
    DOCUMENTS_BASE_URL,
    HEADERS,
    {
      ...headersField('specHeaders', 'Headers for the document', 'Sent in place of those above when it is fetched.'),
      when: isBy('url'),
    },
    ...(['serverName', 'variables'].some((name) => name in fieldsOf(set))
      ? ([
          { path: 'serverName', label: "Which of the document's servers" },
          { path: 'variables', label: "The server's variables", type: 'pairs' },
        ] satisfies Field[])
      : []),
  ];
}

const mcpFields = (set: ToolSet): Field[] => [
  ...(fieldsOf(set).stdioServer ? [STDIO_SERVER] : [{ path: 'url', label: 'URL', required: true }, HEADERS]),
  {
    path: 'justInTime.enabled',
    label: 'List its tools anew for each objective',
    hint: 'For a server that gives each user other tools. The set then has no list of its own.',
    type: 'flag',
  },
];

const CONTENT_TIMEOUT: Field = {
  path: 'contentTimeout',
  label: 'Minutes to wait for your code to answer a call',
  placeholder: '1440',
  type: 'number',
  read: (duration: string) => String(Number.parseFloat(duration) / 60),
  write: (minutes: string) => (minutes ? `${Math.round(Number(minutes) * 60)}s` : undefined),
};

/** Where a set's tools come from and where its calls go. */
export function sourceFieldsOf(set: ToolSet): Field[] {
  const { type } = set.spec.adapter;
  const own = {
    openapi: documentFields,
    mcp: mcpFields,
    http: () => [BASE_URL, HEADERS],
    bare: () => [CONTENT_TIMEOUT],
  }[type](set);
  return own.map((field) => ({ ...field, path: `spec.adapter.${type}.${field.path}` }));
}
