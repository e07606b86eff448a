import { type Entry, type LoopState, ownCallOf, turnOutcomeOf } from '@cadenya/loop';
import type { ObjectiveRow } from '@cadenya/store';
import type { Provider } from '@nestjs/common';
import { Snapshots } from '../../catalog/snapshots/snapshots';
import type { Metrics } from '../../platform/telemetry/metrics';
import { Telemetry } from '../../platform/telemetry/telemetry';
import { decisionOf } from './decisions';
import type { LogSpans } from './log-spans';

function count(metrics: Metrics, entries: Entry[], state: LoopState): void {
  for (const entry of entries) {
    const [outcome, decision] = [turnOutcomeOf(entry), decisionOf(entry)];
    if (outcome) metrics.turns.inc({ outcome });
    if (decision && ownCallOf(state, entry)) metrics.approvals.inc({ outcome: decision });
  }
}

/** The spans and metrics of turns, read from their logs. Each is absent unless configured, and then costs nothing. */
export class TurnTelemetry {
  constructor(
    private readonly spans?: LogSpans,
    private readonly metrics?: Metrics,
  ) {}

  /** Writes its trace into an entry that opens a turn. What it gives is to be called once the entries are committed. */
  committing(row: ObjectiveRow, entries: Entry[], state?: LoopState): (() => void) | undefined {
    const { spans, metrics } = this;
    if (!spans && !metrics) return undefined;
    const trace = spans?.committing(row, entries, state);
    return () => {
      trace?.();
      if (metrics && state && !row.isReplay) count(metrics, entries, state);
    };
  }

  /** Runs a turn's work, so that its model calls, tool calls and sub-agents join the turn's trace. */
  within<T>(objective: ObjectiveRow, state: LoopState, work: () => T): T {
    return this.spans ? this.spans.within(objective, state, work) : work();
  }

  turnTaken({ takeovers }: ObjectiveRow): void {
    this.metrics?.turnsRunning.inc();
    if (takeovers > 0) this.metrics?.takeovers.inc();
  }

  turnLeft(): void {
    this.metrics?.turnsRunning.dec();
  }
}

/** Loads the OpenTelemetry API only for a server that exports traces. */
export const turnTelemetryProvider: Provider = {
  provide: TurnTelemetry,
  inject: [Telemetry, Snapshots],
  async useFactory({ traces, metrics }: Telemetry, snapshots: Snapshots) {
    const spans = traces && new (await import('./log-spans')).LogSpans(traces.spans, snapshots, traces.warn);
    return new TurnTelemetry(spans, metrics);
  },
};
