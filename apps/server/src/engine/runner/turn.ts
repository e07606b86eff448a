import { setTimeout as sleep } from 'node:timers/promises';
import { cleanText } from '@cadenya/contract/json';
import { type LoopState, MODEL, type Step, broken, isTerminal, nextStep, stateChanged, warning } from '@cadenya/loop';
import { type LeaseChange, type ObjectiveRow, isTransient, untilAvailable } from '@cadenya/store';
import type { Logger } from '../../platform/logging/logger';
import { AGENT_DELETED, type Assignments } from '../context/assignments';
import { limitsOf } from '../context/limits';
import type { BoundRow, ObjectiveContext, Report, TurnContext, Work } from '../context/turn-context';
import type { Feed } from '../feed/feed';
import { Draft } from '../log/draft';
import type { Journal } from '../log/journal';
import { type Tail, type Tails, endOf, extended, stateOf } from '../log/tails';
import { type ScriptedUser, isUsersTurn } from '../replays/scripted-user';
import type { TurnTelemetry } from '../telemetry/turn-telemetry';
import type { ModelStep } from './model-step';
import type { ToolStep } from './tool-step';

/** An objective that takes down every worker that touches it has to fail in the end. */
const TAKEOVER_LIMIT = 10;

/** An error that keeps coming while the database answers is no outage. */
const OUTAGE_LIMIT = 50;
const OUTAGE_PAUSE_MS = 1000;

export interface TurnServices {
  assignments: Assignments;
  journal: Journal;
  feed: Feed;
  logger: Logger;
  model: ModelStep;
  tools: ToolStep;
  tails: Tails;
  telemetry: TurnTelemetry;
  user: ScriptedUser;
  reload(objective: ObjectiveRow): Promise<BoundRow | undefined>;
}

interface Plan {
  draft: Draft;
  work: Map<string, Work>;
  lease: LeaseChange;
}

const warningsOf = ({ toolbox }: TurnContext) => toolbox.notices.map(({ code, message }) => warning(code, message));

/**
 * One turn of one objective, under one lease: decide, commit, act, and again. Nothing with an effect starts before
 * the entries that announce it are committed, and a commit that loses to another writer is simply decided anew.
 */
export class Turn {
  private state: LoopState;
  private readonly inFlight = new Map<string, AbortController>();
  /** Kept until they are committed, so that losing a commit loses no result. */
  private readonly reports = new Map<string, Report>();
  private equipped?: TurnContext;
  private head = 0;
  private outages = 0;
  private leaseLost = false;
  private handingOver = false;
  private woken = false;
  private resume?: () => void;

  constructor(
    private readonly services: TurnServices,
    private readonly context: ObjectiveContext,
    private tail: Tail,
    private readonly token: string,
  ) {
    this.state = stateOf(tail);
  }

  /** Resolves when the lease has been given up or lost. */
  async run(): Promise<void> {
    const stopListening = this.services.feed.listen(this.context.objective.id, {
      advanced: (position) => this.notice(position),
    });
    try {
      for (;;) {
        this.woken = false;
        if (this.leaseLost) return;
        if (this.head > this.state.position && !(await this.readOn())) return;
        const plan = await this.decideDespiteOutage();
        if (!(await this.commit(plan))) {
          if (await this.readOn()) continue;
          return;
        }
        if (plan.lease.op === 'release')
          return await this.services.tails.saveAtRest(this.context.objective, this.tail, this.state);
        for (const id of plan.reported) this.forget(id);
        for (const [id, work] of plan.work) this.start(id, work);
        if (!this.woken) await new Promise<void>((resolve) => (this.resume = resolve));
      }
    } finally {
      stopListening();
      this.abortAll();
    }
  }

  /** Takes the outcome of a renewal: the head of the log, in case a hint was lost, or nothing if the lease is gone. */
  renewed(head: number | undefined): void {
    if (head !== undefined) return this.notice(head);
    this.leaseLost = true;
    this.wake();
  }

  /** Lets tool calls in flight finish and then frees the turn for another worker. A model call is simply made again. */
  handOver(): void {
    this.handingOver = true;
    this.inFlight.get(MODEL)?.abort();
    this.wake();
  }

  private async decideDespiteOutage(): Promise<Plan & { reported: string[] }> {
    for (;;) {
      try {
        return { reported: [...this.reports.keys()], ...(await this.decide()) };
      } catch (error) {
        await this.outlast(error);
        this.state = stateOf(this.tail);
      }
    }
  }

  /** Waits for the database to return, since the turn may hold results that exist nowhere else. Throws any other error. */
  private async outlast(error: unknown): Promise<void> {
    const { services, context } = this;
    if (!isTransient(error) || ++this.outages > OUTAGE_LIMIT) throw error;
    services.logger.warn('a turn waits for the database', error, { objectiveId: context.objective.id });
    await sleep(OUTAGE_PAUSE_MS, undefined, { ref: false });
    await untilAvailable(() => services.reload(context.objective));
  }

  /**
   * Work that could not reach the database has nothing to report, and `nextStep` goes on as after a takeover. Any other
   * failure is thrown where its report is read, which ends the turn and leaves it to one.
   */
  private reportFailure(error: unknown): Promise<Report> {
    return this.outlast(error).then(
      () => () => [],
      (fatal: unknown) => () => {
        throw fatal;
      },
    );
  }

  private async decide(): Promise<Plan> {
    const { context, state, token } = this;
    const draft = new Draft(state);
    const work = new Map<string, Work>();
    const busy = new Set(this.inFlight.keys());
    for (const [id, report] of this.reports) {
      if (!isTerminal(state.state)) draft.add(...report(state));
      busy.delete(id);
    }
    const keep = { draft, work, lease: { op: 'keep', token } } as const;
    // Letting go is an append too, so it fails if a wake-up has slipped in.
    const release = (dueAt?: Date): Plan => ({
      draft: draft.entries.length > 0 ? draft : draft.add({ type: 'parked' }),
      work,
      lease: { op: 'release', token, dueAt },
    });

    if (context.objective.takeovers > TAKEOVER_LIMIT && !isTerminal(state.state)) {
      const message = `Workers stopped ${TAKEOVER_LIMIT} times in a row while running this objective. See the server's log.`;
      draft.add(...broken(state, 'too_many_takeovers', message));
    }
    // Calls in flight get to record their outcomes first.
    if (
      busy.size === 0 &&
      !isTerminal(state.state) &&
      !(await this.services.assignments.load(context.view, context.snapshot))
    )
      draft.add(...broken(state, 'agent_deleted', AGENT_DELETED));
    for (const limits = limitsOf(context); ;) {
      const step = nextStep(state, busy, limits, Date.now());
      if (isUsersTurn(context, state, step)) {
        if (this.handingOver) return release(new Date(0));
        const said = await this.services.user.next(context, state);
        draft.add(...said.facts);
        if (said.work) work.set(MODEL, said.work);
        if (said.work) return keep;
        if (said.facts.length > 0) continue;
      }
      if (step.kind === 'park') return release(step.until === undefined ? undefined : new Date(step.until));
      if (step.kind === 'abort') this.abortAll();
      if (step.kind === 'wait' || step.kind === 'abort') return keep;
      if (step.kind === 'record') draft.add(...step.facts);
      else if (this.handingOver) return busy.size > 0 ? keep : release(new Date(0));
      else await this.plan(step, keep);
      for (const id of work.keys()) busy.add(id);
    }
  }

  private async plan(step: Step, { draft, work }: Plan): Promise<void> {
    const { state, services } = this;
    // No tool call is in flight when the model is called, so none loses its tool.
    const reloads = step.kind === 'callModel' && this.equipped?.toolbox.isOutdated?.();
    if (reloads) this.equipped = undefined;
    // Tools are loaded only now, so that a cancel or a timeout does not depend on their servers.
    const context = (this.equipped ??= Object.assign(this.context, {
      toolbox: await services.tools.loadToolbox(this.context),
    }));
    if (context.toolbox.failure)
      return void draft.add(...broken(state, 'tool_set_load_failed', cleanText(context.toolbox.failure)));

    if (step.kind === 'begin') draft.add(stateChanged(state, 'OBJECTIVE_STATE_RUNNING'), ...warningsOf(context));
    if (reloads) draft.add(...warningsOf(context));
    if (step.kind === 'callModel') work.set(MODEL, services.model.reply(context, state));
    if (step.kind === 'compact') work.set(MODEL, services.model.compaction(context, state, step.actionId, step.config));
    for (const call of step.kind === 'dispatch' ? step.calls : []) {
      const dispatched = await services.tools.dispatch(context, state, call);
      draft.add(...dispatched.facts);
      if (dispatched.work) work.set(call.id, dispatched.work);
    }
  }

  private async commit({ draft, lease }: Plan): Promise<boolean> {
    if (draft.entries.length === 0) return true;
    const { context, services } = this;
    const verdict = await services.journal.append(context.objective, draft, lease);
    // A commit whose answer came late may have been followed by a takeover, and then its calls must not leave.
    if (!verdict.committed || (lease.op === 'keep' && verdict.lease !== lease.token)) return false;
    context.view = { ...context.view, revision: verdict.revision };
    this.tail = extended(this.tail, draft.entries);
    return true;
  }

  /** Takes in what others have appended. False if the lease has gone to another runner. */
  private async readOn(): Promise<boolean> {
    const { context, services, tail } = this;
    const objective = await untilAvailable(() => services.reload(context.objective));
    if (objective?.lease !== this.token) return false;
    const read = () => services.journal.log.read(objective.id, endOf(tail), objective.position - endOf(tail));
    this.tail = extended(tail, await untilAvailable(read));
    this.state = stateOf(this.tail);
    context.objective = objective;
    return true;
  }

  private start(id: string, work: Work): void {
    const controller = new AbortController();
    this.inFlight.set(id, controller);
    if (id === MODEL && this.handingOver) controller.abort();
    void this.services.telemetry
      .within(this.context.objective, this.state, () => work(controller.signal))
      .catch((error: unknown) => this.reportFailure(error))
      .then((report) => {
        this.reports.set(id, report);
        this.wake();
      });
  }

  private abortAll(): void {
    for (const controller of this.inFlight.values()) controller.abort();
  }

  private forget(id: string): void {
    this.reports.delete(id);
    this.inFlight.delete(id);
  }

  private notice(position: number): void {
    this.head = Math.max(this.head, position);
    if (position > endOf(this.tail)) this.wake();
  }

  private wake(): void {
    this.woken = true;
    this.resume?.();
  }
}
