import {
  ActionIcon,
  Button,
  Checkbox,
  Group,
  Input,
  NativeSelect,
  SimpleGrid,
  Stack,
  Text,
  TextInput,
  Textarea,
} from '@mantine/core';
import { Plus, X } from 'lucide-react';
import { useId } from 'react';
import { useLoad } from '../data';
import { explain } from '../ui/explain';
import type { Entry, InputProps, Pairs } from './fields';

/** Rows of a name and a value. A field whose `type` is `secret` hides the values. */
export function PairsInput({ field: { label, hint, placeholder, type }, entry, onChange }: InputProps<Pairs>) {
  const input = (row: number, part: 0 | 1) => (
    <TextInput
      flex={1 + part}
      type={part && type === 'secret' ? 'password' : 'text'}
      aria-label={`${label}: ${part ? 'value' : 'name'} ${row + 1}`}
      placeholder={part ? 'Value' : (placeholder ?? 'Name')}
      autoComplete={part && type === 'secret' ? 'new-password' : 'off'}
      spellCheck={false}
      value={entry[row]![part]}
      onChange={({ target }) => onChange(entry.with(row, entry[row]!.with(part, target.value) as Pairs[number]))}
    />
  );
  return (
    <Stack gap={6} role="group" aria-label={label} align="flex-start">
      <div>
        <Input.Label labelElement="div">{label}</Input.Label>
        {hint && <Input.Description>{hint}</Input.Description>}
      </div>
      {entry.map((_, row) => (
        <Group key={row} gap={6} wrap="nowrap" w="100%">
          {input(row, 0)}
          {input(row, 1)}
          <ActionIcon
            variant="subtle"
            color="gray"
            aria-label={`${label}: remove row ${row + 1}`}
            onClick={() => onChange(entry.toSpliced(row, 1))}
          >
            <X size={16} />
          </ActionIcon>
        </Group>
      ))}
      <Button
        variant="default"
        size="xs"
        leftSection={<Plus size={14} />}
        aria-label={`${label}: add a row`}
        onClick={() => onChange([...entry, ['', '']])}
      >
        Add a row
      </Button>
    </Stack>
  );
}

interface Props extends InputProps {
  stored: Entry;
  isRefused: boolean;
}

export function FieldInput({ field, entry, stored, isRefused, onChange }: Props) {
  const { type = 'text', label, hint, placeholder, required, options = [] } = field;
  const isLoaded = typeof options === 'function';
  const loaded = useLoad(['options', field.path, label, useId()], async (api) => (isLoaded ? options(api) : []), {
    enabled: isLoaded,
  });
  const choices = (isLoaded ? (loaded.data ?? []) : options)
    .filter(({ value, isRetired }) => !isRetired || [stored].flat().includes(value))
    .map((choice) => ({ value: choice.value, label: choice.label }));
  const about = { label, description: hint, error: loaded.error ? explain(loaded.error) : isRefused };
  const text = {
    ...about,
    placeholder,
    required,
    withAsterisk: false,
    value: entry as string,
    onChange: ({ target }: { target: { value: string } }) => onChange(target.value),
  };

  if (field.Input) return <field.Input field={field} entry={entry} onChange={onChange} />;
  switch (type) {
    case 'pairs':
      return <PairsInput field={field} entry={entry as Pairs} onChange={onChange} />;
    case 'flag':
      return <Checkbox {...about} checked={entry === true} onChange={({ target }) => onChange(target.checked)} />;
    case 'choices': {
      // What is stored but not on offer, such as a single tool, can still be seen and taken away.
      const unlisted = (loaded.isLoading ? [] : (stored as string[]))
        .filter((value) => !choices.some((choice) => choice.value === value))
        .map((value) => ({ value, label: value.split(':').at(-1) }));
      return (
        <Checkbox.Group {...about} value={entry as string[]} onChange={onChange}>
          <SimpleGrid cols={{ base: 1, xs: 2 }} spacing={6} verticalSpacing={6} mt={6}>
            {[...choices, ...unlisted].map((choice) => (
              <Checkbox key={choice.value} {...choice} />
            ))}
            {loaded.isSuccess && choices.length + unlisted.length === 0 && <Text size="sm">There are none yet.</Text>}
          </SimpleGrid>
        </Checkbox.Group>
      );
    }
    case 'choice': {
      const prompt = loaded.isLoading ? 'Loading…' : choices.length > 0 ? 'Choose…' : 'There are none yet';
      const blank = required && entry ? [] : [{ value: '', label: placeholder ?? (required ? prompt : 'Default') }];
      const isUnlisted = entry && !choices.some(({ value }) => value === entry);
      return <NativeSelect {...text} data={[...blank, ...(isUnlisted ? [entry as string] : []), ...choices]} />;
    }
    case 'long':
    case 'lines':
    case 'json':
      return (
        <Textarea {...text} autosize minRows={type === 'long' ? 4 : 2} maxRows={16} spellCheck={type === 'long'} />
      );
    case 'secret':
      return <TextInput {...text} type="password" autoComplete="new-password" />;
    default:
      return <TextInput {...text} type={type} step="any" autoComplete="off" />;
  }
}
