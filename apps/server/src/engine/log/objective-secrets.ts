import { type SecretValues, secretKey } from '@cadenya/contract';
import type { Entry } from '@cadenya/loop';
import type { ObjectiveRow, Sealer } from '@cadenya/store';
import type { Draft } from './draft';

type Holder = Pick<ObjectiveRow, 'id' | 'sealedSecrets'>;

export const openSecrets = (sealer: Sealer, { id, sealedSecrets }: Holder) =>
  sealedSecrets ? sealer.open<Record<string, string>>(sealedSecrets, id) : {};

/** Values are deleted when an objective ends. A fork or a replay must still know which were its user's own. */
export function noteSecretNames({ entries }: Draft, names: string[]): void {
  if (names.length > 0) entries.at(-1)!.secretNames = names.map(secretKey);
}

/** The names of the secrets that a tree has had as its user's own. `entries` are those of all its logs. */
export function secretNamesOf(sealer: Sealer, top: ObjectiveRow, entries: Entry[]): string[] {
  const named = entries.flatMap((entry) => {
    const used = ('secrets' in entry && entry.secrets) || [];
    const own = used.flatMap(({ key, source }) => (source === 'RESOLVED_SECRET_SOURCE_OBJECTIVE' ? key : []));
    return [...own, ...(entry.secretNames ?? [])];
  });
  return [
    ...new Set([...Object.keys(openSecrets(sealer, top)), ...(top.setup.lentSecrets ?? []), ...named]),
  ].toSorted();
}

/** An objective's secrets with some added or replaced. Undefined if there is nothing to change. */
export function sealSecrets(sealer: Sealer, objective: Holder, given: SecretValues = []): Buffer | undefined {
  if (given.length === 0) return undefined;
  const added = Object.fromEntries(given.map(({ name, value }) => [secretKey(name), value]));
  return sealer.seal({ ...openSecrets(sealer, objective), ...added }, objective.id);
}
