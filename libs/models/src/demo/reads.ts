// Finds the read that best fits a request.
import { type JsonObject, isObject } from '@cadenya/contract/json';
import { broughtBy } from '../deferred-tools';
import { type ToolMessage, type ToolOffer, type ToolRequest, textOf } from '../message';
import type { CompletionRequest } from '../provider';
import { call, choicesOf, needsNothing, propertiesOf, requiredOf } from './tools';
import { identifiersIn, mentions, termsOf, wordsOf } from './words';

export const TOOL_SEARCH = 'tool_search';
const MOST_SEARCHES = 4;
/** What it tries when the agent has no read of its own on offer. */
const BUILT_IN_SEARCHES = ['search_memory', 'search_api'];

function invent(schema: unknown): unknown {
  if (!isObject(schema)) return 'demo';
  if (schema.default !== undefined) return schema.default;
  if (Array.isArray(schema.enum)) return schema.enum[0];
  if (Array.isArray(schema.anyOf)) return invent(schema.anyOf[0]);
  const [type] = [schema.type].flat();
  if (type === 'integer' || type === 'number') return schema.minimum ?? 1;
  if (type === 'boolean') return true;
  if (type === 'array') return [invent(schema.items)];
  return type === 'object' ? inventAll(schema) : 'demo';
}

const inventAll = (schema: JsonObject) =>
  Object.fromEntries(requiredOf(schema).map((name) => [name, invent(propertiesOf(schema)[name])]));

/** The arguments that the request itself gives: an id, and any of a parameter's choices. */
function stated({ parameters }: ToolOffer, prompt: string): Record<string, string> {
  const idName = requiredOf(parameters).find((name) => wordsOf(name).at(-1) === 'id');
  return Object.fromEntries(
    Object.entries(propertiesOf(parameters)).flatMap(([name, schema]) => {
      const value =
        name === idName ? identifiersIn(prompt)[0] : choicesOf(schema).find((choice) => mentions(prompt, choice));
      return value ? [[name, value]] : [];
    }),
  );
}

/** How much of the request points to this tool. */
export function relevance(tool: ToolOffer, prompt: string): number {
  const own = new Set(termsOf(`${tool.name} ${tool.description}`));
  return termsOf(prompt).filter((term) => own.has(term)).length + Object.keys(stated(tool, prompt)).length;
}

/** Prefers a tool that needs nothing invented, and then one that shares words with the request. */
function choose(tools: readonly ToolOffer[], prompt: string): ToolOffer | undefined {
  const fit = (tool: ToolOffer) => {
    const given = stated(tool, prompt);
    return relevance(tool, prompt) - requiredOf(tool.parameters).filter((name) => !given[name]).length * 2;
  };
  return tools
    .filter(({ harmless }) => harmless)
    .map((tool) => ({ tool, fit: fit(tool) }))
    .toSorted((a, b) => b.fit - a.fit)[0]?.tool;
}

/**
 * The next search among tools that are not loaded: for the request, and if that finds no read, for any list. The
 * matches that a search only names are loaded too, since nothing else tells whether they read or write.
 */
function nextSearch(searches: ToolMessage[], prompt: string, found: ToolOffer | undefined): ToolRequest | undefined {
  const last = searches.at(-1);
  if (!last) return call(TOOL_SEARCH, { query: prompt });
  if (searches.length >= MOST_SEARCHES || (found && needsNothing(found))) return undefined;
  const names = textOf(last).match(/(?<=^- )[\w-]+/gm);
  if (names) return call(TOOL_SEARCH, { names });
  return found ? undefined : call(TOOL_SEARCH, { query: 'list' });
}

/** The read to make, or the next search for one. */
export function nextRead(
  { messages, tools }: CompletionRequest,
  prompt: string,
  searches: ToolMessage[],
): ToolRequest | undefined {
  const isOffered = (wanted: string) => tools.some(({ name }) => name === wanted);
  const tool = choose([...tools, ...broughtBy(messages)], prompt);
  const mustSearch = isOffered(TOOL_SEARCH) && !tools.some(({ harmless }) => harmless);
  const search = mustSearch ? nextSearch(searches, prompt, tool) : undefined;
  if (search) return search;
  if (tool) return call(tool.name, { ...inventAll(tool.parameters), ...stated(tool, prompt) });
  const builtIn = BUILT_IN_SEARCHES.find(isOffered);
  return builtIn ? call(builtIn, { query: prompt }) : undefined;
}
