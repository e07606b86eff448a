import { type CallState, type Fact, type SuccessDetails, failed, succeeded } from '@cadenya/loop';
import type { Outcome } from '@cadenya/tools';

export function factOf(call: CallState, outcome: Outcome, startedAt?: number, more?: SuccessDetails): Fact {
  const { kind, text, secrets, files } = outcome;
  const details = { startedAt, secrets: secrets?.length ? secrets : undefined, ...more };
  return kind === 'result'
    ? succeeded(call, text, { ...details, files })
    : failed(call, text, {
        ...details,
        outcomeUnknown: kind === 'unknown' || undefined,
        wasMade: outcome.wasMade,
        lacksSecret: outcome.lacksSecret,
      });
}
