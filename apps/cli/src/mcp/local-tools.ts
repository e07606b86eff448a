import { LOOPBACK_NAMES, type ServedTool } from '@cadenya/gateway';
import { type Connection, type OpenApiTool, withHash } from '@cadenya/tools';
import { type LocalAccess, connect } from '../local/connect';
import { authOf, isWebUrl } from '../local/options';
import { CliError } from '../terminal';
import type { CallingOptions } from './options';
import { selectTools } from './select-tools';

/** One document's tools. It is plain data, which `mcp export` writes into its package. */
export interface Api {
  spec: string;
  title: string;
  version: string;
  schemes: NonNullable<Connection['defaultSchemes']>;
  tools: OpenApiTool[];
}

export interface LocalTool extends ServedTool {
  definition: OpenApiTool;
  spec: string;
}

/** A bare host keeps the scheme of the server that it replaces. With none to keep, only loopback goes without TLS. */
function schemeFor(host: string, serverUrl: string): string {
  if (isWebUrl(serverUrl)) return serverUrl.startsWith('http:') ? 'http' : 'https';
  return LOOPBACK_NAMES.includes(host.replace(/:\d+$/, '')) ? 'http' : 'https';
}

/** The origin that --host stands for. */
export function originOf(host: string, serverUrl = ''): string {
  const url = URL.parse(isWebUrl(host) ? host : `${schemeFor(host, serverUrl)}://${host}`);
  if (!url || url.href !== `${url.origin}/`) {
    throw new CliError(
      '--host must be a host or an origin, such as http://localhost:8080. For a path, use --base-url.',
      2,
    );
  }
  return url.origin;
}

function atHost(tool: OpenApiTool, host: string): OpenApiTool {
  const { operation } = tool.binding;
  const path = URL.parse(operation.serverUrl)?.pathname.replace(/\/$/, '') ?? '';
  const serverUrl = originOf(host, operation.serverUrl) + path;
  return { ...tool, binding: { ...tool.binding, operation: { ...operation, serverUrl } } };
}

/** The tools to serve, under names that differ across documents. */
export function toolsOf(apis: Api[], options: CallingOptions): LocalTool[] {
  const names = new Set<string>();
  const all = apis.flatMap(({ spec, tools }, index) =>
    tools.map((tool): LocalTool => {
      const name = names.has(tool.name) ? withHash(tool.name, `${index} ${tool.key}`) : tool.name;
      names.add(name);
      return { name, spec, definition: options.host ? atHost(tool, options.host) : tool };
    }),
  );
  return selectTools(all, options);
}

export const serverOf = ({ definition }: LocalTool, { baseUrl }: CallingOptions) =>
  URL.parse(baseUrl ?? definition.binding.operation.serverUrl)?.origin;

export function checkServers(tools: LocalTool[], options: CallingOptions): void {
  const lost = tools.find(({ spec }) => !tools.some((tool) => tool.spec === spec && serverOf(tool, options)));
  if (lost) throw new CliError(`${lost.spec} does not say where its API is. Add --host or --base-url.`);
}

/** The way to one document's API, with the --auth of its own schemes. */
export function accessFor({ spec, schemes }: Api, options: CallingOptions, env: NodeJS.ProcessEnv): LocalAccess {
  const own = Object.entries(authOf(options)).filter(([scheme]) => schemes.some(({ name }) => name === scheme));
  // With --host the user has chosen every server, as with a local file.
  const access = connect({ ...options, spec: options.host ? '' : spec, auth: own.map((pair) => pair.join('=')) }, env);
  access.connection.defaultSchemes = schemes.filter(({ name }) => own.some(([scheme]) => scheme === name));
  return access;
}
