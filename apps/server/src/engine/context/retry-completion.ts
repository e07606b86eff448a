import { setTimeout as sleep } from 'node:timers/promises';
import { type Completion, ProviderError } from '@cadenya/models';

const ATTEMPTS = 4;
const LONGEST_WAIT_MS = 60_000;

/** Tries again while the provider is unavailable, waiting as long as it asks. A failure is returned, not thrown. */
export async function retryCompletion(
  attempt: () => Promise<Completion>,
  signal: AbortSignal,
): Promise<Completion | ProviderError> {
  for (let count = 1; ; count++) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof ProviderError)) throw error;
      const wait = error.retryAfterMs ?? 2 ** count * (125 + Math.random() * 125);
      if (!error.retryable || count === ATTEMPTS || wait > LONGEST_WAIT_MS) return error;
      await sleep(wait, undefined, { signal });
    }
  }
}
