// Answers that read better in words or in a table of their own than as a list of fields.
import type { Measure, Traffic, VariationFigures } from '@cadenya/sdk';
import { aligned, oneLine } from '../display';

const percent = (part: number) => `${Number((part * 100).toFixed(1))}%`;

const FORMATS = {
  outcome: percent,
  cost: (cents: number) => `$${Number((cents / 100).toPrecision(3))}`,
  latency: (ms: number) => `${ms} ms`,
  feedback: (score: number) => score.toFixed(2),
};

function cellOf(measure: Measure | undefined, format: (value: number) => string): string {
  if (!measure) return '-';
  const { value, interval, sampleSize } = measure;
  return `${format(value)} (${interval ? `${format(interval.low)} to ${format(interval.high)}, ` : ''}n=${sampleSize})`;
}

const nameOf = ({ variation }: VariationFigures) => variation.name!;

function comparison({ variations }: { variations: VariationFigures[] }): string {
  const [baseline, ...others] = variations;
  if (!baseline) return 'This agent has no variation.';
  const rowOf = (title: string, measure: keyof typeof FORMATS) => [
    title,
    ...variations.map((one) =>
      measure === 'cost' && one.costUnknown ? 'no price' : cellOf(one[measure], FORMATS[measure]),
    ),
  ];
  const table = aligned([
    ['', ...variations.map(nameOf)],
    ['Objectives', ...variations.map(({ objectives }) => String(objectives))],
    rowOf('Answered without errors', 'outcome'),
    rowOf('Cost of an objective', 'cost'),
    rowOf("A model's reply", 'latency'),
    rowOf('Feedback', 'feedback'),
  ]);
  const verdicts = others.map((one) => oneLine(`"${nameOf(one)}" against "${nameOf(baseline)}": ${one.message}`));
  return [table, verdicts.join('\n')].join('\n\n').trimEnd();
}

const traffic = ({ message }: Traffic) => oneLine(message);

/** By the id of a route, for the default display. */
export const VIEWS: Record<string, ((answer: never) => string) | undefined> = {
  'agents.compareVariations': comparison,
  'agents.retrieveTraffic': traffic,
  'agents.variations.share': traffic,
  'agents.variations.promote': traffic,
  'agents.variations.rollBack': traffic,
};
