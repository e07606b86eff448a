import { McpAnnotations, type SkippedOperation } from '@cadenya/contract';
import { type JsonObject, cleanText, isObject, objectAt } from '@cadenya/contract/json';
import { redact } from '@cadenya/egress';
import { DocumentError, sampleOf, withHash } from '@cadenya/openapi';
import { z } from 'zod';
import { addCredentials } from '../../credentials';
import { CallError, type Connection, type ToolDefinition } from '../../definition';
import { defineTool, llmNameOf } from '../../own-tool';
import { addressOf } from '../../request';
import { plainRoot, withSharedDefinitions } from '../../schema';
import { schemaProblem } from '../../schema-problem';
import { type Steps, inSlices } from '../../steps';
import type { ListContext, Listed } from '../tool-source';
import { findServer } from './find-server';
import { Exchange } from './link';
import { failureOf, takeSession } from './request';
import { McpError, type McpServer, type Means } from './server';
import { askForTools } from './session';

const LIST_TIMEOUT_MS = 45_000;
const PAGE_LIMIT = 500;
const TOOL_LIMIT = 10_000;
const ARGUMENT_NAME = /^[a-zA-Z0-9_.-]{1,64}$/;

const ListedTool = z.object({
  name: z.string().min(1).max(512),
  title: z.string().nullish(),
  description: z.string().nullish(),
  inputSchema: z.custom<JsonObject>(isObject).nullish(),
  annotations: McpAnnotations.optional().catch(undefined),
  outputSchema: z.unknown().optional(),
  execution: z.unknown().optional(),
});

async function readPages(readPage: (params: JsonObject) => Promise<JsonObject>): Promise<unknown[]> {
  const listed: unknown[] = [];
  const cursors = new Set<string>();
  for (let params = {}; cursors.size < PAGE_LIMIT;) {
    const { tools, nextCursor } = await readPage(params);
    if (!Array.isArray(tools)) throw new McpError('Its answer holds no list of tools.');
    if (tools.length + listed.length > TOOL_LIMIT) throw new McpError(`It has over ${TOOL_LIMIT} tools.`);
    listed.push(...(tools as unknown[]));
    // An empty cursor is still a cursor.
    if (typeof nextCursor !== 'string' || cursors.has(nextCursor)) return listed;
    cursors.add(nextCursor);
    params = { cursor: nextCursor };
  }
  throw new McpError(`Its list goes on for over ${PAGE_LIMIT} pages.`);
}

/** The list comes from the session in which the tools will be called, since it may depend on what was called there. */
async function readList(server: McpServer, means: Means) {
  for (let attempt = 1; ; attempt++) {
    const lease = await takeSession(server, means);
    const { session } = lease;
    let exchange!: Exchange;
    try {
      const listed = await readPages((params) =>
        session.request((exchange = new Exchange(means)), askForTools(params)),
      );
      lease.release();
      return { listed, hasTasks: Boolean(session.client.getServerCapabilities()?.tasks?.requests?.tools?.call) };
    } catch (error) {
      const { cause, isPassing } = await failureOf(error, exchange, lease);
      if (!isPassing || attempt > 1) throw new McpError(cause);
    }
  }
}

/** A schema whose arguments have names that providers take, and the way back to the server's names. */
function withSafeNames(schema: JsonObject) {
  const properties = objectAt(schema.properties);
  const unsafe = Object.keys(properties).filter((name) => !ARGUMENT_NAME.test(name));
  if (unsafe.length === 0) return { parameters: schema };
  const safe = new Map<unknown, string>(unsafe.map((name) => [name, withHash(llmNameOf(name), name)]));
  const parameters = {
    ...schema,
    properties: Object.fromEntries(
      Object.entries(properties).map(([name, member]) => [safe.get(name) ?? name, member]),
    ),
    ...(Array.isArray(schema.required) && { required: schema.required.map((name: unknown) => safe.get(name) ?? name) }),
  };
  return { parameters, renamed: Object.fromEntries(unsafe.map((name) => [safe.get(name)!, name])) };
}

function whyUnusable({ inputSchema, execution }: z.infer<typeof ListedTool>, hasTasks: boolean): string | undefined {
  // On a server that declares no tasks, the mark means nothing and a plain call is the only kind.
  if (hasTasks && objectAt(execution).taskSupport === 'required')
    return 'it runs only as a task, which is not supported';
  const problem = schemaProblem(inputSchema ?? {});
  return problem && `its inputSchema cannot be used: ${problem}`;
}

/** A server may write its caller's credentials into what it lists. */
const redacted = (entry: unknown, hidden: string[]): unknown =>
  JSON.parse(
    JSON.stringify(entry),
    hidden.length > 0 ? (_, value: unknown) => (typeof value === 'string' ? redact(value, hidden) : value) : undefined,
  );

function* definitionsOf(listed: unknown[], hasTasks: boolean, hidden: string[]): Steps<Listed> {
  const byKey = new Map<string, ToolDefinition>();
  const skipped: SkippedOperation[] = [];
  for (const [index, raw] of listed.entries()) {
    const entry = redacted(raw, hidden);
    yield;
    const { data: tool, error } = ListedTool.safeParse(entry);
    const schema = tool?.inputSchema ?? {};
    const reason = tool
      ? whyUnusable(tool, hasTasks)
      : `its ${error.issues[0]?.path.join('.') || 'entry'} is not valid`;
    if (!tool || reason) {
      const { name } = objectAt(entry);
      const operation = typeof name === 'string' ? cleanText(name.slice(0, 200)) : `tool ${index + 1}`;
      skipped.push({ operation, reason: reason! });
      continue;
    }
    yield;
    const { name, annotations } = tool;
    const key = cleanText(name);
    const { parameters, renamed } = withSafeNames(plainRoot(withSharedDefinitions(schema)));
    const inputSchema = JSON.stringify(schema).includes('"x-mcp-header"') ? schema : undefined;
    const given = { name, title: tool.title ?? annotations?.title, description: tool.description ?? '', parameters };
    const definition = defineTool(key, given, { type: 'mcp', name, annotations, renamed, inputSchema });
    const sample = sampleOf(tool.outputSchema);
    if (!byKey.has(key)) byKey.set(key, sample ? { ...definition, response: { sample } } : definition);
  }
  const tools = [...byKey.values()];
  const uses = new Map<string, number>();
  for (const { name } of tools) uses.set(name, (uses.get(name) ?? 0) + 1);
  // A name that needed no change keeps it, whatever the order of the list.
  for (const tool of tools)
    if (tool.name !== tool.key && uses.get(tool.name)! > 1) tool.name = withHash(tool.name, tool.key);
  return { tools, skipped };
}

/** A server's tools. Throws a `CallError` for a missing secret, pin or stdio server, and else a `DocumentError`. */
export async function listMcpTools(connection: Connection, context: ListContext): Promise<Listed> {
  const { http, credentials, pins = {}, owner, stdio, watch } = context;
  const address = addressOf(connection.baseUrl ?? '', connection, pins);
  const { base, headers, hidden } = addCredentials(address, credentials);
  const secrets = () => [...hidden, ...(context.hidden?.() ?? [])];
  try {
    const server = await findServer({ declaredOrigin: address.declaredOrigin, base, headers }, owner, stdio);
    hidden.push(...server.hidden);
    const { listed, hasTasks } = await readList(server, { http, watch, signal: AbortSignal.timeout(LIST_TIMEOUT_MS) });
    return await inSlices(definitionsOf(listed, hasTasks, secrets()));
  } catch (error) {
    if (error instanceof CallError) throw error;
    const cause = cleanText(redact((error as Error).message, secrets()).slice(0, 1200));
    throw new DocumentError(`The MCP server's tools could not be listed. ${cause}`);
  }
}
