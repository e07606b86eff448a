import type { AttributeFilter, Filter, Overlay, ToolSetSpec } from '@cadenya/contract';
import type { Queries } from '@cadenya/store';
import {
  type Attributes,
  type ToolDefinition,
  attributeValues,
  attributesOf,
  compileAttributeFilter,
  compileSelector,
  defineTool,
  isEffectScope,
  namesOf,
  nearest,
} from '@cadenya/tools';
import { invalid } from '../http/api-error';
import { adapterField, filtersOf, hasSource, isJustInTime } from './adapter';
import { checkOverlayPaths } from './check-overlay-paths';
import type { ToolSetRow } from './collections';
import { curatedAttributes, edited } from './definitions';
import { sameJson } from './same-json';
import { type StoredTool, loadTools } from './stored-definitions';

export type KnownTool = Pick<StoredTool, 'source' | 'edits'>;

/** What a rule is held against. */
interface Source {
  isMcp: boolean;
  /** Empty while they are not known: before the first sync, and in a set that is listed just in time. */
  tools: Attributes[];
}

/** An inclusion that matches nothing offers nothing, which is seen at once. */
const GUARDS = ['excludeTools', 'toolApprovals'];

const METHODS = ['GET', 'HEAD', 'OPTIONS', 'QUERY', 'POST', 'PUT', 'PATCH', 'DELETE', 'TRACE'];

/** Stands for any tool with this method that a later sync may bring. */
function anyOperation(method: string): Attributes {
  const operation = { method, path: '', serverUrl: '', parameters: [] };
  return attributesOf(defineTool('', { name: 'any' }, { type: 'openapi', operation }));
}

const anyMcpTool = (readOnlyHint: boolean): Attributes =>
  attributesOf(defineTool('', { name: 'any' }, { type: 'mcp', name: 'any', annotations: { readOnlyHint } }));

const possibleTools = ({ isMcp, tools }: Source) => [
  ...(isMcp ? [true, false].map(anyMcpTool) : METHODS.map(anyOperation)),
  ...tools,
];

const textOf = ({ matcher }: AttributeFilter) => (matcher ? String(matcher[matcher.type as keyof typeof matcher]) : '');
const isName = ({ attribute }: AttributeFilter) => attribute.endsWith('_NAME');
const isExact = ({ matcher }: AttributeFilter) => matcher?.type === 'exact';

/** Whether all the values that a condition could ever meet are known beforehand. */
function hasFixedValues(condition: AttributeFilter, { isMcp }: Source): boolean {
  const { attribute } = condition;
  if (attribute === 'ATTRIBUTE_SCOPE') return isMcp || (isExact(condition) && isEffectScope(textOf(condition)));
  return attribute === 'ATTRIBUTE_METHOD' || (isMcp && attribute === 'ATTRIBUTE_TAG');
}

/** Such as a path, or a `*` meant as a wildcard. An MCP server's own names may hold anything. */
const fitsNoName = (condition: AttributeFilter, { isMcp }: Source) =>
  (isMcp ? condition.attribute === 'ATTRIBUTE_LLM_TOOL_NAME' : isName(condition)) &&
  condition.matcher?.type !== 'regex' &&
  /[^\w-]/.test(textOf(condition));

function missing(noun: string, text: string, values: string[]): string {
  const near = nearest(text, new Set(values.filter(Boolean)));
  return `no tool has the ${noun} "${text}"${near ? `. The nearest is "${near.slice(0, 100)}"` : ''}`;
}

/** A pattern that matches nothing today is let be, since it may be meant for tools to come. */
function conditionProblem(condition: AttributeFilter, source: Source): string | undefined {
  const { attribute } = condition;
  const isFixed = hasFixedValues(condition, source);
  const candidates = isFixed ? possibleTools(source) : source.tools;
  if (candidates.some(compileAttributeFilter(condition))) return undefined;
  const noun = isName(condition) ? 'name' : attribute.replace('ATTRIBUTE_', '').toLowerCase();
  if (source.isMcp && (noun === 'method' || noun === 'tag'))
    return `an MCP server's tools have no ${noun}, so ${attribute} can never match. Match their names, or ATTRIBUTE_SCOPE "write"`;
  if (isFixed || (isExact(condition) && candidates.length > 0)) {
    const values = candidates.flatMap((tool) => attributeValues(tool, attribute));
    return missing(noun, textOf(condition), values);
  }
  return fitsNoName(condition, source)
    ? `"${textOf(condition)}" can never match, as a tool's name has only letters, digits, "_" and "-"`
    : undefined;
}

/** Conditions that can each hold may still never hold together, such as a read's name and POST. */
function canAllHold(conditions: AttributeFilter[], source: Source): boolean {
  const namesOne = source.tools.length > 0 && conditions.some((one) => isName(one) && isExact(one));
  const tests = conditions.filter((one) => namesOne || hasFixedValues(one, source)).map(compileAttributeFilter);
  return (namesOne ? source.tools : possibleTools(source)).some((tool) => tests.every((holds) => holds(tool)));
}

function addedTo<T>(before: T[] = [], after: T[] = []): T[] {
  const known = new Set(before.map((one) => JSON.stringify(one)));
  return after.filter((one) => !known.has(JSON.stringify(one)));
}

const firstProblem = (conditions: AttributeFilter[], source: Source) =>
  conditions.map((condition) => conditionProblem(condition, source)).find(Boolean);

function filterProblem({ operator, filters = [] }: Filter, before: Filter | undefined, source: Source) {
  const added = addedTo(before?.filters, filters);
  const narrowed = operator !== 'OPERATOR_OR' && (added.length > 0 || before?.operator === 'OPERATOR_OR');
  return (
    firstProblem(added, source) ??
    (narrowed && !canAllHold(filters, source)
      ? 'no tool can match all of these filters at once. Set the operator to OPERATOR_OR to match any'
      : undefined)
  );
}

const conditionsIn = (overlays: Overlay[]) => overlays.flatMap(({ selector }) => selector.conditions ?? []);
const namedIn = (overlays: Overlay[]) =>
  conditionsIn(overlays).flatMap((one) => (one.type === 'tools' ? (one.tools.names ?? []) : []));
const attributesIn = (overlays: Overlay[]) =>
  conditionsIn(overlays).flatMap((one) => (one.type === 'attribute' ? [one.attribute] : []));

function selectorProblem(overlay: Overlay, before: Overlay[], tools: ToolDefinition[], isMcp: boolean) {
  if (before.some(({ selector }) => sameJson(selector, overlay.selector))) return undefined;
  const earlier = before.filter(({ key }) => key === overlay.key);
  const source = { isMcp, tools: tools.map(attributesOf) };
  const problem = firstProblem(addedTo(attributesIn(earlier), attributesIn([overlay])), source);
  if (problem || tools.length === 0) return problem;
  const names = new Set(tools.flatMap(namesOf));
  const unknown = addedTo(namedIn(earlier), namedIn([overlay])).find((name) => !names.has(name));
  if (unknown !== undefined) return missing('name', unknown, [...names]);
  return tools.some(compileSelector(overlay)) ? undefined : "selects none of the set's tools";
}

/**
 * Refuses an approval, an exclusion or an overlay that could guard nothing. `tools` is empty where they are not known.
 * What `before` has too is not judged again, so a set whose source has changed can still be renamed or tightened.
 */
export function checkPolicy(spec: ToolSetSpec, before: ToolSetSpec | undefined, tools: KnownTool[]): void {
  const { adapter, overlays = [] } = spec;
  const definitions = tools.map((tool) => edited(tool.source, tool.edits));
  checkOverlayPaths(overlays, before?.overlays, definitions);
  if (!hasSource(adapter)) return;
  const isMcp = adapter.type === 'mcp';
  const source = { isMcp, tools: tools.map((tool) => curatedAttributes(tool.source, tool.edits)) };
  for (const name of GUARDS) {
    const filter = filtersOf(adapter)[name];
    const problem = filter && filterProblem(filter, before && filtersOf(before.adapter)[name], source);
    if (problem) throw invalid(adapterField(adapter, name), problem);
  }

  const inForce = (before?.overlays ?? []).filter(({ disabled }) => !disabled);
  for (const [index, overlay] of overlays.entries()) {
    const problem = !overlay.disabled && selectorProblem(overlay, inForce, definitions, isMcp);
    if (problem) throw invalid(`spec.overlays[${index}].selector`, problem);
  }
}

/** The same for a set as a transaction has it. Its tools are read only if there is something new to judge. */
export async function checkStoredPolicy(tx: Queries, { id, spec }: ToolSetRow, before?: ToolSetSpec): Promise<void> {
  const guardsOf = (one?: ToolSetSpec) => [one?.overlays, ...GUARDS.map((name) => one && filtersOf(one.adapter)[name])];
  if (sameJson(guardsOf(spec), guardsOf(before))) return;
  checkPolicy(spec, before, isJustInTime(spec.adapter) ? [] : await loadTools(tx, id));
}
