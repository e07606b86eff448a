import { Button, Checkbox, Group, Input, NativeSelect, TextInput, Textarea } from '@mantine/core';
import { useState } from 'react';
import type { Field, InputProps } from '../../resources/fields';
import { json } from '../../ui/format';
import { type Parameter, type Parameters, rowsOf, schemaOf } from './parameters';
import { AddRow, RemoveRow, Rows } from './rows';

const TYPES = Object.entries({
  string: 'Text',
  integer: 'Whole number',
  number: 'Number',
  boolean: 'Yes or no',
  array: 'List',
  object: 'Object',
}).map(([value, label]) => ({ value, label }));

function Row({ row, place, onChange }: { row: Parameter; place: number; onChange: (row?: Parameter) => void }) {
  const { name, isRequired, schema } = row;
  const type = TYPES.find(({ value }) => value === schema.type)?.value ?? '';
  const label = `Argument ${place}`;
  return (
    <Group gap={6}>
      <TextInput
        flex="1 1 110px"
        aria-label={`${label}: name`}
        placeholder="Name"
        required
        value={name}
        onChange={({ target }) => onChange({ ...row, name: target.value.trim() })}
      />
      <NativeSelect
        aria-label={`${label}: type`}
        data={type ? TYPES : [{ value: '', label: 'As in the JSON' }, ...TYPES]}
        value={type}
        onChange={({ target }) => onChange({ ...row, schema: { ...schema, type: target.value } })}
      />
      <TextInput
        flex="2 1 130px"
        aria-label={`${label}: description`}
        placeholder="What it means"
        value={schema.description ?? ''}
        onChange={({ target }) => onChange({ ...row, schema: { ...schema, description: target.value || undefined } })}
      />
      <Checkbox
        size="xs"
        label="Required"
        aria-label={`${label}: required`}
        checked={isRequired}
        onChange={({ target }) => onChange({ ...row, isRequired: target.checked })}
      />
      <RemoveRow label={label} onClick={() => onChange(undefined)} />
    </Group>
  );
}

function ParametersInput({ field, entry, onChange }: InputProps<Parameters>) {
  const [error, setError] = useState<string>();
  const isText = typeof entry === 'string';
  const setRows = (rows: Parameter[]) => !isText && onChange({ ...entry, rows });

  function toggle() {
    try {
      onChange(isText ? rowsOf(schemaOf(entry)) : json(schemaOf(entry)));
      setError(undefined);
    } catch (problem) {
      setError((problem as Error).message);
    }
  }

  return (
    <Rows field={field}>
      {isText ? (
        <Textarea
          aria-label="JSON Schema"
          autosize
          minRows={4}
          maxRows={16}
          spellCheck={false}
          value={entry}
          onChange={({ target }) => onChange(target.value)}
        />
      ) : (
        entry.rows.map((row, index) => (
          <Row
            key={index}
            row={row}
            place={index + 1}
            onChange={(next) => setRows(entry.rows.toSpliced(index, 1, ...(next ? [next] : [])))}
          />
        ))
      )}
      {error && <Input.Error>{error}</Input.Error>}
      <Group gap={6}>
        {!isText && (
          <AddRow onClick={() => setRows([...entry.rows, { name: '', isRequired: true, schema: { type: 'string' } }])}>
            Add an argument
          </AddRow>
        )}
        <Button variant="subtle" size="xs" onClick={toggle}>
          {isText ? 'Edit as a list' : 'Edit as JSON Schema'}
        </Button>
      </Group>
    </Rows>
  );
}

export const PARAMETERS: Field = {
  path: 'spec.parameters',
  label: 'Arguments',
  hint: 'What the model fills in.',
  Input: ParametersInput,
  initial: rowsOf({ type: 'object' }),
  read: rowsOf,
  write: schemaOf,
};
