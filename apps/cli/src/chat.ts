import { BadRequestError, type RunResult } from '@cadenya/sdk';
import { attachFiles } from './api/files';
import { readSecrets, textOf } from './api/values';
import { checkId, clientOf, resolveConnection } from './connection/connect';
import type { ConnectionOptions } from './connection/options';
import { pairsOf } from './local/options';
import { CliError, print } from './terminal';
import { Transcript } from './transcript';
import { kebabCase } from './words';

/** What only a new objective takes. */
interface StartOptions {
  pin?: string[];
  tenant?: string;
  subject?: string;
  memoryKey?: string;
  memoryLayer?: string[];
  variationId?: string;
  data?: string[];
}

export interface ChatOptions extends ConnectionOptions, StartOptions {
  objectiveId?: string;
  secret?: string[];
  attach?: string[];
  yes?: boolean;
}

/** The flag that sets each field of the request. */
const FLAGS = {
  pinnedParameters: '--pin',
  tenant: '--tenant',
  subject: '--subject',
  episodicMemory: '--memory-key',
  memoryCascade: '--memory-layer',
  variationId: '--variation-id',
  systemPromptData: '--data',
};

function startOf({ pin, tenant, subject, memoryKey, memoryLayer, variationId, data, objectiveId }: ChatOptions) {
  const start = {
    pinnedParameters: pin && pairsOf(pin, '--pin', 'customerId=42'),
    tenant: tenant === undefined ? undefined : { id: tenant },
    subject: subject === undefined ? undefined : { id: subject },
    episodicMemory: memoryKey === undefined ? undefined : { key: memoryKey },
    memoryCascade: memoryLayer?.map((memoryLayerId) => ({ memoryLayerId })),
    variationId,
    systemPromptData: data && pairsOf(data, '--data', 'plan=pro'),
  };
  const given = Object.entries(FLAGS).find(([field]) => start[field as keyof typeof FLAGS] !== undefined);
  if (given && objectiveId) throw new CliError(`${given[1]} applies only to a new objective.`, 2);
  return start;
}

/** The user wrote flags, so a refusal names those in place of the request's fields. */
function inFlags(message: string, agentId: string): string {
  const publish = `publish the agent first, with \`cadenya agents publish ${agentId}\``;
  return message
    .replace(/agent_id: agent must be published.*/, () => publish)
    .replaceAll(/(?<=[:;] )([a-z_]+)(?:\.id|\.key|\[\d+\]\.\w+|\.(\S+))?(?=: )/g, (path, field: string, name = '') => {
      const flag = Object.entries(FLAGS).find(([known]) => kebabCase(known) === field.replaceAll('_', '-'))?.[1];
      return flag ? `${flag} ${name}`.trim() : path;
    });
}

/** With a message, runs one turn. Otherwise each line of input is a turn, until the input or the objective ends. */
export async function chat(agentId: string, given: string | undefined, options: ChatOptions): Promise<void> {
  const start = startOf(options);
  const secrets = await readSecrets(options.secret);
  const only = given === '-' ? await textOf(given) : given;
  if (only?.trim() === '' && !options.attach)
    throw new CliError('The message is empty. Say what the agent should do.', 2);

  const client = clientOf(await resolveConnection(options));
  const transcript = new Transcript(options.yes);
  let objectiveId = options.objectiveId && checkId(options.objectiveId);
  const unsent = await attachFiles(client, options.attach);

  async function turn(message: string): Promise<RunResult> {
    const common = { ...transcript.handlers, message, attachments: unsent.splice(0), secrets };
    const result = await client.run(objectiveId ? { ...common, objectiveId } : { ...common, ...start, agentId });
    if (!objectiveId) transcript.note(`To continue later, add --objective-id ${result.objectiveId}`);
    objectiveId = result.objectiveId;
    for (const { id, name } of result.files)
      transcript.note(`To save ${name}: cadenya objectives download-file ${objectiveId} ${id}`);
    if (result.output) print(JSON.stringify(result.output));
    return result;
  }

  try {
    for (;;) {
      const message = only ?? (await transcript.ask(process.stdin.isTTY ? '> ' : ''));
      if (message === undefined) return;
      if (only === undefined && !message.trim()) continue;
      const { state, stateMessage } = await turn(message);
      if (state === 'OBJECTIVE_STATE_FINALIZED') return;
      if (state !== 'OBJECTIVE_STATE_WAITING' || (only !== undefined && stateMessage))
        throw new CliError(stateMessage || `The objective ended as ${state}.`);
      if (only !== undefined) return;
      if (stateMessage) transcript.note(stateMessage);
    }
  } catch (error) {
    if (error instanceof BadRequestError) error.message = inFlags(error.message, agentId);
    throw error;
  } finally {
    transcript.close();
  }
}
