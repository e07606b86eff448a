import { type JsonObject, parseJson, stringifyQuotingExact } from '@cadenya/contract/json';
import { EgressError } from '@cadenya/egress';
import { type CallToolResult, ProtocolError, type Tool } from '@modelcontextprotocol/client';
import type { Binding } from '../definition';
import { type Answer, binaryContent, outcomeUnknown } from '../outcome';
import { McpError, type McpServer, NO_TIMEOUT, Session } from './session';
import { addsTo, exactText } from './structured-content';
import { type Means, Use } from './wire';

interface McpCall {
  binding: Binding & { type: 'mcp' };
  /** The name and the arguments, as JSON. */
  params: string;
  isWrite: boolean;
}

function answerOf({ content, structuredContent, isError }: CallToolResult, { received }: Use): Answer {
  const texts: string[] = [];
  const binaries: ReturnType<typeof binaryContent>[] = [];
  const addBinary = (data: string, type = '') => binaries.push(binaryContent(Buffer.from(data, 'base64'), type));
  for (const block of content) {
    if (block.type === 'text') texts.push(block.text);
    else if (block.type === 'resource_link') texts.push(`[${block.name}](${block.uri})`);
    else if (block.type !== 'resource') addBinary(block.data, block.mimeType);
    else if ('text' in block.resource) texts.push(block.resource.text);
    else addBinary(block.resource.blob, block.resource.mimeType);
  }
  if (addsTo(texts, structuredContent)) texts.push(exactText(structuredContent, received));
  const text = texts.join('\n');
  const silence = isError ? 'The tool failed and did not say why.' : 'The tool answered with no content.';
  return {
    kind: isError ? 'error' : 'result',
    text,
    note: binaries.map(({ note }) => note).join('\n') || (text ? '' : silence),
    media: binaries.flatMap(({ media }) => media),
  };
}

/** What a failed call comes to, or undefined if it is safe and worthwhile to try it on a new session. */
function failureOf(
  error: unknown,
  use: Use,
  session: Session,
  isWrite: boolean,
  mayRetry: boolean,
): Answer | undefined {
  const { refusal } = use;
  // A server refuses a session that it has forgotten before it looks at the call. Many say 400 for that.
  if (mayRetry && (refusal === 404 || (refusal === 400 && session.reused))) return undefined;
  if (error instanceof ProtocolError) return { kind: 'error', text: `MCP error ${error.code}: ${error.message}` };
  const cause = refusal ? `HTTP ${refusal}: ${(error as Error).message}` : (error as Error).message;
  const mayHaveRun = refusal
    ? refusal === 502 || refusal === 504
    : use.called && (!(error instanceof EgressError) || error.mayHaveArrived);
  if (isWrite && mayHaveRun) return outcomeUnknown(cause);
  const interrupted = error instanceof EgressError && error.failure === 'interrupted';
  return mayRetry && interrupted ? undefined : { kind: 'error', text: cause };
}

/** Calls a tool of a remote MCP server. A write that may have been processed is never sent again. */
export async function callMcpTool(server: McpServer, means: Means, call: McpCall): Promise<Answer> {
  const { name, inputSchema = { type: 'object' } } = call.binding;
  // Given a definition, the SDK lists nothing and judges no answer by its schema.
  const options = { ...NO_TIMEOUT, signal: means.signal, toolDefinition: { name, inputSchema } as Tool };
  const params = parseJson(call.params) as { arguments: JsonObject };
  // The wire writes the body. The SDK copies some arguments into headers, where a string keeps a number's digits.
  const quoted = JSON.parse(stringifyQuotingExact(params)) as { name: string };
  for (let attempt = 1; ; attempt++) {
    const use = new Use(means, params.arguments);
    const session = await Session.open(server, use).catch((error: unknown) => {
      if (error instanceof McpError) return error;
      throw error;
    });
    if (session instanceof McpError) return { kind: 'error', text: session.message };
    try {
      const result = await session.within(session.client.callTool(quoted, options));
      const answer = answerOf(result, use);
      session.release();
      return answer;
    } catch (error) {
      if (error instanceof ProtocolError && !use.refusal) session.release();
      else void session.close();
      const answer = failureOf(error, use, session, call.isWrite, attempt === 1 && !means.signal.aborted);
      if (answer) return answer;
    }
  }
}
