import { stringifyJson } from '@cadenya/contract/json';
import type { Connection, ToolDefinition } from '../definition';
import { overlaid, viewTool } from '../overlays';
import { typesAt } from '../schema-walk';
import { sourceOf } from '../sources/registry';
import { rootOf } from '../tool-facts';
import { foldName } from './names';
import { OURS } from './nested';
import { pinTool } from './top-level';
import { parametersOf, pinsNamedIn } from './uses';

interface Place {
  pin?: string;
  path: string[];
}

/**
 * What pins of these names would do to a tool. One that `confines` it is in every request. One that only `checks` it is
 * on a nested parameter, which the model cannot give another value, but may be able to leave out.
 */
export function confinementOf(tool: ToolDefinition, connection: Connection, pins: string[]) {
  if (pins.length === 0) return { confines: [], checks: [] };
  const [source, policy] = [sourceOf(tool.binding), overlaid(tool, connection.overlays)];
  const isSent = ({ path }: Place) => !source.dropsArgument?.(tool.binding, path[0]!);
  const isInList = ({ path }: Place) =>
    path.some((_, length) => length > 0 && typesAt(rootOf(tool), path.slice(0, length))?.includes('array'));

  const declared = pins.filter((pin) => parametersOf(tool).names.has(foldName(pin)));
  // An action on a path that the tool does not declare adds nothing to its requests.
  const written = policy.actions.flatMap(({ action, path, types }) => {
    const names = action.type === 'pin' ? [action.pin.pinnedParameter] : pinsNamedIn(action);
    return types ? names.map((pin): Place => ({ pin, path })) : [];
  });
  const places = [...written, ...pinTool(tool, declared, policy.free).places].filter(isSent);
  const forced = new Set([
    ...pinsNamedIn([connection.baseUrl, connection.headers, source.templatesOf?.(tool.binding)]),
    ...places.flatMap((place) => (isInList(place) ? [] : place.pin)),
  ]);
  const isMarked = (pin: string) => stringifyJson(viewTool(tool, connection, [pin]).parameters).includes(`"${OURS}"`);
  const isChecked = (pin: string) => places.some((one) => one.pin === pin) || (declared.includes(pin) && isMarked(pin));
  return {
    confines: pins.filter((pin) => forced.has(pin)),
    checks: pins.filter((pin) => !forced.has(pin) && isChecked(pin)),
  };
}
