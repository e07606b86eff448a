import { type Queries, accounts, apiKeys, auditEvents, isAmong, profiles } from '@cadenya/store';
import { and, eq, inArray, not } from 'drizzle-orm';
import { ApiKeys } from './collections';
import type { KeyRow } from './provision';
import type { ProfileRow } from './roles';

/** The first start prints the key `default` beside the set-up link, which gives the account's first person profile. */
async function isOperator(db: Queries, { id, accountId }: ProfileRow): Promise<boolean> {
  const rows = await db
    .select({ id: profiles.id, spec: profiles.spec })
    .from(profiles)
    .innerJoin(accounts, eq(accounts.id, profiles.accountId))
    .where(and(eq(accounts.id, accountId), eq(accounts.isOperator, true), eq(profiles.profileId, profiles.id)))
    .orderBy(profiles.id);
  return rows.find(({ spec }) => spec.type === 'PROFILE_TYPE_USER')?.id === id;
}

/**
 * The enabled keys that others made whose present token was shown to a person, as far as the audit trail goes back.
 * `lineage` has their profile and those of their keys.
 */
export async function revealedTo(db: Queries, person: ProfileRow, lineage: string[]): Promise<KeyRow[]> {
  const ofOthers = and(eq(apiKeys.state, 'STATE_ENABLED'), not(isAmong(apiKeys.profileId, lineage)));
  const keys = await ApiKeys.all(db, person.accountId, ofOthers);
  const { id, action, targetId, profileId } = auditEvents;
  const events = await db
    .select({ action, targetId, profileId })
    .from(auditEvents)
    .where(
      and(
        isAmong(
          targetId,
          keys.map((key) => key.id),
        ),
        inArray(action, ['apiKeys.reveal', 'apiKeys.rotate']),
      ),
    )
    .orderBy(id);
  const printed = (await isOperator(db, person)) ? keys.filter(({ kind }) => kind === 'default') : [];
  const seen = new Set(printed.map((key) => key.id));
  for (const event of events) {
    if (lineage.includes(event.profileId!)) seen.add(event.targetId!);
    else if (event.action === 'apiKeys.rotate') seen.delete(event.targetId!);
  }
  return keys.filter((key) => seen.has(key.id));
}
