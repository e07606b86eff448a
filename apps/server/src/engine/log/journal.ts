import { type Entry, type LoopState, isTerminal } from '@cadenya/loop';
import {
  type Alongside,
  type LeaseChange,
  type NewAuditEvent,
  ObjectiveLog,
  type ObjectiveRow,
  type Verdict,
} from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { Subject } from 'rxjs';
import { Feed } from '../feed/feed';
import { TurnTelemetry } from '../telemetry/turn-telemetry';
import type { Draft } from './draft';
import { Outbox, outgoingOf } from './outbox';

export interface Commit {
  /** As it was before the entries. */
  objective: ObjectiveRow;
  entries: Entry[];
  /** As it is after them. */
  state: LoopState;
}

interface Change {
  objective: ObjectiveRow;
  draft: Draft;
  lease: LeaseChange;
  secrets?: Buffer;
  audit?: NewAuditEvent[];
  alongside?: Alongside;
}

/** Every write to a log comes through here, so that streams and webhooks hear of all that is committed, and no more. */
@Injectable()
export class Journal {
  private readonly appended = new Subject<Commit>();
  /** Each append that this process has committed. */
  readonly commits = this.appended.asObservable();

  constructor(
    readonly log: ObjectiveLog,
    private readonly feed: Feed,
    private readonly outbox: Outbox,
    private readonly telemetry: TurnTelemetry,
  ) {}

  /** False if the external id or the idempotency key is taken. */
  async create(objective: ObjectiveRow, { entries, state }: Draft, alongside?: Alongside): Promise<boolean> {
    const own = entries.filter(({ isInherited }) => !isInherited);
    const outbox = outgoingOf(objective, own);
    const observe = this.telemetry.committing(objective, own);
    const created = await this.log.create({ objective, entries, state, outbox, alongside });
    if (created) observe?.();
    if (created && outbox) this.outbox.announce(objective.agentId);
    return created;
  }

  async append(objective: ObjectiveRow, draft: Draft, lease: LeaseChange): Promise<Verdict> {
    const { append, announce } = this.prepare({ objective, draft, lease });
    return announce(await this.log.append(append));
  }

  /** In one commit, or not at all. */
  async appendTogether(changes: Change[]): Promise<Verdict[]> {
    const prepared = changes.map((change) => this.prepare(change));
    const verdicts = await this.log.appendTogether(prepared.map(({ append }) => append));
    return verdicts.map((verdict, at) => prepared[at]!.announce(verdict));
  }

  private prepare({ objective, draft: { entries, state }, lease, secrets, audit, alongside }: Change) {
    const outbox = outgoingOf(objective, entries);
    const sealedSecrets = isTerminal(state.state) ? null : secrets;
    const observe = this.telemetry.committing(objective, entries, state);
    const announce = (verdict: Verdict) => {
      if (!verdict.committed) return verdict;
      observe?.();
      this.feed.committed(objective.id, entries);
      if (outbox?.length) this.outbox.announce(objective.agentId);
      this.appended.next({ objective, entries, state });
      return verdict;
    };
    return { append: { objective, entries, state, lease, sealedSecrets, outbox, audit, alongside }, announce };
  }
}
