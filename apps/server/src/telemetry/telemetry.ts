import type { Entry, LoopState } from '@cadenya/loop';
import type { ObjectiveRow } from '@cadenya/store';

/** Where the rest of the server reports what it does. */
export class Telemetry {
  committing(_row: ObjectiveRow, _entries: Entry[], _state?: LoopState): (() => void) | undefined {
    return undefined;
  }

  within<T>(_objective: ObjectiveRow, _state: LoopState, work: () => T): T {
    return work();
  }

  turnTaken(_row: ObjectiveRow): void {}

  turnLeft(): void {}

  synced(_succeeded: boolean): void {}

  webhookAttempted(_outcome: 'delivered' | 'retrying' | 'abandoned'): void {}
}
