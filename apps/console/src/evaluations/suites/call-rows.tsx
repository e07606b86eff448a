import type { CallPattern, Stub, TranscriptCall } from '@cadenya/sdk';
import { ActionIcon, Button, Checkbox, Group, Input, Menu, Paper, Stack, TextInput, Textarea } from '@mantine/core';
import { ChevronDown, Plus, X } from 'lucide-react';
import { type ReactNode, createContext, use, useId } from 'react';
import { type Field, type InputProps, exactObject } from '../../resources/fields';
import { counted, json } from '../../ui/format';
import { parseJson } from '../long-numbers';
import { briefly } from '../transcripts/item';
import { canonical } from '../transcripts/json-lines';

/** The calls of the case that is being edited, from which rows can be made. */
export const RecordedCalls = createContext<TranscriptCall[]>([]);

/** A call that is expected, forbidden or stubbed, as it is typed. */
interface Row {
  tool: string;
  arguments: string;
  times?: string;
  result?: string;
  isError?: boolean;
}

type Extra = (row: Row, change: (changes: Partial<Row>) => void, labelOf: (part: string) => string) => ReactNode;

function rowOf({ tool, arguments: values = {}, times, result, isError }: CallPattern & Partial<Stub>): Row {
  return {
    tool,
    arguments: Object.keys(values).length > 0 ? json(values) : '',
    times: times?.toString(),
    result: typeof result === 'string' ? result : json(result),
    isError,
  };
}

const MOST_OFFERED = 100;

function FromRecording({
  label,
  withWrites,
  onAdd,
}: {
  label: string;
  withWrites?: boolean;
  onAdd: (rows: Row[]) => void;
}) {
  const calls = [...new Map(use(RecordedCalls).map((call) => [canonical([call.tool, call.arguments]), call])).values()];
  const writes = calls.filter(({ isWrite, notSent }) => isWrite && !notSent);
  if (calls.length === 0) return null;
  return (
    <Menu position="bottom-start">
      <Menu.Target>
        <Button
          variant="default"
          size="xs"
          rightSection={<ChevronDown size={14} />}
          aria-label={`${label}: from the recording`}
        >
          From the recording
        </Button>
      </Menu.Target>
      <Menu.Dropdown className="recorded-calls">
        {withWrites && writes.length > 1 && (
          <Menu.Item onClick={() => onAdd(writes.map(rowOf))}>All {counted(writes.length, 'write')}</Menu.Item>
        )}
        {[...new Set([...writes, ...calls])].slice(0, MOST_OFFERED).map((call, at) => (
          <Menu.Item key={at} onClick={() => onAdd([rowOf(call)])}>
            <code>{call.tool}</code> <small>{briefly(call)}</small>
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}

const rowsInput = ({ beside, below, withWrites }: { beside?: Extra; below?: Extra; withWrites?: boolean }) =>
  function RowsInput({ field: { label, hint }, entry, onChange }: InputProps<Row[]>) {
    const [toolsId, tools] = [useId(), new Set(use(RecordedCalls).map(({ tool }) => tool))];
    function rowAt(row: Row, at: number) {
      const change = (changes: Partial<Row>) => onChange(entry.with(at, { ...row, ...changes }));
      const labelOf = (part: string) => `${label}: ${part} ${at + 1}`;
      return (
        <Paper key={at} withBorder p="xs">
          <Stack gap={6}>
            <Group gap={6} wrap="nowrap">
              <TextInput
                flex={1}
                required
                aria-label={labelOf('tool')}
                placeholder="The tool's name"
                list={toolsId}
                spellCheck={false}
                value={row.tool}
                onChange={({ target }) => change({ tool: target.value })}
              />
              {beside?.(row, change, labelOf)}
              <ActionIcon
                variant="subtle"
                color="gray"
                aria-label={labelOf('remove row')}
                onClick={() => onChange(entry.toSpliced(at, 1))}
              >
                <X size={16} />
              </ActionIcon>
            </Group>
            <Textarea
              aria-label={labelOf('arguments')}
              placeholder='With any arguments. Or with at least these: {"id": "7"}'
              autosize
              maxRows={12}
              spellCheck={false}
              value={row.arguments}
              onChange={({ target }) => change({ arguments: target.value })}
            />
            {below?.(row, change, labelOf)}
          </Stack>
        </Paper>
      );
    }
    return (
      <Stack gap={6} role="group" aria-label={label}>
        <div>
          <Input.Label labelElement="div">{label}</Input.Label>
          <Input.Description>{hint}</Input.Description>
        </div>
        {entry.map(rowAt)}
        <Group gap="xs">
          <FromRecording label={label} withWrites={withWrites} onAdd={(rows) => onChange([...entry, ...rows])} />
          <Button
            variant="default"
            size="xs"
            leftSection={<Plus size={14} />}
            aria-label={`${label}: add a row`}
            onClick={() => onChange([...entry, { tool: '', arguments: '' }])}
          >
            Add
          </Button>
        </Group>
        <datalist id={toolsId}>
          {[...tools].map((tool) => (
            <option key={tool}>{tool}</option>
          ))}
        </datalist>
      </Stack>
    );
  };

function rowsField(field: Field, restOf: (row: Row) => object = () => ({})): Field {
  const valueOf = (row: Row, at: number) => ({
    tool: row.tool.trim(),
    ...(row.arguments.trim() && { arguments: exactObject(`${field.label}, row ${at + 1}`, row.arguments, parseJson) }),
    ...restOf(row),
  });
  return {
    ...field,
    initial: [],
    read: (stored: Stub[]) => stored.map(rowOf),
    write: (rows: Row[]) => (rows.length > 0 ? rows.map(valueOf) : undefined),
  };
}

export const EXPECTED_CALLS = rowsField(
  {
    path: 'spec.checks.calls',
    label: 'Calls it must make',
    hint: 'Keep only the arguments that matter. With no count, once or more will do.',
    Input: rowsInput({
      withWrites: true,
      beside: (row, change, labelOf) => (
        <TextInput
          type="number"
          min={0}
          w={88}
          aria-label={labelOf('times')}
          placeholder="Times"
          value={row.times ?? ''}
          onChange={({ target }) => change({ times: target.value })}
        />
      ),
    }),
  },
  ({ times }) => (times ? { times: Number(times) } : {}),
);

export const FORBIDDEN_CALLS = rowsField({
  path: 'spec.checks.forbiddenCalls',
  label: 'Calls it must not make',
  hint: 'With no arguments, any call of the tool fails the case.',
  Input: rowsInput({}),
});

export const STUBS = rowsField(
  {
    path: 'spec.stubs',
    label: 'Stubs',
    hint: 'A call that matches no recorded one gets the first stub that fits. With none, its result is made up.',
    Input: rowsInput({
      below: (row, change, labelOf) => (
        <>
          <Textarea
            aria-label={labelOf('result')}
            placeholder="What the tool answers: text or JSON"
            autosize
            minRows={2}
            maxRows={12}
            spellCheck={false}
            value={row.result ?? ''}
            onChange={({ target }) => change({ result: target.value })}
          />
          <Checkbox
            label="It is an error"
            checked={row.isError ?? false}
            onChange={({ target }) => change({ isError: target.checked })}
          />
        </>
      ),
    }),
  },
  ({ result = '', isError }) => ({ result, ...(isError && { isError }) }),
);
