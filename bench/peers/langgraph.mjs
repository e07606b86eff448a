// LangGraph's prebuilt agent with its PostgreSQL checkpointer, and its default durability, which saves in the background.
import { randomUUID } from 'node:crypto';
import { tool } from '@langchain/core/tools';
import { PostgresSaver } from '@langchain/langgraph-checkpoint-postgres';
import { createReactAgent } from '@langchain/langgraph/prebuilt';
import { ChatOpenAI } from '@langchain/openai';
import { serveParent } from '../drive.mjs';
import { TOOLS } from '../workload.mjs';

const { STAND_INS, DATABASE_URL } = process.env;

const checkpointer = PostgresSaver.fromConnString(DATABASE_URL);
await checkpointer.setup();

const agent = createReactAgent({
  llm: new ChatOpenAI({ model: 'scripted', apiKey: 'none', configuration: { baseURL: `${STAND_INS}/v1` } }),
  tools: TOOLS.map(({ function: { name, description, parameters: schema } }) =>
    tool(async ({ id }) => (await fetch(`${STAND_INS}/${name}/${id}`)).text(), { name, description, schema }),
  ),
  checkpointer,
});

serveParent(async (content) => {
  const options = { configurable: { thread_id: randomUUID() }, recursionLimit: 1000, streamMode: 'messages' };
  let answer = '';
  for await (const [message] of await agent.stream({ messages: [{ role: 'user', content }] }, options))
    if (message.type === 'ai') answer += message.content;
  return answer;
});
