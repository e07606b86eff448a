import { eventIdOf, newNonce } from '@cadenya/contract/ids';
import { type Entry, type Fact, type LoopState, apply, currentWindow, isEvent } from '@cadenya/loop';

/** Entries that are not yet committed. The state moves with them, so it must be folded anew if the commit loses. */
export class Draft {
  readonly entries: Entry[] = [];
  /** Tells this draft's entries from another's at the same positions. It is stored once for them all. */
  private readonly nonce = newNonce();

  constructor(readonly state: LoopState) {}

  add(...facts: Fact[]): this {
    for (const fact of facts) {
      // Time never runs backwards within a log, whatever the clocks of its writers say, so ids sort in its order.
      const at = Math.max((fact.isInherited && (fact as Partial<Entry>).at) || Date.now(), this.state.at);
      const position = this.state.position + 1;
      const sequence = this.state.sequence + (isEvent(fact) ? 1 : 0);
      const [id, windowId] = [eventIdOf(at, position, this.nonce), currentWindow(this.state).id];
      const entry = { ...fact, id, position, sequence, at, windowId };
      this.entries.push(entry);
      apply(this.state, entry);
    }
    return this;
  }
}
