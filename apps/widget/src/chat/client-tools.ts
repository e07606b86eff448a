import { NotWaitingError } from '@cadenya/sdk/ui';
import { logError } from '../log-error';
import { Recent } from '../storage';
import type { ClientTool } from '../types';
import type { Context } from './context';
import { pause } from './pause';
import { isPassing } from './problems';
import type { ToolItem } from './timeline';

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

async function deliver({ api }: Context, path: string, content: string): Promise<unknown> {
  for (let tries = 1; ; tries++, await pause()) {
    try {
      return await api.post(path, { body: { content } });
    } catch (error) {
      // An earlier try or another tab has answered, or the turn was stopped.
      if (error instanceof NotWaitingError) return undefined;
      if (!isPassing(error) || tries === TRIES) throw error;
    }
  }
}

/** Runs a call in the page and sends its result to `path`. Of the tabs that show its conversation, one runs it. */
export async function answerCall(context: Context, call: ToolItem, path: string): Promise<void> {
  const tool = context.clientTools().find(({ name }) => name === call.name);
  // The tab that the visitor looks at goes first, and one that has the tool goes before one that lacks it.
  if (document.hidden || !tool) await pause(tool ? 500 : 1500);
  const answer = async () => deliver(context, path, (await resultOf(tool, call)).slice(0, RESULT_CHARACTERS));
  // Only a secure page has locks.
  await (navigator.locks?.request(`cadenya:${call.key}`, answer) ?? answer());
}
