import { type Attempt, KEY_LIFETIME_MS } from './gate';
import { fingerprintOf } from './identify-call';
import { type Outcome, amidDoubt } from './outcome';
import type { PreparedCall } from './prepare';

/** With no conversation to bound it, a doubt that needs a person lasts this long. */
const DOUBT_MS = 15 * 60_000;

export const lifetimeOf = ({ key }: Attempt) => (key === undefined ? DOUBT_MS : KEY_LIFETIME_MS);

/** One caller's writes that are under way or of unknown outcome, by their fingerprints. */
export interface Ledger {
  find(fingerprint: string): Promise<Attempt | undefined>;
  /** Enters an attempt in place of `doubt`. False if another attempt has been entered meanwhile. */
  claim(fingerprint: string, attempt: Attempt, doubt?: Attempt): Promise<boolean>;
  release(fingerprint: string, attempt: Attempt): Promise<void>;
}

export const doubtAbout = async (call: PreparedCall, ledger: Ledger) =>
  call.effect === 'write' ? ledger.find(fingerprintOf(call)) : undefined;

/** Sends a call that the gate has passed, for a channel with no log. A write is in doubt from before it leaves. */
export async function sendRecorded(
  call: PreparedCall,
  { attempt, doubt }: { attempt?: Attempt; doubt?: Attempt },
  ledger: Ledger,
  send: (idempotencyKey?: string) => Promise<Outcome>,
): Promise<Outcome> {
  if (!attempt) return send();
  const fingerprint = fingerprintOf(call);
  if (!(await ledger.claim(fingerprint, attempt, doubt)))
    return { kind: 'error', text: 'The same change is being sent by another call, so this one was not sent.' };
  const sent = await send(attempt.key);
  const outcome = doubt ? amidDoubt(sent, call.repeatable) : sent;
  if (outcome.kind !== 'unknown') await ledger.release(fingerprint, attempt);
  return outcome;
}
