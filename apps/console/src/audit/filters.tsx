import type { Cadenya } from '@cadenya/sdk';
import { Button, Group, NativeSelect, TextInput } from '@mantine/core';
import { useDebouncedCallback } from '@mantine/hooks';
import { Search, X } from 'lucide-react';
import { useRef } from 'react';
import { useLoad, usePlace } from '../data';
import { type Option, named, optionsOf } from '../resources/fields';
import { useFilters } from '../ui/filters';
import { TOPICS } from './sentences';

const NAMES = ['query', 'workspace', 'actor', 'action', 'target', 'from', 'to'] as const;

export const useAuditFilters = () => useFilters(NAMES);
type Filters = ReturnType<typeof useAuditFilters>[0];

/** The start of a day, or of one after it, in the reader's own time. */
function startOf(day: string | undefined, later = 0): string | undefined {
  const start = new Date(`${day}T00:00`);
  start.setDate(start.getDate() + later);
  return Number.isNaN(start.getTime()) ? undefined : start.toISOString();
}

export const queryOf = ({ workspace, action = '', from, to, ...same }: Filters) => ({
  ...same,
  workspaceId: workspace,
  action: TOPICS[action as keyof typeof TOPICS] ?? (action || undefined),
  since: startOf(from),
  until: startOf(to, 1),
});

async function actors(api: Cadenya) {
  const [people, keys] = await Promise.all([
    api.workspaceAdmin.listProfiles({ limit: 100 }),
    api.apiKeys.list({ limit: 100 }),
  ]);
  return [...named(people.items), ...named(keys.items).map((key) => ({ ...key, label: `${key.label} (API key)` }))];
}

export function AuditFilters({ targetName }: { targetName?: string }) {
  const { account } = usePlace();
  const [filters, filter] = useAuditFilters();
  // The inputs keep their own text: a date that is half typed has no value to put in the address.
  const form = useRef<HTMLFormElement>(null);
  const searchSoon = useDebouncedCallback((query: string) => filter({ query: query.trim() }), 250);
  const { data: known = [] } = useLoad(['audit actors'], actors);

  function select(name: keyof Filters, label: string, all: string, options: Option[]) {
    const value = filters[name] ?? '';
    // Someone who has left is in no list, but still in the trail.
    const unlisted = value && !options.some((one) => one.value === value) ? [value] : [];
    return (
      <NativeSelect
        label={label}
        flex="1 1 140px"
        data={[{ value: '', label: all }, ...unlisted, ...options]}
        value={value}
        onChange={({ target }) => filter({ [name]: target.value })}
      />
    );
  }
  const day = (name: 'from' | 'to', label: string) => (
    <TextInput
      type="date"
      label={label}
      flex="1 1 140px"
      max="9999-12-31"
      defaultValue={filters[name]}
      onChange={({ target }) => filter({ [name]: target.value })}
    />
  );
  function clear() {
    searchSoon.cancel();
    for (const input of form.current!.querySelectorAll('input')) input.value = '';
    filter(Object.fromEntries(NAMES.map((name) => [name, ''])));
  }

  return (
    <form ref={form} aria-label="Filters" onSubmit={(event) => event.preventDefault()}>
      <Group gap="xs" align="flex-end">
        <TextInput
          type="search"
          label="Acted on"
          placeholder="Any name"
          leftSection={<Search size={15} />}
          flex="1 1 140px"
          defaultValue={filters.query}
          onChange={({ target }) => searchSoon(target.value)}
        />
        {select('actor', 'Who', 'Anyone', known)}
        {select(
          'action',
          'What',
          'Anything',
          Object.keys(TOPICS).map((label) => ({ value: label, label })),
        )}
        {select('workspace', 'Where', 'Whole account', optionsOf(account.workspaces))}
        {day('from', 'From')}
        {day('to', 'To')}
      </Group>
      {Object.values(filters).some(Boolean) && (
        <Group gap="xs" mt="xs">
          {filters.target && (
            <Button
              size="compact-sm"
              variant="light"
              rightSection={<X size={14} />}
              onClick={() => filter({ target: '' })}
            >
              Only {targetName || 'one target'}
            </Button>
          )}
          <Button size="compact-sm" variant="subtle" onClick={clear}>
            Clear filters
          </Button>
        </Group>
      )}
    </form>
  );
}
