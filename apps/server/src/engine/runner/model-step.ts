import type { Compaction } from '@cadenya/contract';
import { type StoredFile, fileIdsIn } from '@cadenya/contract/files';
import { newId } from '@cadenya/contract/ids';
import { cleanText } from '@cadenya/contract/json';
import { type Fact, type LoopState, currentWindow, replyRequest, stopTurn, warning } from '@cadenya/loop';
import { type Completion, type CompletionRequest, ProviderError } from '@cadenya/models';
import { isTransient } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { DrizzleQueryError } from 'drizzle-orm';
import { Files } from '../../catalog/files/files';
import { costOf, hasPrice } from '../../catalog/models/cost';
import { Providers, type ReadyModel } from '../../catalog/models/providers';
import { windowOf } from '../../catalog/models/window';
import { Logger } from '../../platform/logging/logger';
import { BuiltIns } from '../built-ins/built-ins';
import { retryCompletion } from '../context/retry-completion';
import type { ObjectiveContext, Report, TurnContext, Work } from '../context/turn-context';
import { type Delta, Feed } from '../feed/feed';
import { systemPromptOf } from '../log/system-prompt';
import { Prompts } from '../toolbox/prompts';
import { compactWindow, compactionSkipped } from './compact';
import { DeltaSink } from './delta-sink';
import { type FilledRequest, ShownFiles } from './shown-files';

const TRIGGER_THRESHOLD = 0.75;
const UNAVAILABLE = "This objective's model has been disabled or deleted.";
const UNEXPECTED = "An unexpected error stopped it. See the server's log.";

const FIXES: Partial<Record<ProviderError['failure'], string>> = {
  credentials: ' Check the provider key.',
  context_too_long: ' The context is too long even after compaction. Compact it with a summary, or start anew.',
};

const stop =
  (key: string, message: string, wasRequested?: true): Report =>
  (state) =>
    stopTurn(state, key, message, wasRequested);

const stopFor = ({ failure, message }: ProviderError, wasRequested?: true) =>
  stop('model_call_failed', cleanText(`The model call failed.${FIXES[failure] ?? ''} ${message}`), wasRequested);

/** Asks the model for its next reply, streaming it to whoever listens, and keeps the conversation within its limit. */
@Injectable()
export class ModelStep {
  constructor(
    private readonly builtIns: BuiltIns,
    private readonly files: Files,
    private readonly prompts: Prompts,
    private readonly providers: Providers,
    private readonly shownFiles: ShownFiles,
    private readonly feed: Feed,
    private readonly logger: Logger,
  ) {}

  /** One reply, or else a compaction that makes room for it. */
  reply(context: TurnContext, state: LoopState): Work {
    const { constraints, compactionConfig = {} } = context.snapshot.variation.spec;
    const onError = stop('model_call_failed', `The model call failed. ${UNEXPECTED}`);
    return this.guarded(context, onError, async (signal) => {
      const chosen = await this.providers.modelOf(context.view, context.snapshot.variation);
      if (!chosen) return stop('model_unavailable', UNAVAILABLE);
      const { model, settings } = chosen;
      const isBudgeted = constraints?.maxCostCents || context.objective.setup.delegation?.allowance.costCents;
      if (isBudgeted && !hasPrice(model.row))
        return stop(
          'model_unpriced',
          `${model.row.name} has no price, so maxCostCents cannot be kept. Set its pricingOverride.`,
        );
      const { prompt, history, marks } = await this.prompts.brief(context, state, model, settings);
      const { maxTools } = model.provider;
      if (prompt.tools.length > maxTools) {
        const message = `The agent has ${prompt.tools.length} tools, and this provider takes ${maxTools}. Give it fewer.`;
        return stop('too_many_tools', message);
      }

      const makeRoom = async (tooLong?: ProviderError): Promise<Report | undefined> => {
        const made = state.justCompacted
          ? undefined
          : await compactWindow(model, state, compactionConfig, signal, Boolean(tooLong));
        if (!made) return undefined;
        // Short of the model's limit, the conversation can go on as it is.
        const fatal = made.outcome.type === 'notice' && (made.error ?? tooLong);
        return (later) => [...made.requests, made.outcome, ...(fatal ? stopFor(fatal)(later) : [])];
      };
      const trigger = windowOf(model.row) * (compactionConfig.triggerThreshold || TRIGGER_THRESHOLD);
      const isFull = currentWindow(state).lastInputTokens >= trigger;
      const compacted = isFull && !state.summaryFailed && (await makeRoom());
      if (compacted) return compacted;

      const logged = replyRequest(systemPromptOf(context.objective.setup, context.snapshot), prompt, { history });
      const ask = async ({ messages, isCrowded }: FilledRequest): Promise<Report> => {
        const cleared = isCrowded && !state.summaryFailed && (await makeRoom());
        if (cleared) return cleared;
        const { reply, completionId, startedAt } = await this.complete(context, state, model, {
          ...logged,
          messages,
          signal,
        });
        if (reply instanceof ProviderError) {
          const report =
            (reply.failure === 'context_too_long' ? await makeRoom(reply) : undefined) ?? stopFor(reply, true);
          return (later) => [...marks, ...report(later)];
        }
        const given = await this.files.of(context.objective).find(fileIdsIn(reply.text));
        const facts = [...marks, ...this.factsOf(context, model, reply, given, completionId, startedAt)];
        return () => facts;
      };
      return this.shownFiles.during(context, logged, windowOf(model.row), signal, ask);
    });
  }

  /** A compaction that was asked for. If it cannot be made, the conversation goes on without it. */
  compaction(context: ObjectiveContext, state: LoopState, actionId: string, given?: Compaction): Work {
    const config = given && Object.keys(given).length > 0 ? given : context.snapshot.variation.spec.compactionConfig;
    const before = { history: [...state.history], windows: state.windows };
    const whileQueued =
      (...facts: Fact[]): Report =>
      (later) =>
        later.actions.get(actionId)?.state === 'STATE_QUEUED' ? facts : [];
    const skip = (...facts: Fact[]) => whileQueued(...facts, { type: 'dequeued', actionId, state: 'STATE_DISCARDED' });
    return this.guarded(context, skip(compactionSkipped(`Compaction failed. ${UNEXPECTED}`)), async (signal) => {
      const model = (await this.providers.modelOf(context.view, context.snapshot.variation))?.model;
      if (!model) return skip(compactionSkipped(`Compaction failed. ${UNAVAILABLE}`));
      const made = await compactWindow(model, before, config ?? {}, signal);
      if (!made) return skip(compactionSkipped('There was nothing to compact.'));
      const { requests, outcome } = made;
      return outcome.type === 'notice'
        ? skip(...requests, outcome)
        : whileQueued(...requests, { ...outcome, actionId });
    });
  }

  /** Each attempt streams under an id of its own. */
  private async complete(
    { objective }: TurnContext,
    state: LoopState,
    model: ReadyModel,
    request: CompletionRequest & { signal: AbortSignal },
  ) {
    let [completionId, startedAt] = ['', 0];
    // Only a widget joins a reply late, or shows one that was stopped.
    const emit = (delta: Delta) => this.feed.delta(objective.id, delta, Boolean(objective.widgetId));
    const reply = await retryCompletion(() => {
      [completionId, startedAt] = [newId('cmpl'), Date.now()];
      const deltas = new DeltaSink(completionId, state.sequence, emit);
      return model.provider.complete({ ...request, onDelta: deltas.add }).finally(() => deltas.end());
    }, request.signal);
    return { reply, completionId, startedAt };
  }

  /**
   * Aborted work has nothing to tell. A failure of the database is thrown, which leaves the turn to a takeover. Any
   * other would only happen again there, so it is logged and reported as `onError`.
   */
  private guarded({ objective }: ObjectiveContext, onError: Report, work: Work): Work {
    return async (signal) => {
      const report = await work(signal).catch((error: unknown) => {
        if (signal.aborted) return undefined;
        if (error instanceof DrizzleQueryError || isTransient(error)) throw error;
        this.logger.error('a model step failed', error, { objectiveId: objective.id });
        return onError;
      });
      return report && !signal.aborted ? report : () => [];
    };
  }

  private factsOf(
    { toolbox, snapshot }: TurnContext,
    model: ReadyModel,
    reply: Completion,
    given: StoredFile[],
    completionId: string,
    startedAt: number,
  ): Fact[] {
    const calls = reply.toolCalls.map((call) => ({
      // Providers reuse ids, or give none.
      callId: newId('toolcall'),
      name: cleanText(call.name) || 'unnamed',
      argumentsText: call.arguments.toWellFormed(),
      isWrapped: call.isWrapped,
      tool: (this.builtIns.of(snapshot).get(call.name) ?? toolbox.byName.get(call.name))?.callable,
    }));
    const { usage, promptTokens, replay } = reply;
    const charge = { usage, promptTokens, costCents: costOf(model.row, usage) };
    const [text, files] = [cleanText(reply.text), given.length > 0 ? given : undefined];
    return [
      ...(reply.reasoning ? [{ type: 'reasoning', text: cleanText(reply.reasoning), completionId } as const] : []),
      { type: 'assistantMessage', text, files, calls, completionId, model: model.meta, ...charge, replay, startedAt },
      ...(reply.notices ?? []).map((notice) => warning(notice.key, cleanText(notice.message))),
      ...(reply.truncated ? [warning('output_truncated', "The reply was cut at the model's output limit.")] : []),
    ];
  }
}
