import { isUtf8 } from 'node:buffer';
import { randomUUID } from 'node:crypto';
import { text as readAll } from 'node:stream/consumers';
import { type HttpClient, type OutboundRequest, bodyOf } from '@cadenya/egress';
import { CallError, type Credentials, type PreparedCall, prepare, send } from '@cadenya/tools';
import { CliError, print } from '../terminal';
import type { ToolsOptions } from './command';
import { findTool, withApi } from './with-api';

function formatRequest({ method, url, headers = {}, body }: OutboundRequest): string {
  const head = [`${method} ${url}`, ...Object.entries(headers).map(([name, value]) => `${name}: ${value}`)].join('\n');
  if (body === undefined) return head;
  const bytes = Buffer.from(body);
  return `${head}\n\n${isUtf8(bytes) ? bytes.toString() : `(${bytes.length} bytes that are not text)`}`;
}

/** Takes the path of a real call up to the network, so that what is printed is what would be sent. */
async function rehearse(prepared: PreparedCall, callId: string): Promise<string> {
  let request: OutboundRequest | undefined;
  const http: HttpClient = async (outbound) => {
    request = outbound;
    return { status: 204, headers: {}, body: bodyOf(''), url: new URL(outbound.url) };
  };
  const credentials: Credentials = {
    find: (name) => ({ value: `secrets.${name}`, source: 'RESOLVED_SECRET_SOURCE_WORKSPACE' }),
  };
  const { text } = await send(prepared, { callId, http, credentials });
  if (!request) throw new CliError(text);
  return formatRequest(request);
}

export async function call(name: string, given: string, options: ToolsOptions): Promise<void> {
  const argumentsText = given === '-' ? await readAll(process.stdin) : given;
  await withApi(options, async (api, { connection, credentials, http }) => {
    const tool = findTool(api, name);
    if (!connection.baseUrl && !tool.binding.operation.serverUrl) {
      throw new CliError('The document does not say where its API is. Add --base-url.');
    }
    let prepared: PreparedCall;
    try {
      prepared = prepare(tool, connection, argumentsText);
    } catch (error) {
      throw error instanceof CallError ? new CliError(error.message) : error;
    }
    const callId = randomUUID();
    if (options.dryRun) return print(await rehearse(prepared, callId));
    const { kind, text } = await send(prepared, { callId, http, credentials });
    if (kind !== 'result') throw new CliError(text);
    print(text);
  });
}
