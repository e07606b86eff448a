import type { Evaluation, Tally } from '@cadenya/sdk';
import { Group, Paper, SimpleGrid, Stack, Text } from '@mantine/core';
import { amount, costText, elapsed } from '../../ui/format';
import { PASS_K, intervalOf, nameOf, passRate, percent } from '../words';
import './results.css';

/** The rate as a dot on a line from none to all, inside the band of its interval. */
const Band = ({
  tally: {
    passK: [rate],
    interval,
  },
  colour,
}: {
  tally: Tally;
  colour: string;
}) => (
  <div className="band" style={{ color: colour }} aria-hidden>
    {interval && <i style={{ left: `${100 * interval.low}%`, right: `${100 * (1 - interval.high)}%` }} />}
    {rate !== undefined && <b style={{ left: `${100 * rate}%` }} />}
  </div>
);

/** Of many trials, the first few rates and the last. */
const passKOf = ({ passK }: Tally) =>
  passK
    .map((rate, at) => [`pass^${at + 1}`, percent(rate)] as const)
    .filter((_, at) => at > 0 && (at < 4 || at === passK.length - 1));

function TallyCard({
  tally,
  side,
  isUnpriced,
}: {
  tally: Tally;
  side: 'Candidate' | 'Baseline';
  isUnpriced?: boolean;
}) {
  const { variation, passed, failed, errored, skipped, costCents, meanModelMs } = tally;
  const counts = Object.entries({ passed, failed, errored, skipped }).filter(([, count]) => count > 0);
  const figures = [
    ...passKOf(tally),
    ['Cost', costText(costCents, isUnpriced)],
    ...(meanModelMs === undefined ? [] : [['Model time a trial', elapsed(meanModelMs)]]),
  ];
  return (
    <Paper withBorder p="md" role="group" aria-label={side} className="tally">
      <Stack gap={6}>
        <Text size="sm" c="dimmed" className="prose">
          {side}: <b>{nameOf(variation)}</b>
        </Text>
        <Group gap="xs" align="baseline">
          <strong>{passRate(tally)}</strong>
          <Text size="sm" c="dimmed">
            {counts.map(([state, count]) => `${amount(count)} ${state}`).join(', ')}
          </Text>
        </Group>
        <Band tally={tally} colour={side === 'Candidate' ? 'var(--first)' : 'var(--mantine-color-gray-6)'} />
        <Text size="xs" c="dimmed">
          {tally.interval ? `With 95% confidence, the pass rate is ${intervalOf(tally)}.` : 'The pass rate.'}
        </Text>
        <dl className="figures">
          {figures.map(([label, value]) => (
            <div key={label}>
              <dt>{label}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
      </Stack>
    </Paper>
  );
}

export function Tallies({ of: { candidate, baseline, costUnknown } }: { of: Evaluation['info'] }) {
  return (
    <div>
      <SimpleGrid cols={{ base: 1, md: baseline ? 2 : 1 }}>
        {baseline && <TallyCard side="Baseline" tally={baseline} isUnpriced={costUnknown} />}
        <TallyCard side="Candidate" tally={candidate} isUnpriced={costUnknown} />
      </SimpleGrid>
      {candidate.passK.length > 1 && (
        <Text size="xs" c="dimmed" mt={4}>
          {PASS_K}
        </Text>
      )}
    </div>
  );
}
