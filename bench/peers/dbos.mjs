// DBOS in process: one workflow a run, and each model or tool call a step.
import { DBOS } from '@dbos-inc/dbos-sdk';
import OpenAI from 'openai';
import { serveParent } from '../drive.mjs';
import { TOOLS, accumulate, loop } from '../workload.mjs';

const { STAND_INS, DATABASE_URL } = process.env;
const openai = new OpenAI({ baseURL: `${STAND_INS}/v1`, apiKey: 'none' });

async function askModel(messages) {
  const message = { role: 'assistant', content: '' };
  for await (const chunk of await openai.chat.completions.create({
    model: 'scripted',
    stream: true,
    tools: TOOLS,
    messages,
  })) {
    accumulate(message, chunk);
  }
  return message;
}

const agent = DBOS.registerWorkflow(
  (prompt) =>
    loop(
      prompt,
      (messages) => DBOS.runStep(() => askModel(messages), { name: 'model' }),
      (path) => DBOS.runStep(async () => (await fetch(STAND_INS + path)).text(), { name: 'tool' }),
    ),
  { name: 'agent' },
);

DBOS.setConfig({ name: 'bench', systemDatabaseUrl: DATABASE_URL, logLevel: 'error', runAdminServer: false });
await DBOS.launch();
serveParent(agent);
