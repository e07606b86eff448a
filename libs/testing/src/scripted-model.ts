import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { listen } from './listen';
import { DIALECTS, GEMINI_MODEL, sseFrame } from './model-dialects';

export const MODEL_KEY = 'scripted-model-key';

export const say = (text, options = {}) => ({ chunks: text.match(/\S+\s*/g) ?? [], ...options });

/** `values` may be text, to send arguments that are not JSON. */
export const callTool = (name, values = {}) => ({
  calls: [{ name, text: typeof values === 'string' ? values : JSON.stringify(values) }],
});

export const together = (...replies) => ({
  chunks: replies.flatMap(({ chunks = [] }) => chunks),
  calls: replies.flatMap(({ calls = [] }) => calls),
});

export const fail = (status, message, headers = {}) => ({ status, message, headers });

const listed = (id) => ({
  id,
  supported_parameters: ['tools'],
  pricing: { prompt: '0.000003', completion: '0.000015' },
});

const LOOKUPS = {
  '/v1/key': { data: {} },
  '/v1/models': { data: ['scripted', 'gpt-4.1', 'claude-sonnet-4-5-20250929'].map(listed) },
  '/v1beta/models': { models: [{ name: `models/${GEMINI_MODEL}`, supportedGenerationMethods: ['generateContent'] }] },
};

/**
 * A model that speaks OpenAI's two APIs, Anthropic's and Gemini's.
 * `script(replies)` gives a prompt; a conversation that opens
 * with it gets those replies in turn. A reply may be a function of the request, which is run at each attempt.
 * A reply with `gapMs` pauses between frames, and one with `frames` is sent as it is.
 */
export async function startScriptedModel() {
  const scripts = new Map();
  const requests = [];
  const server = await listen(async (request, response) => {
    const answer = (status, body, more) =>
      response.writeHead(status, { 'content-type': 'application/json', ...more }).end(JSON.stringify(body));
    const { headers } = request;
    const key = headers['x-api-key'] ?? headers['x-goog-api-key'] ?? headers.authorization?.replace('Bearer ', '');
    if (key !== MODEL_KEY) return answer(401, { error: { message: `Incorrect API key provided: ${key}` } });
    if (LOOKUPS[request.path]) return answer(200, LOOKUPS[request.path]);
    const dialect = DIALECTS[request.path];
    if (!dialect) return answer(404, { error: { message: 'No such route' } });

    const body = request.json;
    // The names of a message's files follow its words.
    const prompt = dialect.firstMessage(body)?.split('\nAttached:\n')[0];
    requests.push({ prompt, body, path: request.path, headers });
    const step = scripts.get(prompt)?.[dialect.replies(body)] ?? model.otherwise;
    const reply = typeof step === 'function' ? await step(body) : step;
    if (reply.status) return answer(reply.status, { error: { message: reply.message } }, reply.headers);

    // Every call gets the same id, as with some real servers.
    const calls = (reply.calls ?? []).map((call, index) => ({ id: `call_${index}`, ...call }));
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const frame of reply.frames ?? dialect.frames({ chunks: reply.chunks ?? [], calls, finish: reply.finish })) {
      response.write(sseFrame(frame));
      if (reply.gapMs) await sleep(reply.gapMs);
    }
    return response.end();
  });
  const model = {
    ...server,
    requests,
    /** The reply where no script has one. */
    otherwise: say('OK'),
    script(replies, prompt = `prompt ${randomUUID()}`) {
      scripts.set(prompt, replies);
      return prompt;
    },
    /** The bodies of one conversation's requests. */
    bodiesOf: (prompt) => requests.filter((request) => request.prompt === prompt).map(({ body }) => body),
  };
  return model;
}
