// 2,000 objectives in flight on a slow model, each followed by five streams with deltas, under default settings.
import { createParser } from 'eventsource-parser';
import { check, printTable, timed } from '../measure.mjs';
import { printTargets } from '../targets.mjs';
import { ANSWER, promptFor } from '../workload.mjs';
import { familyOf, peakOf, residentOf } from './memory.mjs';
import { inLanes, send, withRig } from './rig.mjs';

const [OBJECTIVES, STREAMS] = [2000, 10_000];
const LIMIT_MB = 1024;

/** Slow enough that the first objective has not begun its answer when the last stream opens. */
const SCRIPT = { calls: 1, thinkMs: 12_000, gapMs: 100 };

/** Reads to the end of the turn. Gives whether the deltas spelled the answer and the events had no gap. */
async function follow(body) {
  let [answer, sequence, isWhole, hasEnded] = ['', undefined, true, false];
  const parser = createParser({
    onEvent({ event, id, data }) {
      if (event === 'assistantMessageDelta') answer += JSON.parse(data).data.assistantMessageDelta.text;
      if (!id) return;
      const stored = JSON.parse(data);
      isWhole &&= sequence === undefined || stored.sequence === sequence + 1;
      ({ sequence } = stored);
      hasEnded = stored.data.stateChanged?.toState === 'OBJECTIVE_STATE_WAITING';
    },
  });
  for await (const chunk of body) {
    parser.feed(chunk.toString());
    if (hasEnded) break;
  }
  return hasEnded && isWhole && answer === ANSWER;
}

export default () =>
  withRig({ CADENYA_RATE_LIMITS: undefined }, async ({ server, postgresPid, standIns }) => {
    const { pid } = server.process.child;
    const atRest = residentOf(pid);
    const body = { agentId: 'bench', firstUserMessage: promptFor(SCRIPT) };
    const started = await timed(() =>
      inLanes(OBJECTIVES, 64, async () => (await (await send(server, '~/objectives', { body })).json()).metadata.id),
    );
    const followed = [];
    const opened = await timed(() =>
      inLanes(STREAMS, 64, async (index) => {
        const path = `~/objectives/${started.result[index % OBJECTIVES]}/events:stream?includeDeltas=true`;
        followed.push(follow(await send(server, path)).catch(() => false));
      }),
    );
    const leased = await server.db`select from objectives where lease is not null`;
    check(leased.length === OBJECTIVES, `all were in flight when the last stream opened, not ${leased.length}`);
    const [atFull, ofPostgres] = [residentOf(pid), familyOf(postgresPid)];

    const whole = (await Promise.all(followed)).filter(Boolean).length;
    check(whole === STREAMS, `every stream got the whole answer, not ${whole}`);
    const { model, tool } = await standIns.counts();
    check(model === 2 * OBJECTIVES && tool === OBJECTIVES, `each call was made once, not ${model} and ${tool}`);

    const peak = peakOf(pid);
    const rows = [
      ['seconds to start the objectives', started.ms / 1000],
      ['seconds to open the streams', opened.ms / 1000],
      ["the server's MB at rest", atRest],
      ["the server's MB with all open", atFull],
      ["the server's MB at its peak", peak],
      ["PostgreSQL's MB", ofPostgres],
    ];
    printTable(
      '2,000 objectives in flight and 10,000 open streams',
      ['', ''],
      rows.map(([title, figure]) => [title, figure.toFixed(1)]),
    );
    printTargets([['MB of the server at its peak, and PostgreSQL', peak + ofPostgres, { under: LIMIT_MB }]]);
  });
