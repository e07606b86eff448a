// The recorded conversations as a suite, with a model that answers as recorded and an API that should never be called.
import { isDeepStrictEqual } from 'node:util';
import { CLOSING, callsOf, comparable, createAgent, documentOf, readRecordings } from './player';
import { cadenya } from './processes';
import { startScriptedModel } from './scripted-model';
import { API_KEY } from './server';
import { sharedPath } from './shared-data';
import { startUpstream } from './upstream';

/** The airline's tools that change its database. */
export const AIRLINE_WRITES = [
  'book_reservation',
  'cancel_reservation',
  'send_certificate',
  'update_reservation_baggages',
  'update_reservation_flights',
  'update_reservation_passengers',
];

/**
 * Some conversations open with the same words and go on differently, and no model could tell from the words which it
 * is in. So those cases put their number at the end of the system prompt.
 */
const TAG = '{% if system_prompt_data.recording %}\nRecording {{ system_prompt_data.recording }}.{% endif %}';

const openingOf = (messages) => messages.find(({ role }) => role === 'user').content;

async function importSuite(server, conversations) {
  const file = sharedPath('conversations', 'gpt-4o-airline.json.gz');
  const flags = ['--suite', 'recorded', '--agent', 'recorded', '--write-tools', AIRLINE_WRITES.join()];
  const env = { CADENYA_BASE_URL: server.url, CADENYA_API_KEY: API_KEY };
  const { code, stderr } = await cadenya(['cases', 'import', file, ...flags], { env });
  if (code !== 0) throw new Error(stderr);
  const cases = await server.api.all('~/suites/recorded/cases?sortOrder=asc');
  const openings = conversations.map(openingOf);
  for (const [at, { metadata }] of cases.entries()) {
    if (openings.indexOf(openings[at]) === at) continue;
    await server.api.patch(`~/suites/recorded/cases/${metadata.id}`, { spec: { systemPromptData: { recording: at } } });
  }
  return cases.map(({ metadata }) => metadata.id);
}

/**
 * Sets up the agent, the variation and the suite, all named `recorded`. `caseIds` and `replies` are in the order of the
 * conversations. Put other replies in `changed`, by that number. `differing` has each conversation that was not
 * changed, and whose request was not the recorded one.
 */
export async function startRecordedSuite(server) {
  const { conversations, tools, systemPrompt } = readRecordings();
  const [model, upstream] = await Promise.all([startScriptedModel(), startUpstream(documentOf(tools))]);
  await createAgent(server.api, { model, upstream, systemPrompt: systemPrompt + TAG });
  const caseIds = await importSuite(server, conversations);
  const replies = conversations.map((messages) => messages.filter(({ role }) => role === 'assistant'));
  const [changed, differing] = [new Map(), new Set()];

  model.otherwise = ({ messages: [system, ...said] }) => {
    const tag = /\nRecording (\d+)\./.exec(system.content)?.[1];
    const at = tag ? Number(tag) : conversations.findIndex((messages) => openingOf(messages) === openingOf(said));
    const recorded = conversations[at].slice(1, said.length + 1);
    if (!changed.has(at) && !isDeepStrictEqual(comparable(said), comparable(recorded))) differing.add(at);
    // Nobody reads the requests back, and they would come to some hundred megabytes.
    model.requests.length = 0;
    const reply = (changed.get(at) ?? replies[at])[said.filter(({ role }) => role === 'assistant').length] ?? CLOSING;
    return {
      chunks: reply.content?.split(/(?<=\n)/),
      calls: callsOf(reply).map(({ id, name, arguments: text }) => ({ id, name, text })),
    };
  };
  const close = () => [model, upstream].forEach((standIn) => standIn.close());
  return { conversations, caseIds, replies, changed, differing, upstream, close };
}
