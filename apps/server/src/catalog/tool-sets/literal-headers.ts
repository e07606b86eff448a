import { type Adapter, secretKey } from '@cadenya/contract';
import { type ToolDefinition, isCredentialHeader, sourceOf } from '@cadenya/tools';
import { newToken } from '../../identity/accounts/tokens';
import { invalid } from '../../platform/http/api-error';
import {
  CHALLENGE_TOKEN,
  HEADER_FIELDS,
  MASK,
  adapterField,
  fieldsIn,
  literalName,
  mapValues,
  placeholder,
  withFields,
} from './adapter';

/** Literal credentials, under the names of the secrets that stand for them. */
export type Literals = Record<string, string>;

const OF_TOOL = 'TOOL_';
const prefixOf = (toolId: string) => secretKey(`${toolId}:`);
const only = (literals: Literals, keeps: (name: string) => boolean) =>
  Object.fromEntries(Object.entries(literals).filter(([name]) => keeps(name)));

/** The literals of a set's HTTP tools, which are sealed together with the set's own. */
export const ofTools = (literals: Literals) => only(literals, (name) => name.startsWith(OF_TOOL));
export const withoutTool = (literals: Literals, toolId: string) =>
  only(literals, (name) => !name.startsWith(prefixOf(toolId)));

export const isLiteralCredential = (header: string, value: string) =>
  Boolean(value) && isCredentialHeader(header) && !/\{[{%]|<<\s*secrets/.test(value);

/** Moves the literal credentials of some headers into `literals`. `owner` names the headers there, and `field` in errors. */
function mask(headers: Literals | undefined, owner: string, field: string, known: Literals, literals: Literals) {
  return mapValues(headers, (header, value) => {
    if (value !== MASK && !isLiteralCredential(header, value)) return value;
    const literal = value === MASK ? known[literalName(owner, header)] : value;
    if (literal === undefined) throw invalid(`${field}.${header}`, 'is a mask; give the real value');
    literals[literalName(owner, header)] = literal;
    return MASK;
  });
}

/** Takes literal credentials out of an adapter, to be sealed. `known` has those that were sealed before. */
export function maskLiterals(adapter: Adapter, known: Literals) {
  const literals = ofTools(known);
  if (sourceOf(adapter).challengeHeader) literals[CHALLENGE_TOKEN] = known[CHALLENGE_TOKEN] ?? newToken('chal');
  let masked = adapter;
  for (const field of HEADER_FIELDS) {
    const headers = mask(fieldsIn(adapter)[field], field, adapterField(adapter, field), known, literals);
    if (headers) masked = withFields(masked, { [field]: headers });
  }
  return { masked, literals };
}

/** The same for a written tool. It gives all that the tool's set is to have sealed. */
export function maskToolLiterals(tool: ToolDefinition, known: Literals) {
  const { binding, key } = tool;
  const own = sourceOf(binding).authoring?.headers;
  if (!own) return { masked: tool, literals: known };
  const literals = withoutTool(known, key);
  const headers = mask(own.of(binding), key, `spec.config.${binding.type}.headers`, known, literals) ?? {};
  const sealed = Object.keys(headers)
    .filter((header) => headers[header] === MASK)
    .map((header) => [header, placeholder(literalName(key, header))] as const);
  if (sealed.length === 0) return { masked: tool, literals };
  return { masked: { ...tool, binding: own.withSealed(binding, headers, Object.fromEntries(sealed)) }, literals };
}
