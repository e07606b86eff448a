// Plays recorded conversations through any server by its public API, with a model and an API that answer as recorded.
import { deepStrictEqual } from 'node:assert';
import { isDeepStrictEqual } from 'node:util';
import { NEVER_ASK, objectiveAt } from './app';
import { until } from './listen';
import { MODEL_KEY, fail, startScriptedModel } from './scripted-model';
import { readShared } from './shared-data';
import { jsonBody, openApi, startUpstream } from './upstream';

/** A recording stops at a user's message or a tool's result, and the model has to answer that too. */
export const CLOSING = { role: 'assistant', content: 'Goodbye.' };

/** The two ways in which a request may differ: the server puts an empty answer into words, and tells the date. */
const NO_CONTENT = 'HTTP 200, with no content.';
const DATE = /\n(\n|\[From the system: )Today is \w+, [\d-]+ \(UTC\)\.\]?$/;

/** The tau-bench conversations, each a list of messages in Chat Completions form. All have the same system prompt. */
export function readRecordings() {
  const read = (name) => JSON.parse(readShared('conversations', name));
  const conversations = read('gpt-4o-airline.json.gz').map(({ traj }) => traj);
  const tools = read('airline-tools.json').map((tool) => tool.function);
  return { conversations, tools, systemPrompt: conversations[0][0].content };
}

export const callsOf = (message) => (message.tool_calls ?? []).map(({ id, function: call }) => ({ id, ...call }));

/** The bytes of what was said, sent to tools and returned by them, without the system prompt. */
export const textBytesOf = (messages) =>
  messages
    .filter(({ role }) => role !== 'system')
    .flatMap((message) => [message.content ?? '', ...callsOf(message).map((call) => call.arguments)])
    .reduce((bytes, text) => bytes + Buffer.byteLength(text), 0);

/** The server gives calls ids of its own, so a result names its call by its place in the reply. */
export function comparable(messages) {
  let ids = [];
  return messages.map((message) => {
    const [{ role, tool_call_id: id }, content] = [message, message.content && message.content.replace(DATE, '')];
    if (role === 'tool') return { role, content: content || NO_CONTENT, call: ids.indexOf(id) };
    const calls = callsOf(message);
    ids = calls.map((call) => call.id);
    return { role, content, calls: calls.map((call) => [call.name, call.arguments]) };
  });
}

export function documentOf(tools) {
  const operationOf = ({ name, description, parameters: schema }) => ({
    operationId: name,
    description,
    // A body with no properties would become one argument, named `body`.
    requestBody: Object.keys(schema.properties).length > 0 ? jsonBody(schema.properties, schema.required) : undefined,
  });
  return openApi(Object.fromEntries(tools.map((tool) => [`/${tool.name}`, { post: operationOf(tool) }])));
}

export async function createAgent(api, { model, upstream, systemPrompt }) {
  const metadata = { name: 'recorded', externalId: 'recorded' };
  const create = async (path, spec, more) => (await api.post(path, { metadata, spec, ...more })).metadata.id;
  for (const { host } of [model, upstream])
    await api.post('/v1/account/trusted_endpoints', { metadata: { name: 'stand-in' }, spec: { host } });
  await create('~/ai_provider_keys', {
    provider: 'AI_PROVIDER_OPENAI_COMPATIBLE',
    credentials: { type: 'apiKey', apiKey: { apiKey: MODEL_KEY } },
    config: { type: 'openaiCompatible', openaiCompatible: { baseUrl: `${model.url}/v1` } },
  });
  const openapi = { type: 'url', url: upstream.documentUrl, ...NEVER_ASK };
  const toolSetId = await create('~/tool_sets', { adapter: { type: 'openapi', openapi } });
  const spec = {
    systemPromptTemplate: systemPrompt,
    modelConfig: { modelId: 'recorded.scripted' },
    assignments: [{ type: 'toolSetId', toolSetId }],
  };
  const agentId = await create('~/agents', {}, { defaultVariation: { metadata, spec } });
  await api.post(`~/agents/${agentId}:publish`);
  return agentId;
}

/** Runs `work` on each item, `atOnce` at a time, and gives the results in order. The first failure stops the rest. */
export async function mapConcurrently(items, atOnce, work) {
  const [results, queue] = [[], [...items.entries()]];
  async function drain() {
    for (let next; (next = queue.shift());) results[next[0]] = await work(next[1]);
  }
  await Promise.all(Array.from({ length: atOnce }, drain)).finally(() => queue.splice(0));
  return results;
}

/**
 * Sets up an agent with these tools and this system prompt, through the client `api` of a server on this machine.
 * Playing fails at the first model request or tool call that differs from the recording.
 */
export async function startPlayer(api, { tools, systemPrompt }) {
  const [model, upstream] = await Promise.all([startScriptedModel(), startUpstream(documentOf(tools))]);
  const close = () => [model, upstream].forEach((standIn) => standIn.close());
  const agentId = await createAgent(api, { model, upstream, systemPrompt }).catch((error) => {
    close();
    throw error;
  });
  // Nothing is added to a request to say whose it is. So two conversations with the same opening take turns, and so do
  // two calls with the same arguments.
  const [lastByOpening, expectedCalls] = [new Map(), new Set()];
  let failure;

  const expected = (path, values) =>
    [...expectedCalls].find((call) => call.path === path && isDeepStrictEqual(call.values, values));

  upstream.answer = ({ path, text }) => {
    const call = expected(path, text ? JSON.parse(text) : {});
    if (!expectedCalls.delete(call)) failure ??= new Error(`No recording has this call now: ${path} ${text}`);
    return call ? { headers: { 'content-type': 'text/plain' }, body: call.result } : { status: 400 };
  };

  async function expectCall(call, result) {
    const wanted = { path: `/${call.name}`, values: JSON.parse(call.arguments), result };
    await until(() => !expected(wanted.path, wanted.values) && expectedCalls.add(wanted), `a turn for ${call.name}`);
  }

  async function reply(played, at, request) {
    const { messages } = played;
    try {
      deepStrictEqual(comparable(request.messages), comparable(messages.slice(0, at)));
      const calls = callsOf(messages[at]);
      for (const [index, call] of calls.entries()) await expectCall(call, messages[at + 1 + index].content);
      Object.assign(played, { position: at + 1, lastRequest: request });
      return {
        chunks: messages[at].content?.split(/(?<=\n)/),
        calls: calls.map(({ id, name, arguments: text }) => ({ id, name, text })),
      };
    } catch (error) {
      failure ??= error;
      return fail(400, 'This request differs from the recording.');
    }
  }

  async function playRest(played, opening) {
    const { messages } = played;
    const replies = messages.flatMap(({ role }, at) => (role === 'assistant' ? [reply.bind(null, played, at)] : []));
    model.script(replies, opening);
    while (played.position < messages.length) {
      const { content } = messages[played.position];
      const nextTurn = messages.findIndex(({ role }, at) => role === 'user' && at > played.position);
      if (played.objective) await played.objective.continue(content);
      else {
        const { metadata } = await api.post('~/objectives', { agentId, firstUserMessage: content });
        played.objective = objectiveAt(api, metadata.id);
      }
      const end = nextTurn < 0 ? messages.length : nextTurn;
      await until(() => failure ?? played.position === end, `message ${end} of ${played.objective.id}`, 120_000);
      if (failure) throw failure;
      await played.objective.untilIdle();
    }
    return played;
  }

  /** Adds messages to a conversation that has been played, and plays them. */
  function resume(played, more) {
    played.messages.push(...more, ...(more.at(-1).role === 'assistant' ? [] : [CLOSING]));
    const opening = played.messages[1].content;
    const done = Promise.resolve(lastByOpening.get(opening)).then(() => playRest(played, opening));
    lastByOpening.set(opening, done);
    return done;
  }

  /** Gives the `objective`, its `messages`, and the body of its model's `lastRequest`. */
  const play = ([system, ...rest]) => resume({ messages: [system], position: 1 }, rest);

  return {
    model,
    upstream,
    resume,
    playAll: (conversations, atOnce = 32) => mapConcurrently(conversations, atOnce, play),
    close,
  };
}
