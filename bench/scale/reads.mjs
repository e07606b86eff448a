// Reads to time. Each takes a side, `{server, id}`, and gives how many items it got.
import { createParser } from 'eventsource-parser';
import { check, median, printTable, timed } from '../measure.mjs';
import { verdict } from '../targets.mjs';
import { send } from './rig.mjs';

const [WARM_UPS, SAMPLES] = [2, 9];

/** A slow read gets fewer samples. */
const PATIENCE_MS = 2000;

/**
 * Times each read on a small and a large side, interleaved, and prints the ratios. A read gives how many items it
 * got. The two sides must agree on that, and only a read whose title says "none" may get nothing.
 */
export async function compareReads(title, sides, reads) {
  const [rows, wrong] = [[], new Set()];
  for (const [name, read] of reads) {
    const times = [[], []];
    const deadline = performance.now() + PATIENCE_MS;
    for (let round = 0; round < WARM_UPS + SAMPLES && (round <= WARM_UPS || performance.now() < deadline); round++) {
      const counts = [];
      for (const [index, side] of Object.values(sides).entries()) {
        const { ms, result } = await timed(() => read(side));
        times[index].push(ms);
        counts.push(result);
      }
      if (counts[0] !== counts[1] || (counts[0] === 0) !== name.includes('none'))
        wrong.add(`${name} gave ${counts.join(' and ')}`);
    }
    const [small, large] = times.map((all) => median(all.slice(WARM_UPS)));
    const figures = [small, large, times[1][0], large / small].map((figure) => figure.toFixed(1));
    rows.push([name, ...figures, verdict(large <= 2 * small)]);
  }
  const [small, large] = Object.keys(sides);
  printTable(title, ['', `p50 ms, ${small}`, `p50 ms, ${large}`, 'its first read', 'ratio', 'target: 2'], rows);
  check(wrong.size === 0, [...wrong].join('; '));
}

export const list =
  (path, headers) =>
  async ({ server, id }) => {
    const body = await (await send(server, path.replace('{id}', id), { headers })).json();
    return (body.items ?? body.buckets ?? [body]).length;
  };

/** Opens a stream, and leaves it once `wanted` stored events have come. */
export async function takeEvents(server, path, wanted, options) {
  let count = 0;
  const parser = createParser({ onEvent: ({ id }) => (count += Number(Boolean(id))) });
  for await (const chunk of await send(server, path, options)) {
    parser.feed(chunk.toString());
    if (count >= wanted) break;
  }
  return count;
}

/** The id of the event that has ten after it. */
export async function cursorNearEnd({ api }, id) {
  return (await api.get(`~/objectives/${id}/events?sortOrder=desc&limit=11`)).items[10].metadata.id;
}

export const resume = ({ server, id, cursor }) =>
  takeEvents(server, `~/objectives/${id}/events:stream`, 10, { headers: { 'last-event-id': cursor } });

/** A list under each of some filters, in both orders. A filter is `[title, query]`, or a query that is its own title. */
export const listed = (title, path, filters) =>
  filters.flatMap((filter) => {
    const [name, query] = Array.isArray(filter) ? filter : [filter, filter];
    return ['desc', 'asc'].map((order) => [
      [title, name, order].filter(Boolean).join(', '),
      list(`${path}?sortOrder=${order}&${query}`),
    ]);
  });

/** All that can be read of one objective. */
export const OF_AN_OBJECTIVE = [
  ['the objective', list('~/objectives/{id}')],
  ['resume a stream', resume],
  ...listed('events', '~/objectives/{id}/events', ['', 'includeInfo=true', ['window of none', 'windowId=objwin_0']]),
  ['events since one', (side) => list(`~/objectives/{id}/events?sinceEventId=${side.cursor}`)(side)],
  ...listed('tool calls', '~/objectives/{id}/tool_calls', [
    '',
    'includeInfo=true',
    ['status of none', 'status=TOOL_CALL_STATUS_DENIED'],
    ['execution status of none', 'executionStatus=TOOL_CALL_EXECUTION_STATUS_ERRORED'],
  ]),
  ['context windows', list('~/objectives/{id}/context_windows')],
  ['queued actions, none', list('~/objectives/{id}/queued_actions')],
  ['tools', list('~/objectives/{id}/tools')],
  ['costs', list('~/objectives/{id}/costs')],
  ['diagnostics', list('~/objectives/{id}/diagnostics')],
];
