// A conversation of 1,000 steps beside one that just fills a page, through REST, the SDK, the CLI and a widget.
import { Cadenya } from '@cadenya/sdk';
import { API_KEY, cadenya } from '@cadenya/testing';
import { check, printTable, timed } from '../measure.mjs';
import { settle } from './copy.mjs';
import { OF_AN_OBJECTIVE, compareReads, cursorNearEnd, list, takeEvents } from './reads.mjs';
import { send, withRig } from './rig.mjs';

const [SHORT, LONG] = [25, 1000];

const count = async (items) => (await items).length;

export default () =>
  withRig({}, async ({ server, standIns, addAgent, addWidget, visit }) => {
    const { api, url } = server;
    await addAgent('patient', { constraints: { maxToolCalls: 2 * LONG } });
    await addWidget('chat', 'patient');
    const visitor = await visit('chat', 'talker');
    const conversation = (id) => `${visitor.path}/v1/conversations/${id}`;

    const sides = {};
    for (const steps of [SHORT, LONG]) {
      const { id, path } = await (await visitor.chat(steps)).untilIdle();
      const { totalEvents } = (await api.get(path)).info;
      sides[`${steps} steps`] = { server, id, steps, totalEvents, cursor: await cursorNearEnd(server, id) };
    }
    check((await standIns.counts()).tool === SHORT + LONG, 'every step was taken');
    await settle(server);
    await compareReads('Pages and resumes of a long conversation', sides, [
      ...OF_AN_OBJECTIVE,
      ["the widget's page of events", list(`${conversation('{id}')}/events`, visitor.headers)],
    ]);

    const { objectives } = new Cadenya({ baseUrl: url, apiKey: API_KEY, workspaceId: 'default' });
    const env = { CADENYA_BASE_URL: url, CADENYA_API_KEY: API_KEY, CADENYA_WORKSPACE_ID: 'default' };
    const wholes = {
      'REST: replay every event as a stream': async ({ id, totalEvents }) => {
        const headers = { 'last-event-id': (await api.get(`~/objectives/${id}/events?limit=1`)).items[0].metadata.id };
        return (await takeEvents(server, `~/objectives/${id}/events:stream`, totalEvents - 1, { headers })) > 0;
      },
      'SDK: every event': async ({ id, totalEvents }) =>
        (await count(objectives.listEvents(id, { limit: 100 }).all())) === totalEvents,
      'SDK: every tool call': async ({ id, steps }) =>
        (await count(objectives.listToolCalls(id, { limit: 100 }).all())) === steps,
      'CLI: every event': async ({ id, totalEvents }) => {
        const { stdout } = await cadenya(['objectives', 'list-events', id, '--all', '--display', 'json'], { env });
        return new Set(stdout.match(/objevt_\w+/g)).size === totalEvents;
      },
      'widget: replay its history': async ({ id, steps }) => {
        const path = `${conversation(id)}/events:stream?fromStart=true`;
        return (await takeEvents(server, path, 2 * steps, { headers: visitor.headers })) >= 2 * steps;
      },
      'REST: continue, to the end of the answer': async ({ id }) => {
        const stream = await send(server, `~/objectives/${id}/events:stream`);
        await (await send(server, `~/objectives/${id}:continue`, { body: { message: 'Again.' } })).dump();
        let text = '';
        for await (const chunk of stream) if ((text += chunk).includes('"toState":"OBJECTIVE_STATE_WAITING"')) break;
        return text.includes('event: assistantMessage\n');
      },
    };
    const rows = [];
    for (const [title, work] of Object.entries(wholes)) {
      const row = [title];
      for (const side of Object.values(sides)) {
        const { ms, result } = await timed(() => work(side));
        check(result, title);
        row.push(ms.toFixed(0));
      }
      rows.push(row);
    }
    printTable('Work on the whole of a conversation, in ms', ['', ...Object.keys(sides)], rows);
  });
