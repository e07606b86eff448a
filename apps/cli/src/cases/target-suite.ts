import { externalIdIn } from '@cadenya/contract';
import { stringifyJson } from '@cadenya/contract/json';
import { type Cadenya, ConflictError, NotFoundError, type Suite } from '@cadenya/sdk';
import { checkId } from '../connection/connect';
import type { ConnectionOptions } from '../connection/options';
import { CliError } from '../terminal';
import { counted } from '../words';

export interface SuiteOptions extends ConnectionOptions {
  suite: string;
  agent?: string;
}

/** A request's body with every digit of its numbers, which the client's own encoding would refuse or quote. */
export const exactly = <T>(body: T) => new Blob([stringifyJson(body)], { type: 'application/json' }) as T;

/** The suite that cases go into. It is made only once there is something to put in it. */
export async function targetSuite(client: Cadenya, { suite: reference, agent }: SuiteOptions) {
  const found = await client.suites.retrieve(checkId(reference)).catch((error: unknown) => {
    if (!(error instanceof NotFoundError) || /^suite_\w{26}$/.test(reference)) throw error;
  });
  const named = agent === undefined ? undefined : (await client.agents.retrieve(checkId(agent))).metadata.id;
  const agentId = found?.spec.agentId ?? named;
  if (!agentId) throw new CliError(`There is no suite "${reference}". To make it, name its agent with --agent.`, 2);
  if (named && named !== agentId)
    throw new CliError(`The suite "${reference}" tests another agent, ${found?.info.agent?.name}.`, 2);

  async function create(): Promise<Suite> {
    const name = externalIdIn(reference);
    return client.suites
      .create({ metadata: { name, externalId: name }, spec: { agentId: agentId! } })
      .catch((error: unknown) => {
        if (error instanceof ConflictError) return client.suites.retrieve(`external_id:${name}`);
        throw error;
      });
  }
  return { agentId, open: async () => (found ?? (await create())).metadata.id };
}

export const sizeOf = ({ metadata, info }: Suite) =>
  `The suite ${metadata.externalId || metadata.id} has ${counted(info.caseCount, 'case')}.`;
