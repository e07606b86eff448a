import type { AttributeFilter, Filter } from '@cadenya/sdk';
import { Button, CloseButton, Fieldset, Group, NativeSelect, Stack, TextInput } from '@mantine/core';
import { constants } from '../../resources/fields';
import { json } from '../../ui/format';

type Matcher = NonNullable<AttributeFilter['matcher']>;

const ATTRIBUTES = constants(
  ...['NAME', 'METHOD', 'TAG', 'TITLE', 'DESCRIPTION', 'SCOPE', 'LLM_TOOL_NAME'].map((name) => `ATTRIBUTE_${name}`),
);
const MATCHERS = Object.entries({
  contains: 'contains',
  exact: 'is',
  startsWith: 'starts with',
  endsWith: 'ends with',
  regex: 'matches regex',
}).map(([value, label]) => ({ value, label }));
const OPERATORS = [
  { value: 'OPERATOR_AND', label: 'All must hold' },
  { value: 'OPERATOR_OR', label: 'Any may hold' },
];

const matcherOf = (type: string, text: string, caseSensitive?: boolean) =>
  ({ type, [type]: text, caseSensitive }) as Matcher;

const textOf = ({ matcher }: AttributeFilter) => (matcher ? (matcher[matcher.type as keyof Matcher] as string) : '');

/** A new condition with no text yet would match every tool, so it is left out. Undefined if none remains. */
export function finished(filter?: Filter, stored?: Filter): Filter | undefined {
  const kept = new Set(stored?.filters?.map(json));
  const filters = filter?.filters?.filter((condition) => textOf(condition) || kept.has(json(condition))) ?? [];
  return filters.length > 0 ? { ...filter, filters } : undefined;
}

interface Props {
  label: string;
  filter?: Filter;
  onChange: (filter: Filter) => void;
}

export function FilterEditor({ label, filter, onChange }: Props) {
  const conditions = filter?.filters ?? [];
  const set = (filters: AttributeFilter[]) => onChange({ ...filter, filters });

  function row(condition: AttributeFilter, index: number) {
    const { type = 'contains', caseSensitive } = condition.matcher ?? {};
    const change = (part: Partial<AttributeFilter>) => set(conditions.with(index, { ...condition, ...part }));
    return (
      <Group key={index} gap={6}>
        <NativeSelect
          size="xs"
          aria-label="Attribute"
          data={ATTRIBUTES}
          value={condition.attribute}
          onChange={({ target }) => change({ attribute: target.value as AttributeFilter['attribute'] })}
        />
        <NativeSelect
          size="xs"
          aria-label="Comparison"
          data={MATCHERS}
          value={type}
          onChange={({ target }) => change({ matcher: matcherOf(target.value, textOf(condition), caseSensitive) })}
        />
        <TextInput
          size="xs"
          aria-label="Text"
          flex="1 1 100px"
          value={textOf(condition)}
          onChange={({ target }) => change({ matcher: matcherOf(type, target.value, caseSensitive) })}
        />
        <CloseButton aria-label="Remove the condition" onClick={() => set(conditions.toSpliced(index, 1))} />
      </Group>
    );
  }

  return (
    <Fieldset legend={label} p="sm">
      <Stack gap={6}>
        {conditions.map(row)}
        <Group gap={6}>
          <Button
            size="xs"
            variant="default"
            onClick={() => set([...conditions, { attribute: 'ATTRIBUTE_NAME', matcher: matcherOf('contains', '') }])}
          >
            Add a condition
          </Button>
          {conditions.length > 1 && (
            <NativeSelect
              size="xs"
              aria-label="How conditions combine"
              data={OPERATORS}
              value={filter?.operator === 'OPERATOR_OR' ? 'OPERATOR_OR' : 'OPERATOR_AND'}
              onChange={({ target }) => onChange({ ...filter, operator: target.value as Filter['operator'] })}
            />
          )}
        </Group>
      </Stack>
    </Fieldset>
  );
}
