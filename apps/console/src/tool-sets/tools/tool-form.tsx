import type { Cadenya, Tool, ToolSet } from '@cadenya/sdk';
import { FieldForm } from '../../resources/field-form';
import { type Entries, type Field, NAME, valueAt } from '../../resources/fields';
import { hasSource } from '../adapter';
import { ASKING, type Asking } from '../approvals';
import { verbatim } from '../verbatim';
import { PARAMETERS } from './parameters-input';
import { ScriptToolsInput } from './script-tools-input';

const DESCRIPTION: Field = {
  path: 'spec.description',
  label: 'Description',
  hint: 'The model reads it to decide when to call the tool.',
  type: 'long',
};

const METHOD = 'spec.config.http.requestMethod';
const hasBody = (entries: Entries) => entries[METHOD] !== 'GET';

const HTTP_FIELDS: Field[] = [
  {
    path: METHOD,
    label: 'Method',
    type: 'choice',
    required: true,
    initial: 'GET',
    options: ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'].map((value) => ({ value, label: value })),
  },
  {
    path: 'spec.config.http.path',
    label: 'Path',
    hint: 'After the base URL. Here and below, {{ name }} stands for an argument.',
    placeholder: '/orders/{{ orderId }}',
  },
  { path: 'spec.config.http.query', label: 'Query', placeholder: 'status={{ status }}&limit=20' },
  { path: 'spec.config.http.headers', label: 'Headers', hint: "Beside the tool set's own.", type: 'pairs' },
  verbatim({
    path: 'spec.config.http.requestBodyTemplate',
    label: 'Body',
    hint: 'Leave it empty to send the other arguments as a JSON object.',
    placeholder: '{"reason": "{{ reason }}"}',
    when: hasBody,
  }),
  {
    path: 'spec.config.http.requestBodyContentType',
    label: 'Content type',
    placeholder: 'application/json',
    when: hasBody,
  },
];

const SCRIPT = `export default async function (args, tools) {
  return { received: args };
}`;

function bareFields(tool?: Tool): Field[] {
  const isBy = (answer: string) => (entries: Entries) =>
    tool ? valueAt(tool, `spec.config.bare.${answer}`) !== undefined : entries.answer === answer;
  return [
    {
      path: 'answer',
      label: 'A call is answered by',
      type: 'choice',
      required: true,
      only: 'create',
      initial: 'script',
      options: [
        { value: 'script', label: 'A TypeScript script' },
        { value: 'application', label: 'Your application, through the API' },
        { value: 'alwaysSetResult', label: 'The same text each time' },
      ],
    },
    verbatim({
      path: 'spec.config.bare.alwaysSetResult',
      label: 'Result',
      required: true,
      when: isBy('alwaysSetResult'),
    }),
    verbatim({
      path: 'spec.config.bare.script.code',
      label: 'Script',
      hint: 'What it returns is the result. It has no network and no secrets, only the tools below.',
      required: true,
      initial: SCRIPT,
      when: isBy('script'),
    }),
    {
      path: 'spec.config.bare.script.tools',
      label: 'Tools that it may call',
      hint: 'As await tools.name({ … }).',
      Input: ScriptToolsInput,
      initial: [],
      when: isBy('script'),
    },
  ];
}

function fieldsOf(set: ToolSet, tool?: Tool): Field[] {
  if (hasSource(set)) return [{ ...NAME, hint: 'Edits outlast a sync.' }, DESCRIPTION];
  const isHttp = set.spec.adapter.type === 'http';
  const approval: Field = { path: 'spec.requiresApproval', label: 'Ask a person before each call', type: 'flag' };
  return [
    { ...NAME, placeholder: 'get_order' },
    DESCRIPTION,
    PARAMETERS,
    ...(isHttp ? HTTP_FIELDS : bareFields(tool)),
    isHttp && !tool ? { ...ASKING, hint: 'Any method but GET is a write. Calls wait in Approvals.' } : approval,
  ];
}

type Draft = Pick<Tool, 'metadata' | 'spec'> & { asking?: Asking };

function create(api: Cadenya, { metadata: { id }, spec: { adapter } }: ToolSet, { metadata, spec, asking }: Draft) {
  const config = { type: adapter.type, [adapter.type]: {}, ...(spec.config as object) } as Tool['spec']['config'];
  const isWrite = valueAt({ spec }, METHOD) !== 'GET';
  const requiresApproval = asking ? asking === 'always' || (asking === 'writes' && isWrite) : spec.requiresApproval;
  return api.toolSets.tools.create(id, { metadata, spec: { ...spec, config, requiresApproval } });
}

interface Props {
  set: ToolSet;
  /** Without it, the form makes a new tool. */
  tool?: Tool;
  onDone?: (tool?: Tool) => void;
}

export const ToolForm = ({ set, tool, onDone }: Props) => (
  <FieldForm
    fields={fieldsOf(set, tool)}
    item={tool}
    submit={tool ? 'Save' : 'Create'}
    save={(api, body) =>
      tool ? api.toolSets.tools.update(set.metadata.id, tool.metadata.id, body) : create(api, set, body)
    }
    onDone={onDone}
  />
);
