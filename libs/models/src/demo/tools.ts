import { type JsonObject, isObject, listAt, objectAt, stringifyJson, tryParseJson } from '@cadenya/contract/json';
import { type ToolMessage, type ToolOffer, type ToolRequest, textOf } from '../message';

export const call = (name: string, values: unknown): ToolRequest => ({ name, arguments: stringifyJson(values) });

export const requiredOf = (schema: JsonObject) => (Array.isArray(schema.required) ? (schema.required as string[]) : []);

export const propertiesOf = (schema: JsonObject) => objectAt(schema.properties);

export const needsNothing = ({ parameters }: ToolOffer) => requiredOf(parameters).length === 0;

export const choicesOf = (schema: unknown): string[] =>
  isObject(schema) && Array.isArray(schema.enum) ? schema.enum.filter((choice) => typeof choice === 'string') : [];

export const jsonOf = (result: ToolMessage) => tryParseJson(textOf(result));

/** The items of a list, which may be the only list in an envelope such as `{items, next}`. */
export function itemsOf(answer: unknown): unknown[] | undefined {
  if (Array.isArray(answer)) return listAt(answer);
  if (!isObject(answer) || 'id' in answer || 'name' in answer) return undefined;
  const lists = Object.values(answer).filter((value) => Array.isArray(value));
  return lists.length === 1 ? listAt(lists[0]) : undefined;
}
