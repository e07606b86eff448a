import { setTimeout as sleep } from 'node:timers/promises';
import { ApiError } from '@cadenya/sdk';
import { checkBaseUrl, clientAt, resolveConnection } from '../connection/connect';
import { type Temporary, temporaryFile } from '../connection/files';
import type { ConnectionOptions } from '../connection/options';
import { show } from '../display';
import { EXPIRED } from '../failure';
import { CliError, tell } from '../terminal';

const statusOf = ({ baseUrl, apiKey, workspaceId }: Temporary) =>
  clientAt(checkBaseUrl(baseUrl), apiKey, workspaceId).workspaces.claimStatus();

export const isOpen = ({ state }: { state: string }) => state === 'STATE_UNCLAIMED' || state === 'STATE_PENDING';

/** A workspace that was erased, with its key, has no state. */
export const stateOf = (temporary: Temporary) =>
  statusOf(temporary).catch((error: unknown) => {
    if (error instanceof ApiError && [401, 403, 404].includes(error.status)) return { state: '' };
    throw error;
  });

export async function claimStatus(options: ConnectionOptions & { wait?: boolean }): Promise<void> {
  const temporary = temporaryFile.read();
  if (!temporary)
    throw new CliError(
      'This folder has no temporary workspace. Make one with `cadenya workspaces create --temporary`.',
    );
  let status = await statusOf(temporary);
  if (options.wait && isOpen(status)) tell(`Waiting for someone to claim it at ${temporary.claimUrl}`);
  while (options.wait && isOpen(status)) {
    await sleep(Math.max(Number.parseFloat(status.pollInterval ?? '5'), 1) * 1000);
    status = await statusOf(temporary);
  }
  await show(status, (await resolveConnection(options)).display);
  if (status.state === 'STATE_EXPIRED') throw new CliError(EXPIRED, 4);
  if (status.state === 'STATE_CLAIMED') tell('It has been claimed. Run `cadenya auth login` to go on with it.');
}
