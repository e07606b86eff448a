import type { Overlay } from '@cadenya/contract';
import { getOwn, listAt, objectAt } from '@cadenya/contract/json';
import type { ToolDefinition } from './definition';
import type { Curated } from './filters';
import { hashOf } from './identify-call';
import { overlaid } from './overlays';
import { pinTool } from './pins/top-level';
import { typesOf } from './schema-walk';
import { methodOf, pathOf, rootOf } from './tool-facts';

/** The ways in which a call that suited a tool may not suit its next definition. Only top-level arguments count. */
export function breakingChanges(before: ToolDefinition, after: ToolDefinition): string[] {
  const changes = before.name === after.name ? [] : [`it was called ${before.name}`];
  const [was, now] = [rootOf(before), rootOf(after)];
  for (const [name, member] of Object.entries(objectAt(was.properties))) {
    const next = getOwn(objectAt(now.properties), name);
    if (next === undefined) {
      changes.push(`the argument ${name} is gone`);
      continue;
    }
    const [oldTypes, types] = [typesOf([member], was), typesOf([next], now)];
    const fits = (type: unknown) => types.includes(type) || (type === 'integer' && types.includes('number'));
    if (types.length > 0 && !oldTypes.every(fits)) changes.push(`the argument ${name} has another type`);
    const [oldValues, values] = [objectAt(member).enum, objectAt(next).enum];
    const allowed = new Set(listAt(values).map((value) => JSON.stringify(value)));
    if (values && !(oldValues && listAt(oldValues).every((value) => allowed.has(JSON.stringify(value)))))
      changes.push(`the argument ${name} takes fewer values`);
  }
  const added = listAt(now.required).filter((name) => !listAt(was.required).includes(name));
  return [...changes, ...added.map((name) => `the argument ${String(name)} is now required`)];
}

const NAMED_ARGUMENTS = 5;

const differ = (one: unknown, other: unknown) => hashOf([one]) !== hashOf([other]);
const placeOf = (tool: ToolDefinition) => `${methodOf(tool)} ${pathOf(tool) ?? ''}`.trim();

function argumentsThat(what: string, names: string[]): string[] {
  if (names.length === 0) return [];
  const more = names.length > NAMED_ARGUMENTS ? ` and ${names.length - NAMED_ARGUMENTS} more` : '';
  return [`${what} argument${names.length > 1 ? 's' : ''} ${names.slice(0, NAMED_ARGUMENTS).join(', ')}${more}`];
}

/** What differs between two definitions of a tool, in a few words each. */
export function describeChanges(before: ToolDefinition, after: ToolDefinition): string[] {
  const [was, now] = [objectAt(before.parameters.properties), objectAt(after.parameters.properties)];
  const isRequired = ({ parameters }: ToolDefinition, name: string) => listAt(parameters.required).includes(name);
  const isChanged = (name: string) =>
    Object.hasOwn(was, name) && (differ(was[name], now[name]) || isRequired(before, name) !== isRequired(after, name));
  const lackedBy = (properties: object) => (name: string) => !Object.hasOwn(properties, name);
  const changes = [
    before.name !== after.name && `renamed from ${before.name}`,
    placeOf(before) !== placeOf(after) && `moved from ${placeOf(before)} to ${placeOf(after)}`,
    ...argumentsThat('new', Object.keys(now).filter(lackedBy(was))),
    ...argumentsThat('dropped', Object.keys(was).filter(lackedBy(now))),
    ...argumentsThat('changed', Object.keys(now).filter(isChanged)),
    differ(before.parameters.$defs, after.parameters.$defs) && 'changed types within its arguments',
    differ([before.title, before.description], [after.title, after.description]) && 'new description',
    differ(before.tags, after.tags) && 'new tags',
    differ([before.response, before.responseFields], [after.response, after.responseFields]) && 'changed response',
  ].filter((change) => change !== false);
  return changes.length > 0 ? changes : ['changed how it is sent'];
}

/** What the filters required of a tool and would no longer. */
export function lostRule(before: Curated, after: Curated): string | undefined {
  if (before.requiresApproval && !after.requiresApproval) return 'its approval';
  return before.excluded && !after.omitted ? 'its exclusion' : undefined;
}

/** The first pin, forced value or transform that holds for a tool and would not for its next definition. */
export function lostGuard(
  before: ToolDefinition,
  after: ToolDefinition,
  overlays: Overlay[] | undefined,
  pins: string[],
) {
  const [was, now] = [overlaid(before, overlays), overlaid(after, overlays)];
  const action = was.actions.find(
    (old) => old.types && !now.actions.some((next) => next.action === old.action && next.types),
  );
  if (action) return `the overlay on ${action.path.join('.')}`;
  if (was.transforms.some((one) => !now.transforms.includes(one))) return 'the transform of its result';
  const placesOf = (tool: ToolDefinition, pin: string) => pinTool(tool, [pin]).places.length;
  const pin = pins.find((name) => placesOf(after, name) < placesOf(before, name));
  return pin && `the pin on ${pin}`;
}
