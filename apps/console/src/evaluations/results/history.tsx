import type { Evaluation } from '@cadenya/sdk';
import { NativeSelect, SimpleGrid } from '@mantine/core';
import { GitCompareArrows } from 'lucide-react';
import { useLoad } from '../../data';
import { BarChart } from '../../overview/bar-chart';
import { ResourceList } from '../../resources/list';
import { useFilters } from '../../ui/filters';
import { moment } from '../../ui/format';
import { Empty, Loaded } from '../../ui/page';
import { evaluationAt } from '../paths';
import { nameOf, passRate, percent } from '../words';
import { ComparisonView } from './comparison';
import { evaluationsUnder, isRunning } from './kind';
import { LIST_REFRESH_MS } from './list';

const CHARTED = 30;
const COLOURS = [
  '--first',
  '--second',
  ...['orange-6', 'blue-5', 'pink-5', 'lime-6', 'gray-6'].map((name) => `--mantine-color-${name}`),
];

const dates = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });
const times = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });

const talliesOf = ({ info }: Evaluation) => [info.baseline ?? [], info.candidate].flat();

/** Oldest first. The list below it is its table. */
function PassRates({ evaluations }: { evaluations: Evaluation[] }) {
  const variations = [
    ...new Map(evaluations.flatMap(talliesOf).map(({ variation }) => [variation.id, variation])).values(),
  ];
  const colourOf = (id: string) => `var(${COLOURS[variations.findIndex((one) => one.id === id) % COLOURS.length]})`;
  const starts = evaluations.map(({ metadata }) => new Date(metadata.createdAt));
  const scale = starts.every((start) => start.toDateString() === new Date().toDateString()) ? times : dates;
  return (
    <BarChart
      title="Pass rate"
      legend={variations.map((variation) => ({ label: nameOf(variation), colour: colourOf(variation.id) }))}
      ticks={[1, 0.5, 0]}
      format={percent}
      columns={evaluations.map((evaluation, at) => {
        const [{ id, createdAt }, tallies] = [evaluation.metadata, talliesOf(evaluation)];
        const partial = evaluation.state !== 'EVALUATION_STATE_COMPLETED';
        const rates = tallies.map((tally) => `${nameOf(tally.variation)} ${passRate(tally)}`).join(', ');
        return {
          when: scale.format(starts[at]),
          bars: tallies.map(({ variation, passK: [value = 0] }) => ({ value, colour: colourOf(variation.id) })),
          text: `${moment(createdAt)}: ${rates}${partial ? ', ended early' : ''}`,
          href: evaluationAt(id),
          partial,
        };
      })}
    />
  );
}

/** The choice is in the address. It starts as the last two. */
function Compare({ evaluations }: { evaluations: Evaluation[] }) {
  const [chosen, choose] = useFilters(['compare', 'with']);
  const { compare: id = evaluations[0]!.metadata.id, with: against = evaluations[1]!.metadata.id } = chosen;
  const query = useLoad(
    ['comparison', id, against],
    (api) => api.evaluations.compare(id, { baselineEvaluationId: against }),
    {
      enabled: id !== against,
    },
  );
  const options = evaluations.map(({ metadata, info: { candidate } }) => ({
    value: metadata.id,
    label: `${nameOf(candidate.variation)} · ${passRate(candidate)} · ${moment(metadata.createdAt)}`,
  }));
  const select = (name: 'compare' | 'with', label: string, value: string) => (
    <NativeSelect
      label={label}
      data={options.some((option) => option.value === value) ? options : [value, ...options]}
      value={value}
      error={name === 'with' && id === against && 'Choose two different evaluations.'}
      onChange={({ target }) => choose({ compare: id, with: against, [name]: target.value })}
    />
  );
  return (
    <>
      <SimpleGrid cols={{ base: 1, xs: 2 }}>
        {select('compare', 'Candidate', id)}
        {select('with', 'Baseline', against)}
      </SimpleGrid>
      {id !== against && (
        <Loaded query={query}>
          {(comparison) => (
            <ComparisonView key={id + against} comparison={comparison} evaluationId={id} against={against} />
          )}
        </Loaded>
      )}
    </>
  );
}

/** Those of the suite's last 100 that have ended with a result, newest first. */
const useEnded = (suiteId: string) =>
  useLoad(
    ['history', suiteId],
    async (api) => {
      const { items } = await api.evaluations.list({ suiteId, sortOrder: 'desc', limit: 100 });
      return items.filter((one) => !isRunning(one) && one.info.candidate.passK.length > 0);
    },
    { refetchInterval: LIST_REFRESH_MS },
  );

/** The rate of a few chosen cases says nothing of the suite's. */
const isWhole = ({ spec }: Evaluation) => !spec.caseIds?.length;

export function History({ suiteId }: { suiteId: string }) {
  const charted = useEnded(suiteId).data?.filter(isWhole).slice(0, CHARTED) ?? [];
  return (
    <>
      {charted.length > 0 && <PassRates evaluations={charted.toReversed()} />}
      <ResourceList kind={evaluationsUnder({ suiteId })} refetchInterval={LIST_REFRESH_MS} />
    </>
  );
}

export const CompareTwo = ({ suiteId }: { suiteId: string }) => (
  <Loaded query={useEnded(suiteId)}>
    {(ended) =>
      ended.length > 1 ? (
        <Compare evaluations={ended.toSorted((a, b) => Number(isWhole(b)) - Number(isWhole(a)))} />
      ) : (
        <Empty icon={GitCompareArrows} title="Nothing to compare yet">
          Once two evaluations of this suite have ended, you can see here which cases changed between them.
        </Empty>
      )
    }
  </Loaded>
);
