import { TextInput } from '@mantine/core';
import { useId } from 'react';
import { FieldForm } from '../../resources/field-form';
import { type Field, type InputProps, type Option, entryOf, valueAt } from '../../resources/fields';
import { verbatim } from '../verbatim';
import type { Rule } from './rules';

export const RULE_TITLES: Record<Rule['action'], string> = {
  pin: 'Pin a parameter',
  remove: 'Hide a parameter',
  set: 'Fix a value',
  free: 'Exempt from pins',
  transform: 'Reshape results',
};

/** Text, with the field's `options` as suggestions. */
function Suggesting({ field: { label, hint, options }, entry, onChange }: InputProps<string>) {
  const list = useId();
  return (
    <>
      <TextInput
        label={label}
        description={hint}
        list={list}
        required
        withAsterisk={false}
        autoComplete="off"
        data-autofocus
        value={entry}
        onChange={({ target }) => onChange(target.value.trim())}
      />
      <datalist id={list}>
        {(options as Option[]).map(({ value }) => (
          <option key={value} value={value} />
        ))}
      </datalist>
    </>
  );
}

const PATH_HINTS = {
  pin: 'The model never sees it, and every call carries the value that your backend pinned.',
  remove: 'The model never sees it, and it is not sent.',
  set: 'The model never sees it, and every call carries the value below.',
  free: "It stays the model's to fill, though it has the name of a pinned parameter.",
};

const OWN_FIELDS: Partial<Record<Rule['action'], Field[]>> = {
  pin: [
    {
      path: 'pinnedParameter',
      label: 'Name of the pin',
      hint: 'As your backend names it among the pinned parameters of an objective or a widget session.',
      placeholder: 'The same as the parameter',
    },
    {
      path: 'isOptional',
      label: 'Leave it to the model when the pin is not given',
      hint: 'Otherwise the call fails, which is right for whatever keeps your customers apart.',
      type: 'flag',
    },
  ],
  set: [{ path: 'value', label: 'Value', hint: 'It can hold {{ pinnedParameters.NAME }} and {{ objective.id }}.' }],
  transform: [
    verbatim({
      path: 'template',
      label: 'What the model gets',
      hint: 'A Liquid template, which sees result, parameters and tool.',
      placeholder: '{{ result.json.items | json }}',
      required: true,
    }),
  ],
};

function fieldsOf({ action, scope }: Rule, parameters: string[]): Field[] {
  const scopes = {
    having: action !== 'transform' && 'Every tool that has this parameter',
    named: 'Some tools, by name',
    all: (action === 'transform' || scope === 'all') && 'Every tool',
    kept: scope === 'kept' && 'Those that its JSON selects',
  };
  const path = action !== 'transform' && {
    path: 'path',
    label: 'Parameter',
    hint: `${PATH_HINTS[action]} Join nested names with dots.`,
    Input: Suggesting,
    options: parameters.map((value) => ({ value, label: value })),
  };
  return [
    ...(path ? [path] : []),
    ...(OWN_FIELDS[action] ?? []),
    {
      path: 'scope',
      label: 'Applies to',
      type: 'choice',
      required: true,
      options: Object.entries(scopes).flatMap(([value, label]) => (label ? { value, label } : [])),
    },
    {
      path: 'names',
      label: 'Tools',
      hint: 'One name on each line.',
      type: 'lines',
      required: true,
      when: (entries) => entries.scope === 'named',
    },
  ];
}

interface Props {
  rule: Rule;
  parameters: string[];
  onDone: (rule: Rule) => void;
}

/** It changes the draft of a policy, and saves nothing. */
export function RuleForm({ rule, parameters, onDone }: Props) {
  const fields = fieldsOf(rule, parameters).map((field) =>
    valueAt(rule, field.path) === undefined ? field : { ...field, initial: entryOf(field, rule) },
  );
  return (
    <FieldForm
      fields={fields}
      submit="Apply"
      save={async (_, given: Rule) => onDone({ ...given, action: rule.action })}
    />
  );
}
