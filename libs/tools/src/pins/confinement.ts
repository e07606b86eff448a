import { stringifyJson } from '@cadenya/contract/json';
import type { Connection, ToolDefinition } from '../definition';
import { overlaid, viewTool } from '../overlays';
import { sourceOf } from '../sources/registry';
import { foldName } from './names';
import { OURS } from './nested';
import { pinTool } from './top-level';
import { parametersOf, pinsNamedIn } from './uses';

/**
 * What pins of these names would do to a tool. One that `confines` it is in every request. One that only `checks` it has
 * the name of a nested parameter, which the model cannot give another value, but may be able to leave out.
 */
export function confinementOf(tool: ToolDefinition, connection: Connection, pins: string[]) {
  if (pins.length === 0) return { confines: [], checks: [] };
  const policy = overlaid(tool, connection.overlays);
  // An action on a path that the tool does not declare adds nothing to its requests.
  const actions = policy.actions.flatMap(({ action, types }) => (types ? action : []));
  const templates = [connection.baseUrl, connection.headers, sourceOf(tool.binding).templatesOf?.(tool.binding)];
  const declared = pins.filter((pin) => parametersOf(tool).names.has(foldName(pin)));
  const forced = new Set([
    ...actions.flatMap((action) => (action.type === 'pin' ? action.pin.pinnedParameter : [])),
    ...pinsNamedIn([templates, actions]),
    ...pinTool(tool, declared, policy.free).places.map(({ pin }) => pin),
  ]);
  const isMarked = (pin: string) => stringifyJson(viewTool(tool, connection, [pin]).parameters).includes(`"${OURS}"`);
  return {
    confines: pins.filter((pin) => forced.has(pin)),
    checks: declared.filter((pin) => !forced.has(pin) && isMarked(pin)),
  };
}
