import { NotWaitingError } from '@cadenya/sdk/ui';
import { logError } from '../log-error';
import { Recent } from '../storage';
import type { ClientTool, Page, WidgetEvent } from '../types';
import type { Context } from './context';
import { pause } from './pause';
import { isPassing } from './problems';
import { Timeline, type ToolItem } from './timeline';

const RESULT_CHARACTERS = 100_000;
const TRIES = 30;

const started = new Recent<true>('started');

export const definitionOf = ({ name, description, parameters, requiresApproval }: ClientTool) => ({
  name,
  description,
  parameters,
  requiresApproval,
});

async function resultOf(tool: ClientTool | undefined, call: ToolItem): Promise<string> {
  if (started.get(call.key)) return 'The page was reloaded while this ran, so its outcome is unknown.';
  started.set(call.key, true);
  if (!tool) return 'This page does not have that tool.';
  try {
    const result = await tool.run(call.arguments ?? {});
    return typeof result === 'string' ? result : (JSON.stringify(result) ?? 'Done.');
  } catch (error) {
    logError(`The client tool ${tool.name} threw.`, error);
    return `Failed: ${String(error)}`;
  }
}

/** The server takes no more, and the model must not take a part for the whole. */
function bounded(result: string): string {
  if (result.length <= RESULT_CHARACTERS) return result;
  const note = `\n[Cut short. The whole result has ${result.length} characters.]`;
  return result.slice(0, RESULT_CHARACTERS - note.length) + note;
}

async function persistently<T>(request: () => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++, await pause()) {
    try {
      return await request();
    } catch (error) {
      if (!isPassing(error) || tries === TRIES) throw error;
    }
  }
}

/** Asks the server, since the stream may be a replay that has yet to bring the call's result. */
async function stillWaits({ api }: Context, path: string, call: ToolItem): Promise<boolean> {
  const since = new Timeline();
  for (let cursor: string | undefined = call.eventId; cursor;) {
    const query: { cursor: string; limit: number } = { cursor, limit: 100 };
    const page = await persistently(() => api.get<Page<WidgetEvent>>(`${path}/events`, { query }));
    for (const event of page.items) since.apply(event);
    if (since.state === 'closed' || since.items.some(({ key }) => key === call.key)) return false;
    cursor = page.pagination?.nextCursor;
  }
  return true;
}

/**
 * Runs a call of the conversation at `path` in the page, and sends its result. Of the tabs that show that
 * conversation, one runs it. None does once `shown` has ended, since the page may be another user's by then.
 */
export async function answerCall(context: Context, path: string, call: ToolItem, shown: AbortSignal): Promise<void> {
  const tool = context.clientTools().find(({ name }) => name === call.name);
  // The tab that the visitor looks at goes first, and one that has the tool goes before one that lacks it.
  if (document.hidden || !tool) await pause(tool ? 500 : 1500);
  const answer = async () => {
    if (!(await stillWaits(context, path, call)) || shown.aborted) return;
    const body = { content: bounded(await resultOf(tool, call)) };
    try {
      await persistently(() => context.api.post(`${path}/tool_calls/${call.key}:setContent`, { body }));
    } catch (error) {
      // An earlier try or another tab has answered, or the turn was stopped.
      if (!(error instanceof NotWaitingError)) throw error;
    }
  };
  // Only a secure page has locks.
  await (navigator.locks?.request(`cadenya:${call.key}`, answer) ?? answer());
}
