import type { Cadenya } from '@cadenya/sdk';
import { Checkbox, Group, NativeSelect, Paper, SimpleGrid } from '@mantine/core';
import { useId } from 'react';
import { useCan, useLoad } from '../data';
import { named } from '../resources/fields';
import { TypedFilter } from '../ui/typed-filter';
import { type Filters, RATINGS } from './filters';

export interface FilterProps {
  filters: Filters;
  /** What the page around the list has chosen. */
  fixed: Filters;
  onChange: (changes: Filters) => void;
}

interface ChoiceProps {
  label: string;
  /** Tells the choices of one agent from another's. */
  scope?: string;
  value?: string;
  /** Absent until an agent is chosen. */
  load?: (api: Cadenya) => Promise<{ metadata: { id: string; name: string } }[]>;
  onChange: (value: string) => void;
}

function Choice({ label, scope, value = '', load, onChange }: ChoiceProps) {
  const { data = [] } = useLoad(['choices', label, scope], (api) => load!(api), { enabled: Boolean(load) });
  const choices = named(data);
  const unlisted = value && !choices.some((choice) => choice.value === value) ? [value] : [];
  return (
    <NativeSelect
      label={label}
      data={[{ value: '', label: load || value ? 'Any' : 'Choose an agent first' }, ...unlisted, ...choices]}
      value={value}
      onChange={({ target }) => onChange(target.value)}
    />
  );
}

/** As a `datetime-local` input takes it. */
function localTime(instant = ''): string {
  const time = new Date(instant);
  return Number.isNaN(+time) ? '' : new Date(+time - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

/** Those of the latest objective, which even an approver may list. */
async function toolNamesOf({ objectives }: Cadenya, agentId?: string) {
  const [latest] = (await objectives.list({ agentId, limit: 1 })).items;
  const tools = latest ? (await objectives.listTools(latest.metadata.id, { limit: 100 })).items : [];
  return [...new Set(tools.flatMap(({ snapshot }) => snapshot.spec.llmToolName ?? []))].toSorted();
}

/** Those that only a link sets. */
const LINKED = { tenantId: 'One tenant', subjectId: 'One user', widgetId: 'One widget' } as const;

export function MoreFilters({ filters, fixed, onChange }: FilterProps) {
  const seesAgents = useCan()('agents:read');
  const agentId = fixed.agentId ?? filters.agentId;
  const toolsId = useId();
  const suggested = useLoad(['tool names', agentId], (api) => toolNamesOf(api, agentId));

  const ofAgent = (name: 'variationId' | 'scheduleId', label: string, group: 'variations' | 'schedules') =>
    !fixed[name] && (
      <Choice
        label={label}
        scope={agentId}
        value={filters[name]}
        load={agentId ? (api) => api.agents[group].list(agentId).all() : undefined}
        onChange={(value) => onChange({ [name]: value })}
      />
    );
  const time = (name: 'from' | 'to', label: string) => (
    <TypedFilter
      type="datetime-local"
      label={label}
      value={localTime(filters[name])}
      onChange={(value) => onChange({ [name]: value && new Date(value).toJSON(), period: '' })}
    />
  );
  const flag = (name: keyof Filters, label: string, value = 'yes') => (
    <Checkbox
      key={name}
      label={label}
      checked={Boolean(filters[name])}
      onChange={({ target }) => onChange({ [name]: target.checked ? value : '' })}
    />
  );

  return (
    <Paper withBorder p="md" role="group" aria-label="More filters">
      <SimpleGrid cols={{ base: 1, xs: 2, md: 4 }} spacing="sm" verticalSpacing="xs">
        {seesAgents && !fixed.agentId && (
          <Choice
            label="Agent"
            value={filters.agentId}
            load={(api) => api.agents.list({ limit: 100 }).all()}
            onChange={(value) => onChange({ agentId: value, variationId: '', scheduleId: '' })}
          />
        )}
        {seesAgents && ofAgent('variationId', 'Variation', 'variations')}
        {seesAgents && ofAgent('scheduleId', 'Schedule', 'schedules')}
        <TypedFilter
          label="Tool"
          placeholder="Its whole name"
          list={toolsId}
          value={filters.tool}
          onChange={(tool) => onChange({ tool })}
        />
        <TypedFilter
          label="User or tenant"
          placeholder="Name or id"
          value={filters.user}
          onChange={(user) => onChange({ user })}
        />
        <NativeSelect
          label="Feedback"
          data={[{ value: '', label: 'Any' }, ...RATINGS.map(({ value, label }) => ({ value, label }))]}
          value={filters.rated ?? ''}
          onChange={({ target }) => onChange({ rated: target.value })}
        />
        {time('from', filters.by ? 'Active from' : 'Started from')}
        {time('to', 'Until')}
      </SimpleGrid>
      <datalist id={toolsId}>
        {suggested.data?.map((name) => (
          <option key={name}>{name}</option>
        ))}
      </datalist>
      <Group mt="sm">
        {flag('errors', 'Had an error or a warning')}
        {flag('replays', 'Replays only')}
        {(filters.from ?? filters.period) && flag('by', 'Include earlier ones that were still active', 'activity')}
        {Object.entries(LINKED).map(
          ([name, label]) => filters[name as keyof Filters] && flag(name as keyof Filters, label),
        )}
      </Group>
    </Paper>
  );
}
