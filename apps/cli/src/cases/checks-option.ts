import { isObject } from '@cadenya/contract/json';
import type { Checks } from '@cadenya/sdk';
import { textOf } from '../api/values';
import { CliError } from '../terminal';
import { parseExactly } from './read-items';

/** The value of `--checks`. The server says what is wrong within it. */
export async function readChecks(given: string | undefined): Promise<Checks | undefined> {
  if (given === undefined) return undefined;
  const checks = await parseExactly(await textOf(given), '--checks');
  if (isObject(checks)) return checks;
  throw new CliError("--checks takes an object, such as '{calls: [{tool: refund}]}', or @file.", 2);
}
