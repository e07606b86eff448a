import type { Measure, Traffic, VariationFigures } from '@cadenya/sdk';
import { Anchor, Group, NativeSelect, Paper, Table, Text } from '@mantine/core';
import { Scale } from 'lucide-react';
import { Link } from 'react-router';
import { useLoad } from '../data';
import { objectivesAt } from '../objectives/filters';
import { PERIODS } from '../overview/charts';
import { Status, type Tone } from '../ui/bits';
import { useFilters } from '../ui/filters';
import { amount, counted, dollars, elapsed } from '../ui/format';
import { Empty, Heading, Loaded } from '../ui/page';
import './variations.css';

interface Column {
  key: 'outcome' | 'cost' | 'latency' | 'feedback';
  label: string;
  format: (value: number) => string;
}

const COLUMNS: Column[] = [
  { key: 'outcome', label: 'Answered without errors', format: (part) => `${Number((part * 100).toFixed(1))}%` },
  { key: 'cost', label: 'Cost of an objective', format: dollars },
  { key: 'latency', label: "A model's reply, median", format: elapsed },
  { key: 'feedback', label: 'Feedback, from −1 to 1', format: (score) => score.toFixed(2).replace('-', '−') },
];

const VERDICTS: Partial<Record<NonNullable<Measure['verdict']>, [Tone, string]>> = {
  VERDICT_BETTER: ['good', 'Better'],
  VERDICT_WORSE: ['bad', 'Worse'],
  VERDICT_SAME: ['quiet', 'The same'],
};

function Figure({ of: { value, interval, sampleSize, verdict }, format }: { of: Measure; format: Column['format'] }) {
  const [tone, word] = (verdict && VERDICTS[verdict]) ?? [];
  return (
    <>
      <div className="measure">
        <strong>{format(value)}</strong>
        {tone ? <Status tone={tone}>{word}</Status> : verdict && <span className="why">Too few to tell</span>}
      </div>
      <span className="why">
        {interval && `${format(interval.low)} to ${format(interval.high)} · `}n&nbsp;=&nbsp;{amount(sampleSize)}
      </span>
    </>
  );
}

function Row({ agentId, figures }: { agentId: string; figures: VariationFigures }) {
  const { variation, objectives, isBaseline, costUnknown } = figures;
  return (
    <Table.Tr>
      <Table.Td miw={150} className="prose">
        <Anchor component={Link} to={objectivesAt({ agentId, variationId: variation.id })} fw={550} inherit>
          {variation.name}
        </Anchor>
        <span className="why">{counted(objectives, 'objective') + (isBaseline ? ' · baseline' : '')}</span>
      </Table.Td>
      {COLUMNS.map(({ key, label, format }) => (
        <Table.Td key={key} data-label={label}>
          <div>
            {figures[key] ? (
              <Figure of={figures[key]} format={format} />
            ) : (
              <Text size="sm" c="dimmed">
                {key === 'cost' && costUnknown ? 'Its model has no price' : 'None yet'}
              </Text>
            )}
          </div>
        </Table.Td>
      ))}
    </Table.Tr>
  );
}

function Figures({ agentId, all }: { agentId: string; all: VariationFigures[] }) {
  const shown = all.filter(({ objectives, isBaseline }) => objectives > 0 || isBaseline);
  if (shown.length < 2) {
    return (
      <Empty icon={Scale} title="Nothing to compare in this period">
        Give a draft a share of the traffic, and its outcome, cost, latency and feedback appear here.
      </Empty>
    );
  }
  return (
    <>
      <Paper withBorder className="table cards comparison" tabIndex={0} role="region" aria-label="Comparison">
        <Table verticalSpacing="xs" horizontalSpacing="md">
          <Table.Thead>
            <Table.Tr>
              {['Variation', ...COLUMNS.map(({ label }) => label)].map((label) => (
                <Table.Th key={label}>{label}</Table.Th>
              ))}
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {shown.map((figures) => (
              <Row key={figures.variation.id} agentId={agentId} figures={figures} />
            ))}
          </Table.Tbody>
        </Table>
      </Paper>
      <Text size="xs" c="dimmed" mt="xs">
        Ranges are 95% confidence intervals, and n is the size of the sample. Replays are left out.
      </Text>
    </>
  );
}

export function Comparison({ agentId, traffic }: { agentId: string; traffic: Traffic }) {
  const [filters, filter] = useFilters(['days', 'baseline']);
  const days = Number(PERIODS.find(({ value }) => value === filters.days)?.value ?? 7);
  const choices = traffic.variations.map(({ variation: { id, name } }) => ({ value: id, label: `Against ${name}` }));
  const baselineVariationId = choices.find(({ value }) => value === filters.baseline)?.value;
  const query = useLoad(
    ['comparison', agentId, days, baselineVariationId],
    async (api) => (await api.agents.compareVariations(agentId, { days, baselineVariationId })).variations,
    { keep: true, refetchInterval: 30_000 },
  );
  return (
    <>
      <Group gap="xs" mt="md">
        <Heading>On live traffic</Heading>
        <Group gap="xs" ml={{ xs: 'auto' }}>
          <NativeSelect
            aria-label="Baseline"
            maw={200}
            data={choices}
            value={baselineVariationId ?? query.data?.[0]?.variation.id ?? ''}
            onChange={({ target }) => filter({ baseline: target.value })}
          />
          <NativeSelect
            aria-label="Period"
            data={PERIODS}
            value={days}
            onChange={({ target }) => filter({ days: target.value })}
          />
        </Group>
      </Group>
      <div className="results" aria-busy={query.isPlaceholderData}>
        <Loaded query={query}>{(all) => <Figures agentId={agentId} all={all} />}</Loaded>
      </div>
    </>
  );
}
