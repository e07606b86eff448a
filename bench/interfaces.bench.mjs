// The same run through each way in, at the usual size and at ten times it.
import { Cadenya } from '@cadenya/sdk';
import { API_KEY, CLI, launch, scratch } from '@cadenya/testing';
import { createParser } from 'eventsource-parser';
import { streamRun } from './contenders.mjs';
import { drive } from './drive.mjs';
import { median, printTable } from './measure.mjs';
import { send, withRig } from './scale/rig.mjs';

const SIZES = [4, 40];
const RUNS = 15;

function throughSdk({ url }) {
  const client = new Cadenya({ baseUrl: url, apiKey: API_KEY, workspaceId: 'default' });
  return async (message) => (await client.run({ agentId: 'bench', message, onText() {} })).text;
}

function throughCli({ url }) {
  const env = { HOME: scratch(), CADENYA_BASE_URL: url, CADENYA_API_KEY: API_KEY, CADENYA_WORKSPACE_ID: 'default' };
  return async (message) => {
    const running = launch(process.execPath, [CLI, 'chat', 'bench', message], { env, cwd: env.HOME });
    await running.closed;
    return running.stdout.replace(/\n$/, '');
  };
}

/** The requests that `<cadenya-chat>` makes. */
const throughWidget =
  (server, { path, headers }) =>
  async (message) => {
    const { id } = await (await send(server, `${path}/v1/conversations`, { headers, body: { message } })).json();
    const events = await send(
      server,
      `${path}/v1/conversations/${id}/events:stream?fromStart=true&includeDeltas=true`,
      { headers },
    );
    let answer;
    const parser = createParser({ onEvent: ({ data }) => (answer ??= JSON.parse(data).assistantMessage?.content) });
    for await (const chunk of events) {
      parser.feed(chunk.toString());
      if (answer) break;
    }
    return answer;
  };

export default () =>
  withRig({}, async ({ server, addWidget, visit }) => {
    await addWidget('chat', 'bench');
    const { path, headers } = await visit('chat', 'team');
    const ways = {
      REST: (prompt) => streamRun(server.url, prompt),
      'SDK, `client.run`': throughSdk(server),
      "The widget's routes": throughWidget(server, {
        path,
        headers: { ...headers, origin: 'https://shop.example.com' },
      }),
      'CLI, `cadenya chat`, from start to exit': throughCli(server),
    };
    await drive(ways.REST, { runs: 640, atOnce: 64, calls: 4 });
    const rows = [];
    for (const [name, runOnce] of Object.entries(ways)) {
      const cells = [];
      for (const calls of SIZES) cells.push(median(await drive(runOnce, { runs: RUNS, atOnce: 1, calls })).toFixed(1));
      rows.push([name, ...cells]);
    }
    printTable('One run through each interface', ['', ...SIZES.map((calls) => `p50 ms, ${calls} calls`)], rows);
  });
