import {
  ActionIcon,
  Autocomplete,
  Button,
  Chip,
  Group,
  Input,
  NativeSelect,
  Paper,
  Stack,
  Text,
  TextInput,
} from '@mantine/core';
import { Plus, X } from 'lucide-react';
import type { Field, InputProps } from '../resources/fields';
import { calendarInWords, durationInWords, weekdayName } from './in-words';
import { ALL_WEEK, type Rhythm, type Rule, UNITS, type Unit, rhythmOf, rulesOf } from './rules';

interface Draft {
  rules: Rule[];
  timezone: string;
}

const FIRST = {
  weekly: { kind: 'weekly', time: '09:00', weekdays: ALL_WEEK },
  monthly: { kind: 'monthly', time: '09:00', day: '1' },
  interval: { kind: 'interval', count: '1', unit: 'hours' },
} satisfies Record<string, Rule>;

const KINDS = [
  { value: 'weekly', label: 'On days of the week' },
  { value: 'monthly', label: 'On a day of the month' },
  { value: 'interval', label: 'At an interval' },
];

const ZONES = [...new Set(['UTC', ...Intl.supportedValuesOf('timeZone')])];

type Changed = { target: { value: string } };

function RuleInput({ rule, onChange }: { rule: Rule; onChange: (rule: Rule) => void }) {
  if (rule.kind === 'as is') return <Text size="sm">{calendarInWords(rule.calendar)}</Text>;
  const bind = (name: 'time' | 'day' | 'count', value: string) => ({
    value,
    required: true,
    withAsterisk: false,
    onChange: ({ target }: Changed) => onChange({ ...rule, [name]: target.value }),
  });
  return (
    <Group gap="xs" align="flex-end">
      <NativeSelect
        label="Repeat"
        data={KINDS}
        value={rule.kind}
        onChange={({ target }) => onChange(FIRST[target.value as keyof typeof FIRST])}
      />
      {rule.kind === 'monthly' && (
        <TextInput label="Day" type="number" min={1} max={31} w={80} {...bind('day', rule.day)} />
      )}
      {rule.kind === 'interval' ? (
        <>
          <TextInput label="Every" type="number" min={1} w={90} {...bind('count', rule.count)} />
          <NativeSelect
            aria-label="Unit"
            data={Object.keys(UNITS).filter((unit) => unit !== 'seconds' || rule.unit === unit)}
            value={rule.unit}
            onChange={({ target }) => onChange({ ...rule, unit: target.value as Unit })}
          />
          {rule.offset && <Text size="sm">offset by {durationInWords(rule.offset)}</Text>}
        </>
      ) : (
        <TextInput label="Time" type="time" {...bind('time', rule.time)} />
      )}
      {rule.kind === 'monthly' && Number(rule.day) > 28 && (
        <Input.Description w="100%">A month with no such day is skipped.</Input.Description>
      )}
      {rule.kind === 'weekly' && (
        <Chip.Group
          multiple
          value={rule.weekdays.map(String)}
          onChange={(days) => onChange({ ...rule, weekdays: ALL_WEEK.filter((day) => days.includes(String(day))) })}
        >
          <Group gap={4} w="100%" role="group" aria-label="Days">
            {ALL_WEEK.map((day) => (
              <Chip key={day} size="xs" value={String(day)} aria-label={weekdayName(day)}>
                {weekdayName(day).slice(0, 3)}
              </Chip>
            ))}
          </Group>
        </Chip.Group>
      )}
    </Group>
  );
}

function RhythmInput({ field, entry: { rules, timezone }, onChange }: InputProps<Draft>) {
  const change = (changed: Rule[]) => onChange({ rules: changed, timezone });
  return (
    <Stack gap={6} role="group" aria-label={field.label}>
      <Input.Label labelElement="div">{field.label}</Input.Label>
      {rules.map((rule, index) => (
        <Paper key={index} withBorder p="sm" role="group" aria-label={`Rule ${index + 1}`}>
          <Group justify="space-between" align="flex-start" wrap="nowrap">
            <RuleInput rule={rule} onChange={(changed) => change(rules.with(index, changed))} />
            {rules.length > 1 && (
              <ActionIcon
                variant="subtle"
                color="gray"
                aria-label={`Remove rule ${index + 1}`}
                onClick={() => change(rules.toSpliced(index, 1))}
              >
                <X size={16} />
              </ActionIcon>
            )}
          </Group>
        </Paper>
      ))}
      <Button
        variant="default"
        size="xs"
        mr="auto"
        leftSection={<Plus size={14} />}
        onClick={() => change([...rules, FIRST.weekly])}
      >
        Add another rule
      </Button>
      {rules.some(({ kind }) => kind !== 'interval') && (
        <Autocomplete
          label="Time zone"
          required
          withAsterisk={false}
          data={ZONES}
          limit={6}
          // Its scroll area would add a style element, which the page's policy forbids.
          withScrollArea={false}
          value={timezone}
          onChange={(zone) => onChange({ rules, timezone: zone })}
        />
      )}
    </Stack>
  );
}

export const RHYTHM: Field = {
  path: 'spec.schedule',
  label: 'When',
  Input: RhythmInput,
  initial: { rules: [FIRST.weekly], timezone: new Intl.DateTimeFormat().resolvedOptions().timeZone },
  read: (rhythm: Rhythm): Draft => ({ rules: rulesOf(rhythm), timezone: rhythm.timezone }),
  write: ({ rules, timezone }: Draft) => rhythmOf(rules, timezone),
};
