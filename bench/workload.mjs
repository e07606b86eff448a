// The loop workload: 20 tools on offer, some calls in turn with 1 KB of JSON each, then an answer in 50 chunks.

export const TOOL_COUNT = 20;
export const CHUNKS = Array.from({ length: 50 }, (_, index) => `word${index} `);
export const ANSWER = CHUNKS.join('');

const NOUNS = `invoice order customer shipment refund coupon ticket report device policy budget contract vendor payroll
  warehouse booking survey license campaign incident asset claim course route permit quote lead ledger receipt tenant
  meter patient parcel recipe sensor shift token venue wallet zone`.split(/\s+/);
const ASPECTS = `record status history owner summary balance address schedule audit comment label limit metric note
  preview rating reminder score setting source target template timeline total usage version warning workflow export
  forecast`.split(/\s+/);

/** Up to 1,200 different tools. */
const toolAt = (index) => {
  const [noun, aspect] = [NOUNS[index % NOUNS.length], ASPECTS[Math.floor(index / NOUNS.length)]];
  return { name: `get_${noun}_${aspect}`, description: `Fetches the ${aspect} of one ${noun} by its id.` };
};
const toolsUpTo = (length) => Array.from({ length }, (_, index) => toolAt(index));

export const toolFor = (step) => toolAt(step % TOOL_COUNT).name;
export const queryFor = (calls) => `${NOUNS.slice(0, calls).join(', ')} record`;

/** The prompt tells the model how many calls to make, how long each reply takes to start, and the gap between chunks. */
export const promptFor = ({ calls, thinkMs = 0, gapMs = 0 }) =>
  `Make ${calls} calls. Think for ${thinkMs} ms, and pause for ${gapMs} ms.`;

export function scriptOf(prompt) {
  const [calls, thinkMs, gapMs] = prompt.match(/\d+/g).map(Number);
  return { calls, thinkMs, gapMs };
}

export const TOOLS = toolsUpTo(TOOL_COUNT).map((tool) => ({
  type: 'function',
  function: { ...tool, parameters: { type: 'object', properties: { id: { type: 'string' } }, required: ['id'] } },
}));

const parameters = [{ name: 'id', in: 'path', required: true, schema: { type: 'string' } }];
export const documentOf = (count) => ({
  openapi: '3.1.0',
  paths: Object.fromEntries(
    toolsUpTo(count).map(({ name, description }) => [
      `/${name}/{id}`,
      { get: { operationId: name, description, parameters } },
    ]),
  ),
});

/** Adds one streamed chunk to the assistant message that is being put together. */
export function accumulate(message, chunk) {
  const delta = chunk.choices[0]?.delta ?? {};
  message.content += delta.content ?? '';
  for (const { index, id, function: part } of delta.tool_calls ?? []) {
    message.tool_calls ??= [];
    message.tool_calls[index] ??= { id, type: 'function', function: { name: part.name, arguments: '' } };
    message.tool_calls[index].function.arguments += part.arguments;
  }
}

/** The loop of a peer that has none of its own, given its way to ask the model and to call a tool. */
export async function loop(prompt, askModel, callTool) {
  const messages = [{ role: 'user', content: prompt }];
  for (;;) {
    const message = await askModel(messages);
    if (!message.tool_calls) return message.content;
    messages.push(message);
    for (const { id, function: call } of message.tool_calls) {
      messages.push({
        role: 'tool',
        tool_call_id: id,
        content: await callTool(`/${call.name}/${JSON.parse(call.arguments).id}`),
      });
    }
  }
}
