// The OpenAI Agents SDK, which stores nothing. Its tracing is off, since that would call OpenAI.
import { Agent, OpenAIProvider, Runner, setTracingDisabled, tool } from '@openai/agents';
import { serveParent } from '../drive.mjs';
import { TOOLS } from '../workload.mjs';

const { STAND_INS } = process.env;
setTracingDisabled(true);

const modelProvider = new OpenAIProvider({ baseURL: `${STAND_INS}/v1`, apiKey: 'none', useResponses: false });
const runner = new Runner({ modelProvider, tracingDisabled: true });
const agent = new Agent({
  name: 'bench',
  model: 'scripted',
  tools: TOOLS.map(({ function: spec }) =>
    tool({
      ...spec,
      strict: false,
      execute: async ({ id }) => (await fetch(`${STAND_INS}/${spec.name}/${id}`)).text(),
    }),
  ),
});

serveParent(async (prompt) => {
  const run = await runner.run(agent, prompt, { stream: true, maxTurns: 1000 });
  let answer = '';
  for await (const text of run.toTextStream()) answer += text;
  await run.completed;
  return answer;
});
