import type { Overlay } from '@cadenya/contract';
import { type JsonObject, isObject, objectAt } from '@cadenya/contract/json';
import type { ToolDefinition } from '../definition';
import { isFileForm } from '../files/file-places';
import { isNear, nearest } from '../nearest';
import { branchesOf, namesIn, openness } from '../schema-walk';
import { sourceOf } from '../sources/registry';
import { rootOf, wireNamesOf } from '../tool-facts';
import { foldName, stepsOf } from './names';

interface Parameters {
  /** At any depth, by their folded names. */
  names: ReadonlyMap<string, string>;
  hasOpenObject: boolean;
}

const SCALARS = new Set<unknown>(['string', 'number', 'integer', 'boolean']);
const isScalar = (schema: unknown) => SCALARS.has(objectAt(schema).type);

const known = new WeakMap<ToolDefinition, Parameters>();

export function parametersOf(tool: ToolDefinition): Parameters {
  let result = known.get(tool);
  if (result) return result;
  const root = rootOf(tool);
  const names = new Set(wireNamesOf(tool).map(({ name }) => name));
  const seen = new Set<JsonObject>();
  const places: unknown[][] = [[root]];
  for (const schemas of places) {
    const fresh = branchesOf(schemas, root, seen);
    if (fresh.length === 0) continue;
    for (const name of namesIn(fresh)) if (!isFileForm(fresh, name)) names.add(name);
    places.push(fresh.flatMap(({ items, prefixItems }) => [items, prefixItems].flat()));
    for (const { properties, additionalProperties } of fresh) {
      for (const member of [...Object.values(objectAt(properties)), additionalProperties])
        if (isObject(member) && !isScalar(member)) places.push([member]);
    }
  }
  const hasOpenObject = places.some(openness(root));
  result = { names: new Map([...names].flatMap(stepsOf).map((name) => [foldName(name), name])), hasOpenObject };
  known.set(tool, result);
  return result;
}

/** In JSON text, where quotes are escaped. With no name, a template takes all the pins. */
const PIN_IN_TEMPLATE = /pinned(?:Parameters|_parameters)\b(?:\.([\w.:-]*\w)|\[(?:\\"|')([^\\']+))?/g;

/** The pins that the templates in a value name. Undefined stands for a template that takes them all. */
export const pinsNamedIn = (holder: unknown): (string | undefined)[] =>
  [...JSON.stringify(holder).matchAll(PIN_IN_TEMPLATE)].map(([, dotted, quoted]) => dotted ?? quoted);

/** All that could give a pin an effect. */
export class PinUses {
  private readonly parameters = new Map<string, string>();
  /** Overlays and templates name a pin exactly. */
  private readonly named = new Set<string>();
  private readonly tools = { all: 0, open: 0 };
  private takesAny = false;

  addTool(tool: ToolDefinition): void {
    const { names, hasOpenObject } = parametersOf(tool);
    for (const [folded, name] of names) this.parameters.set(folded, name);
    this.tools.all++;
    if (hasOpenObject) this.tools.open++;
    const templates = sourceOf(tool.binding).templatesOf?.(tool.binding);
    if (templates) this.addTemplates(templates);
  }

  /** `settings` is anything that may hold templates. */
  addSet(settings: unknown, overlays: Overlay[] = []): void {
    this.addTemplates([settings, overlays]);
    for (const action of overlays.flatMap(({ parameterActions = [] }) => parameterActions))
      if (action.type === 'pin') this.named.add(action.pin.pinnedParameter);
  }

  /** The pins that overlays and templates count on. */
  get expected(): string[] {
    const named = [...this.named];
    return named.filter((name) => !named.some((other) => other.startsWith(`${name}.`)));
  }

  /** For a set whose tools are not known yet. */
  addUnknownTools(): void {
    this.takesAny = true;
  }

  /**
   * Why a pin must be a mistake, if it must. An open object could hold any name, but nearly every large API has one
   * somewhere. So they excuse a pin only where they are the rule, and never a near miss.
   */
  problemWith(pin: string): string | undefined {
    if (this.takesAny || this.named.has(pin) || this.parameters.has(foldName(pin))) return undefined;
    const meant = nearest(pin, [...this.named, ...this.parameters.values()]);
    const { all, open } = this.tools;
    if (open > 0 && open * 2 >= all && !(meant && isNear(pin, meant))) return undefined;
    const fix = meant ? `The nearest is "${meant}"` : 'Leave it out';
    return `would confine nothing, since no tool, overlay or template has a parameter of this name. ${fix}`;
  }

  private addTemplates(holder: unknown): void {
    for (const name of pinsNamedIn(holder)) {
      if (name === undefined) this.takesAny = true;
      else this.named.add(name).add(name.split('.')[0]!);
    }
  }
}
