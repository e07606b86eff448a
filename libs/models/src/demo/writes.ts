// Fills in a write. Each value is in the request, or in a record that the request names; else it asks.
import { type JsonObject, isObject } from '@cadenya/contract/json';
import type { ToolMessage, ToolOffer, ToolRequest } from '../message';
import { escaped, failure } from './replies';
import { call, choicesOf, itemsOf, jsonOf, needsNothing, propertiesOf, requiredOf } from './tools';
import { amountsIn, countsIn, identifiersIn, listed, mentions, quotesIn, termsOf, wordsOf } from './words';

const MOST_CHOICES = 8;
/** Starts a question whose answer goes on with the instruction. */
export const NEEDS_MORE = 'I need one more detail.';

export type Step = ToolRequest | string;
type Found = { value: unknown; record?: JsonObject } | { step: Step };

interface Sources {
  prompt: string;
  tools: readonly ToolOffer[];
  results: ToolMessage[];
}

const isId = (name: string) => wordsOf(name).at(-1) === 'id';
const labelOf = (name: string) =>
  wordsOf(name)
    .filter((word, index) => index === 0 || !['id', 'cents'].includes(word))
    .join(' ');

function ask(name: string, choices: string[] = [], hint = ''): Found {
  const offer = choices.length > 0 && choices.length <= MOST_CHOICES;
  const question = offer
    ? `Which ${labelOf(name)}: ${listed(choices.map(escaped), 'disjunction')}?`
    : `What is the ${labelOf(name)}?${hint}`;
  return { step: `${NEEDS_MORE} ${question}` };
}

const tooMany = (name: string): Found => ({
  step: `That fits more than one ${labelOf(name)}, so I did nothing. Please ask again for just one${isId(name) ? ', by its id' : ''}.`,
});

function numberFor(name: string, prompt: string, record: JsonObject | undefined): Found {
  const words = wordsOf(name);
  const inCents = words.includes('cents');
  const isMoney = inCents || words.includes('amount') || words.includes('price');
  const given = isMoney ? amountsIn(prompt).map((sum) => (inCents ? Math.round(sum * 100) : sum)) : countsIn(prompt);
  if (given.length > 1) return tooMany(name);
  if (given.length === 1) return { value: given[0]! };
  if (!isMoney) return words.includes('quantity') ? { value: 1 } : ask(name);
  // With no figure at all, the whole of the record is meant.
  const total = record?.[inCents ? 'totalCents' : 'total'];
  const isWhole = typeof total === 'number' && countsIn(prompt).length === 0 && !/\b(?:half|part)\b/i.test(prompt);
  return isWhole ? { value: total } : ask(name, [], ' Write it like 12.50.');
}

/** `product` and `productId` are looked up with a tool such as `listProducts`. */
function lookUp(name: string, list: ToolOffer, { prompt, results }: Sources): Found {
  const result = results.find((one) => one.name === list.name);
  if (!result) return { step: call(list.name, {}) };
  if (result.isError) return { step: failure(result) };
  const keyOf = (record: JsonObject) => (isId(name) ? record.id : (record.name ?? record.id));
  const records = (itemsOf(jsonOf(result)) ?? []).filter(isObject).filter((record) => keyOf(record) !== undefined);
  const named = (valuesOf: (record: JsonObject) => unknown[]) =>
    records.filter((record) => valuesOf(record).some((value) => typeof value === 'string' && mentions(prompt, value)));
  const byKey = named((record) => [keyOf(record)]);
  const [record, other] = byKey.length > 0 ? byKey : named(Object.values);
  if (other) return tooMany(name);
  if (record) return { value: keyOf(record), record };
  return ask(
    name,
    records.map(keyOf).filter((key) => typeof key === 'string'),
  );
}

function textFor(name: string, choices: string[], sources: Sources, quotes: string[]): Found {
  const { prompt, tools } = sources;
  if (choices.length > 0) {
    const [value, other] = choices.filter((choice) => mentions(prompt, choice));
    return other ? tooMany(name) : value ? { value } : ask(name, choices);
  }
  const listing = ['list', ...termsOf(labelOf(name))].join();
  const list = tools.find((tool) => tool.harmless && needsNothing(tool) && termsOf(tool.name).join() === listing);
  if (list) return lookUp(name, list, sources);
  const value = (isId(name) && identifiersIn(prompt)[0]) || quotes.shift();
  return value ? { value } : ask(name, [], ' Put it in "quotation marks".');
}

/** The write itself, a read that it needs first, or a question. */
export function nextWrite({ name: toolName, parameters }: ToolOffer, sources: Sources): Step {
  const values: JsonObject = {};
  const quotes = quotesIn(sources.prompt);
  let record: JsonObject | undefined;
  for (const name of requiredOf(parameters)) {
    const schema = propertiesOf(parameters)[name];
    const [type] = [isObject(schema) && schema.type].flat();
    if (type !== 'string' && type !== 'integer' && type !== 'number')
      return `My script cannot fill in the ${labelOf(name)} for that, so I did nothing. A real model can.`;
    const found =
      type === 'string' ? textFor(name, choicesOf(schema), sources, quotes) : numberFor(name, sources.prompt, record);
    if ('step' in found) return found.step;
    values[name] = found.value;
    record ??= found.record;
  }
  return call(toolName, values);
}
