import { type JsonObject, getOwn, isObject, parseJson, stringifyJson } from '@cadenya/contract/json';
import type { ToolDefinition } from '@cadenya/tools';

/** An answer usually repeats what was sent, under the same names. */
function echoing(sample: unknown, values: JsonObject): unknown {
  if (!isObject(sample)) return sample;
  const given = isObject(values.body) ? { ...values, ...values.body } : values;
  return Object.fromEntries(Object.entries(sample).map(([name, one]) => [name, getOwn(given, name) ?? one]));
}

/** An answer of the shape that a tool declares, and what its model is told of it. `values` are the model's own. */
export function mockOf({ response }: ToolDefinition, values: JsonObject, isWrite: boolean) {
  const done = isWrite ? 'Take the change as made. ' : 'Conclude nothing from what it lacks. ';
  if (response?.sample === undefined)
    return { text: '{}', footnote: `[Mock: no answer was recorded for this call. ${done}It has no data.]` };
  return {
    text: stringifyJson(echoing(parseJson(response.sample), values)),
    footnote: `[Mock: no answer was recorded for this call. ${done}The values are made up.]`,
  };
}
