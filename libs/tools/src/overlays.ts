import type { Overlay, ParameterAction, Transform } from '@cadenya/contract';
import { type JsonObject, getOwn, isObject, objectAt, parseJson, setOwn } from '@cadenya/contract/json';
import { CallError, type Connection, type Pins, type ToolDefinition } from './definition';
import { FilterError } from './filters';
import { TemplateError, overlayTemplates } from './liquid';
import { asDeclared, pinTool } from './pin-parameters';
import { plainRoot, rootOf, typesAt, without } from './schema';
import { type Selects, compileSelector } from './selectors';

/** What templates may know of an objective. */
export interface ObjectiveFacts {
  id: string;
  externalId: string;
  labels: Record<string, string>;
}

interface PlacedAction {
  action: ParameterAction;
  path: string[];
  /** Undefined when the tool does not declare the path. */
  types?: unknown[];
}

/** What a set's overlays come to for one tool. */
export interface Overlaid {
  keys: string[];
  actions: PlacedAction[];
  transforms: Transform[];
  exposesArguments: boolean;
  /** The schema that the final arguments must fit. */
  enforced: JsonObject;
}

const pathOf = (action: ParameterAction) =>
  (action.type === 'remove' ? action.remove : action.type === 'set' ? action.set : action.pin).path;

function combine(tool: ToolDefinition, selected: Overlay[]): Overlaid {
  const lastByPath = new Map<string, ParameterAction>();
  for (const action of selected.flatMap(({ parameterActions }) => parameterActions ?? [])) {
    lastByPath.delete(pathOf(action));
    lastByPath.set(pathOf(action), action);
  }
  const root = rootOf(tool);
  const actions = [...lastByPath].map(([dotted, action]) => {
    // APIs name parameters such as `filter.owner`, which no nested path would reach.
    const path = typesAt(root, [dotted]) ? [dotted] : dotted.split('.');
    return { action, path, types: typesAt(root, path) };
  });
  return {
    keys: selected.map(({ key }) => key),
    actions,
    transforms: selected.flatMap(({ resultActions = [] }) => resultActions.map(({ transform }) => transform)),
    exposesArguments: selected.findLast((one) => one.widgetArgumentExposure)?.widgetArgumentExposure?.enabled === true,
    enforced: actions
      .filter(({ action }) => action.type === 'remove')
      .reduce((schema, { path }) => without(schema, path, root), root),
  };
}

const NONE: Overlay[] = [];
const compiled = new WeakMap<Overlay[], { selectors: Selects[]; byTool: WeakMap<ToolDefinition, Overlaid> }>();

/** Worked out once for each list and tool, neither of which may change afterwards. */
export function overlaid(tool: ToolDefinition, overlays = NONE): Overlaid {
  const list = compiled.get(overlays) ?? { selectors: overlays.map(compileSelector), byTool: new WeakMap() };
  compiled.set(overlays, list);
  let result = list.byTool.get(tool);
  if (!result) {
    const selected = overlays.filter(({ disabled }, index) => !disabled && list.selectors[index]!(tool));
    list.byTool.set(tool, (result = combine(tool, selected)));
  }
  return result;
}

export const exposesArguments = (tool: ToolDefinition, { overlays }: Connection) =>
  overlaid(tool, overlays).exposesArguments;

const skips = (action: ParameterAction, isPinned: (name: string) => boolean) =>
  action.type === 'pin' && action.pin.onMissing === 'ON_MISSING_SKIP' && !isPinned(action.pin.pinnedParameter);

/** A tool as a model sees it, and the pins that it has a use for. With no names, every overlay's pin counts as set. */
export function viewTool(tool: ToolDefinition, connection: Connection, pinNames?: string[]) {
  const { parameters, places } = pinTool(tool, pinNames ?? []);
  const { actions, transforms } = overlaid(tool, connection.overlays);
  const active = actions.filter(({ action }) => !skips(action, (name) => pinNames?.includes(name) ?? true));
  const templates = pinNames?.length
    ? JSON.stringify([
        connection.baseUrl,
        connection.headers,
        actions,
        transforms,
        tool.binding.type === 'http' && tool.binding,
      ])
    : '';
  const uses = (pin: string) =>
    places.some((place) => place.pin === pin) ||
    active.some(({ action }) => action.type === 'pin' && action.pin.pinnedParameter === pin) ||
    ['pinnedParameters', 'pinned_parameters'].some((spelling) => templates.includes(`${spelling}.${pin}`));
  return {
    parameters: plainRoot(active.reduce((schema, { path }) => without(schema, path, rootOf(tool)), parameters)),
    usedPins: (pinNames ?? []).filter(uses),
  };
}

export const scopeOf = (pins: Pins, objective?: ObjectiveFacts) => ({
  pinned_parameters: pins,
  pinnedParameters: pins,
  objective: objective && { id: objective.id, external_id: objective.externalId, labels: objective.labels },
});
type Scope = ReturnType<typeof scopeOf>;

function valueOf({ action, path, types = [] }: PlacedAction, scope: Scope): unknown {
  if (action.type === 'remove') return undefined;
  if (action.type === 'pin') {
    const pin = action.pin.pinnedParameter;
    const text = getOwn(scope.pinnedParameters, pin);
    if (text === undefined) throw new CallError(`This tool needs the pinned parameter "${pin}", which is not set.`);
    return asDeclared(text, { pin, types });
  }
  try {
    const text = overlayTemplates().render(action.set.valueTemplate, scope);
    return types.includes('string') || !types.some(Boolean) ? text : parseJson(text);
  } catch (error) {
    // The parser's own message would quote the value.
    const cause = error instanceof TemplateError ? error.message : 'it is not valid JSON';
    throw new CallError(`The tool set's value for ${path.join('.')} cannot be used: ${cause}.`);
  }
}

/** The object that holds the last name of a path. Leaving an object out must not be a way to drop what is set in it. */
function holderOf(values: JsonObject, path: string[], make: boolean): JsonObject | undefined {
  let holder = values;
  for (const name of path.slice(0, -1)) {
    const next = getOwn(holder, name) ?? (make ? {} : undefined);
    if (!isObject(next)) {
      if (make) throw new CallError(`The argument ${name} must be an object.`);
      return undefined;
    }
    setOwn(holder, name, next);
    holder = next;
  }
  return holder;
}

/** Many servers match names without regard to case, so an undeclared twin of a guarded name goes. */
function dropTwins(holder: JsonObject, tool: ToolDefinition, path: string[]): void {
  const name = path.at(-1)!;
  for (const twin of Object.keys(holder).filter((key) => key !== name && key.toLowerCase() === name.toLowerCase())) {
    if (!typesAt(tool.parameters, [...path.slice(0, -1), twin])) delete holder[twin];
  }
}

/** Takes out of a model's arguments, in place, those that a pin or an overlay overrides, and so are never sent. */
export function withoutOverridden(values: JsonObject, tool: ToolDefinition, { overlays }: Connection, pins: Pins) {
  const active = overlaid(tool, overlays).actions.filter(
    ({ action }) => !skips(action, (name) => Object.hasOwn(pins, name)),
  );
  for (const { path } of [...active, ...pinTool(tool, Object.keys(pins)).places]) {
    const holder = holderOf(values, path, false);
    if (!holder) continue;
    dropTwins(holder, tool, path);
    delete holder[path.at(-1)!];
  }
  return values;
}

/** Paths such as `data.workspace` in a tool's view, which have a pin's name one level too deep for it to apply. */
export const missedByPins = (parameters: JsonObject, pinNames: string[]) =>
  pinNames.flatMap((pin) =>
    Object.keys(objectAt(parameters.properties))
      .filter((argument) => typesAt(parameters, [argument, pin]))
      .map((argument) => `${argument}.${pin}`),
  );

/** Applies parameter actions to the arguments that a model sent, in place, and gives the paths that they wrote. */
export function applyOverlays(values: JsonObject, tool: ToolDefinition, { actions }: Overlaid, scope: Scope) {
  const written: { pin?: string; path: string[] }[] = [];
  for (const placed of actions) {
    const { action, path } = placed;
    if (skips(action, (name) => Object.hasOwn(scope.pinnedParameters, name))) continue;
    const adds = action.type !== 'remove' && placed.types !== undefined;
    const holder = holderOf(values, path, adds);
    if (!holder) continue;
    const name = path.at(-1)!;
    dropTwins(holder, tool, path);
    if (action.type === 'remove') delete holder[name];
    else if (adds || Object.hasOwn(holder, name)) {
      setOwn(holder, name, valueOf(placed, scope));
      written.push({ pin: action.type === 'pin' ? action.pin.pinnedParameter : undefined, path });
    }
  }
  return written;
}

/** The first field of an overlay that cannot be applied, and why. */
export function overlayProblem(overlay: Overlay): [field: string, problem: string] | undefined {
  try {
    compileSelector(overlay);
  } catch (error) {
    if (error instanceof FilterError) return ['selector', error.message];
    throw error;
  }
  const { parameterActions = [], resultActions = [] } = overlay;
  const templates = [
    ...parameterActions.map((one, at) => [`parameter_actions[${at}]`, one.type === 'set' ? one.set.valueTemplate : '']),
    ...resultActions.map((one, at) => [`result_actions[${at}]`, one.transform.contentTemplate]),
  ] as [string, string][];
  for (const [field, text] of templates) {
    const problem = /(\{\{|<<)-?\s*secrets\./.test(text) ? 'cannot read secrets' : overlayTemplates().problemOf(text);
    if (problem) return [field, problem];
  }
  return undefined;
}
