// The floor: the same HTTP exchanges with nothing stored.
import { createParser } from 'eventsource-parser';
import { request } from 'undici';
import { serveParent } from '../drive.mjs';
import { TOOLS, accumulate, loop } from '../workload.mjs';

const { STAND_INS } = process.env;

async function askModel(messages) {
  const body = JSON.stringify({ model: 'scripted', stream: true, tools: TOOLS, messages });
  const response = await request(`${STAND_INS}/v1/chat/completions`, { method: 'POST', body });
  const message = { role: 'assistant', content: '' };
  const parser = createParser({ onEvent: ({ data }) => data === '[DONE]' || accumulate(message, JSON.parse(data)) });
  for await (const chunk of response.body) parser.feed(chunk.toString());
  return message;
}

serveParent((prompt) => loop(prompt, askModel, async (path) => (await request(STAND_INS + path)).body.text()));
