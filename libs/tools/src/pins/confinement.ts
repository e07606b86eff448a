import { stringifyJson } from '@cadenya/contract/json';
import type { Connection, ToolDefinition } from '../definition';
import { overlaid, viewTool } from '../overlays';
import { sourceOf } from '../sources/registry';
import { OURS } from './nested';
import { pinsNamedIn } from './uses';

/**
 * What pins of these names would do to a tool. One that `confines` it is in every request. One that only `checks` it has
 * the name of a nested parameter, which the model cannot give another value, but may be able to leave out.
 */
export function confinementOf(tool: ToolDefinition, connection: Connection, pins: string[]) {
  if (pins.length === 0) return { confines: [], checks: [] };
  // An action on a path that the tool does not declare adds nothing to its requests.
  const actions = overlaid(tool, connection.overlays).actions.flatMap(({ action, types }) => (types ? action : []));
  const templates = [connection.baseUrl, connection.headers, sourceOf(tool.binding).templatesOf?.(tool.binding)];
  const forced = new Set([
    ...actions.flatMap((action) => (action.type === 'pin' ? action.pin.pinnedParameter : [])),
    ...pinsNamedIn([templates, actions]),
    ...viewTool(tool, connection, pins).hiddenPins,
  ]);
  const isMarked = (pin: string) => stringifyJson(viewTool(tool, connection, [pin]).parameters).includes(`"${OURS}"`);
  return {
    confines: pins.filter((pin) => forced.has(pin)),
    checks: pins.filter((pin) => !forced.has(pin) && isMarked(pin)),
  };
}
