import type { ToolScript } from '@cadenya/sdk';
import { Checkbox, Group, NativeSelect } from '@mantine/core';
import { useLoad } from '../../data';
import { type InputProps, type Option, named } from '../../resources/fields';
import { AddRow, RemoveRow, Rows } from './rows';

type Called = NonNullable<ToolScript['tools']>[number];

/** What is stored stays among the choices, though it may be gone or still loading. */
const including = (value: string, prompt: string, options: Option[]) =>
  options.some((option) => option.value === value) ? options : [{ value, label: value || prompt }, ...options];

function Row({ called, place, onChange }: { called: Called; place: number; onChange: (called?: Called) => void }) {
  const { toolSetId, name, skipApproval = false } = called;
  const sets = useLoad(['tool set names'], async (api) => named(await api.toolSets.list({ limit: 100 }).all()));
  const tools = useLoad(['tool names', toolSetId], (api) => api.insights.previewToolSet(toolSetId, {}), {
    enabled: toolSetId !== '',
  });
  const names = tools.data?.tools.flatMap((tool) => (tool.offered ? { value: tool.name, label: tool.name } : [])) ?? [];
  const label = `Tool ${place}`;
  return (
    <Group gap={6}>
      <NativeSelect
        flex="1 1 120px"
        aria-label={`${label}: tool set`}
        required
        data={including(toolSetId, 'Tool set…', sets.data ?? [])}
        value={toolSetId}
        onChange={({ target }) => onChange({ toolSetId: target.value, name: '' })}
      />
      <NativeSelect
        flex="1 1 120px"
        aria-label={`${label}: name`}
        required
        data={including(name, 'Tool…', names)}
        value={name}
        onChange={({ target }) => onChange({ ...called, name: target.value })}
      />
      <Checkbox
        size="xs"
        label="Without approval"
        aria-label={`${label}: without approval`}
        checked={skipApproval}
        onChange={({ target }) => onChange({ ...called, skipApproval: target.checked })}
      />
      <RemoveRow label={label} onClick={() => onChange(undefined)} />
    </Group>
  );
}

export function ScriptToolsInput({ field, entry, onChange }: InputProps<Called[]>) {
  return (
    <Rows field={field}>
      {entry.map((called, index) => (
        <Row
          key={index}
          called={called}
          place={index + 1}
          onChange={(next) => onChange(entry.toSpliced(index, 1, ...(next ? [next] : [])))}
        />
      ))}
      <Group>
        <AddRow onClick={() => onChange([...entry, { toolSetId: '', name: '' }])}>Add a tool</AddRow>
      </Group>
    </Rows>
  );
}
