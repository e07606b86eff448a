import { Button, Checkbox, Chip, Group, NativeSelect } from '@mantine/core';
import { useDidUpdate } from '@mantine/hooks';
import { ListFilter, Search } from 'lucide-react';
import { useState } from 'react';
import { TypedFilter } from '../ui/typed-filter';
import { FILTER_NAMES, type Filters, PERIODS } from './filters';
import { type FilterProps, MoreFilters } from './more-filters';
import { OUTCOMES } from './outcome';

const IN_THE_BAR = new Set(['q', 'deep', 'outcome', 'attention', 'period']);
const NONE: Filters = Object.fromEntries(FILTER_NAMES.map((name) => [name, '']));

const OUTCOME_CHOICES = [
  { value: '', label: 'Any outcome' },
  ...Object.entries(OUTCOMES).map(([value, { label }]) => ({ value, label })),
];

export function FilterBar({ filters, fixed, onChange }: FilterProps) {
  const active = FILTER_NAMES.filter((name) => filters[name]);
  const hidden = active.filter((name) => !IN_THE_BAR.has(name));
  const [isOpen, setOpen] = useState(hidden.length > 0);
  // A link in the list can set one.
  useDidUpdate(() => setOpen((was) => was || hidden.length > 0), [hidden.length]);
  const isRange = Boolean(filters.from ?? filters.to);
  return (
    <>
      <Group gap="xs">
        <TypedFilter
          aria-label="Search objectives"
          placeholder="Search"
          leftSection={<Search size={15} />}
          flex="1 1 180px"
          value={filters.q}
          onChange={(q) => onChange({ q })}
        />
        <NativeSelect
          aria-label="Outcome"
          data={OUTCOME_CHOICES}
          value={filters.outcome ?? ''}
          onChange={({ target }) => onChange({ outcome: target.value })}
        />
        <NativeSelect
          aria-label="Period"
          data={[
            { value: '', label: 'Any time' },
            ...PERIODS.map(({ value, label }) => ({ value, label })),
            ...(isRange ? [{ value: 'range', label: 'A range' }] : []),
          ]}
          value={isRange ? 'range' : (filters.period ?? '')}
          onChange={({ target }) => onChange({ period: target.value, from: '', to: '', by: '' })}
        />
        <Chip
          size="md"
          radius="md"
          variant="outline"
          className="toggle"
          checked={Boolean(filters.attention)}
          onChange={(isOn) => onChange({ attention: isOn ? 'yes' : '' })}
        >
          Needs attention
        </Chip>
        <Button
          variant={hidden.length > 0 ? 'light' : 'default'}
          leftSection={<ListFilter size={15} />}
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
        >
          More filters
        </Button>
        {active.length > 0 && (
          <Button variant="subtle" onClick={() => onChange(NONE)}>
            Clear
          </Button>
        )}
      </Group>
      {filters.q && (
        <Checkbox
          label="Search every message and tool call"
          description={
            filters.deep
              ? 'This reads conversations from the newest back. “Show more” goes further.'
              : 'Only first messages and ids have been searched.'
          }
          checked={Boolean(filters.deep)}
          onChange={({ target }) => onChange({ deep: target.checked ? 'yes' : '' })}
        />
      )}
      {isOpen && <MoreFilters filters={filters} fixed={fixed} onChange={onChange} />}
    </>
  );
}
