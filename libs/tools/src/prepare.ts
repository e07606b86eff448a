import { type JsonObject, getOwn, isObject, parseJson, objectAt } from '@cadenya/contract/json';
import { ArgumentError } from '@cadenya/openapi';
import { CallError, type Connection, type Effect, type Pins, type ToolDefinition, effectOf } from './definition';
import { type ObjectiveFacts, applyOverlays, overlaid, scopeOf, viewTool } from './overlays';
import { applyPins, pinTool } from './pin-parameters';
import { type PreparedRequest, requestOf } from './request';
import type { Transforms } from './transform';
import { type Violation, refuseViolations, violationsOf } from './validate';

const DEFAULT_CONTENT_TIMEOUT_MS = 86_400_000;

export interface PreparedCall {
  /** The final arguments, pinned values included. */
  arguments: JsonObject;
  effect: Effect;
  binding: ToolDefinition['binding'];
  request: PreparedRequest;
  /** Set when nothing is to be sent: the call waits this long for its content. */
  waitMs?: number;
  transforms?: Transforms;
}

export function parseArguments(text: string): JsonObject {
  let values: unknown;
  try {
    values = text.trim() ? parseJson(text) : {};
  } catch {
    throw new CallError('The arguments are not valid JSON, or were cut off. Send the whole call again.');
  }
  if (!isObject(values)) throw new CallError('The arguments must be a JSON object.');
  return values;
}

/** Dropping an argument that goes nowhere would let the model believe that it had an effect. */
function refuseUnknown(values: JsonObject, tool: ToolDefinition, connection: Connection, pins: Pins): void {
  if (tool.binding.type !== 'openapi' || tool.parameters.additionalProperties) return;
  const unknown = Object.keys(values).filter((key) => !Object.hasOwn(objectAt(tool.parameters.properties), key));
  if (unknown.length === 0) return;
  const { properties } = viewTool(tool, connection, Object.keys(pins)).parameters;
  const offered = Object.keys(objectAt(properties)).join(', ') || 'none';
  throw new CallError(`This tool has no argument called ${unknown.join(', ')}. It takes: ${offered}.`);
}

function validate(values: JsonObject, schema: JsonObject, forced: { pin?: string; path: string[] }[]): void {
  const discreet = (violation: Violation): Violation => {
    const place = forced.find(({ path }) => path.every((name, index) => violation.path[index] === name));
    const what = place?.pin ? `The pinned parameter "${place.pin}"` : 'A value that the tool set supplies';
    return place ? { path: [], message: `${what} does not fit this tool.` } : violation;
  };
  refuseViolations(violationsOf(values, schema).map(discreet));
}

/** The first half of a call: parse, overlay, pin, validate and build. It has no effect, and throws only a `CallError`. */
export function prepare(
  tool: ToolDefinition,
  connection: Connection,
  argumentsText: string,
  pins: Pins = {},
  objective?: ObjectiveFacts,
): PreparedCall {
  try {
    const { binding } = tool;
    const values = parseArguments(argumentsText);
    for (const { argument } of binding.type === 'openapi' ? binding.operation.parameters : []) {
      if (getOwn(values, argument) === null) delete values[argument];
    }
    const policy = overlaid(tool, connection.overlays);
    const scope = scopeOf(pins, objective);
    const supplied = applyOverlays(values, tool, policy, scope);
    const pinned = pinTool(tool, Object.keys(pins));
    applyPins(values, tool, pinned, pins);
    refuseUnknown(values, tool, connection, pins);
    validate(values, policy.enforced, [...pinned.places, ...supplied]);

    const request = requestOf(tool, connection, values, pins);
    const call: PreparedCall = { arguments: values, effect: effectOf(tool), binding, request };
    if (binding.type === 'bare' && !binding.alwaysSetResult)
      call.waitMs = connection.contentTimeoutMs ?? DEFAULT_CONTENT_TIMEOUT_MS;
    if (policy.transforms.length > 0) {
      const names = { name: binding.type === 'mcp' ? binding.name : tool.name, llm_tool_name: tool.name };
      call.transforms = { actions: policy.transforms, scope: { ...scope, parameters: values, tool: names } };
    }
    return call;
  } catch (error) {
    if (error instanceof ArgumentError) throw new CallError(error.message);
    if (error instanceof RangeError) throw new CallError('The arguments nest too deeply.');
    throw error;
  }
}
