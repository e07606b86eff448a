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

const APPROVAL = 'spec.requiresApproval';
const METHOD = 'spec.config.http.requestMethod';
const BODY = 'spec.config.http.requestBodyTemplate';

/** A stored body stays on show under any method, so that it can be taken out. */
const hasBodyIn = (tool?: Tool) => (entries: Entries) =>
  (entries[METHOD] !== 'GET' && entries[METHOD] !== 'DELETE') || Boolean(valueAt(tool, BODY));

const httpFields = (tool?: Tool): Field[] => [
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
    path: BODY,
    label: 'Body',
    hint: 'Leave it empty to send the other arguments as a JSON object.',
    placeholder: '{"reason": "{{ reason }}"}',
    when: hasBodyIn(tool),
  }),
  {
    path: 'spec.config.http.requestBodyContentType',
    label: 'Content type',
    placeholder: 'application/json',
    when: hasBodyIn(tool),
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
  // A read that asks nobody must not become a write that asks nobody, unless that is chosen.
  const isFreeRead = valueAt(tool, METHOD) === 'GET' && !tool?.spec.requiresApproval;
  const mustChoose = (entries: Entries) => isHttp && (!tool || (isFreeRead && entries[METHOD] !== 'GET'));
  return [
    { ...NAME, placeholder: 'get_order' },
    DESCRIPTION,
    PARAMETERS,
    ...(isHttp ? httpFields(tool) : bareFields(tool)),
    { ...ASKING, hint: 'Any method but GET is a write. Calls wait in Approvals.', when: mustChoose },
    { path: APPROVAL, label: 'Ask a person before each call', type: 'flag', when: (entries) => !mustChoose(entries) },
  ];
}

type Draft = Pick<Tool, 'metadata' | 'spec'> & { asking?: Asking };

function specOf({ spec, asking }: Draft): Tool['spec'] {
  const isWrite = valueAt({ spec }, METHOD) !== 'GET';
  return asking ? { ...spec, requiresApproval: asking === 'always' || (asking === 'writes' && isWrite) } : spec;
}

function create(api: Cadenya, { metadata: { id }, spec: { adapter } }: ToolSet, draft: Draft) {
  const config = { type: adapter.type, [adapter.type]: {}, ...(draft.spec.config as object) } as Tool['spec']['config'];
  return api.toolSets.tools.create(id, { metadata: draft.metadata, spec: { ...specOf(draft), config } });
}

const update = (api: Cadenya, set: ToolSet, tool: Tool, patch: Draft & { updateMask: string }) =>
  api.toolSets.tools.update(set.metadata.id, tool.metadata.id, {
    metadata: patch.metadata,
    spec: specOf(patch),
    updateMask: patch.updateMask.replace(ASKING.path, APPROVAL),
  });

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
    reload={(api) => api.toolSets.tools.retrieve(set.metadata.id, tool!.metadata.id)}
    submit={tool ? 'Save' : 'Create'}
    save={(api, body) => (tool ? update(api, set, tool, body) : create(api, set, body))}
    onDone={onDone}
  />
);
