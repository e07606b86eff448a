import type { Compaction } from '@cadenya/contract';
import { newId } from '@cadenya/contract/ids';
import { cleanText } from '@cadenya/contract/json';
import { type Fact, type LoopState, currentWindow, fact, messagesOf, stopTurn, warning } from '@cadenya/loop';
import { type Completion, ProviderError } from '@cadenya/models';
import { Injectable } from '@nestjs/common';
import { Feed } from '../live/feed';
import { costOf, hasPrice } from '../models/cost';
import { Providers, type ReadyModel } from '../models/providers';
import { promptOf } from '../objectives/set-up';
import { BuiltIns } from './built-ins';
import { compactWindow } from './compact';
import { DeltaSink } from './delta-sink';
import { persist } from './persist';
import type { ObjectiveContext, Report, TurnContext, Work } from './turn-context';

const TRIGGER_THRESHOLD = 0.75;
const UNAVAILABLE = "This objective's model has been disabled or deleted.";

const FIXES: Partial<Record<ProviderError['failure'], string>> = {
  credentials: ' Check the provider key.',
  context_too_long: ' The context is too long even after compaction. Compact it with a summary, or start anew.',
};

const stop =
  (key: string, message: string): Report =>
  (state) =>
    stopTurn(state, key, message);

const stopFor = ({ failure, message }: ProviderError) =>
  stop('model_call_failed', cleanText(`The model call failed.${FIXES[failure] ?? ''} ${message}`));

/** Aborted work has nothing to tell. */
const quietOnAbort =
  (work: Work): Work =>
  async (signal) => {
    const report = await work(signal).catch((error: unknown) => {
      if (!signal.aborted) throw error;
    });
    return report && !signal.aborted ? report : () => [];
  };

/** Asks the model for its next reply, streaming it to whoever listens, and keeps the conversation within its limit. */
@Injectable()
export class ModelStep {
  constructor(
    private readonly builtIns: BuiltIns,
    private readonly providers: Providers,
    private readonly feed: Feed,
  ) {}

  /** All that the model is given beside the conversation. */
  promptOf(context: TurnContext, state: LoopState, model: ReadyModel) {
    const { tools, appendix } = this.builtIns.present(context, state, model);
    const system = [promptOf(context.objective.setup), appendix].filter(Boolean).join('\n\n');
    return { system, tools: this.builtIns.offersWith(tools, context, state, model) };
  }

  /** One reply, or else a compaction that makes room for it. */
  reply(context: TurnContext, state: LoopState): Work {
    const { constraints, compactionConfig = {} } = context.snapshot.variation.spec;
    return quietOnAbort(async (signal) => {
      const chosen = await this.providers.modelOf(context.view, context.snapshot.variation);
      if (!chosen) return stop('model_unavailable', UNAVAILABLE);
      const { model, settings } = chosen;
      const isBudgeted = constraints?.maxCostCents || context.objective.setup.delegation?.allowance.costCents;
      if (isBudgeted && !hasPrice(model.row))
        return stop(
          'model_unpriced',
          `${model.row.name} has no price, so maxCostCents cannot be kept. Set its pricingOverride.`,
        );
      const [prompt, { maxTools }] = [this.promptOf(context, state, model), model.provider];
      if (prompt.tools.length > maxTools) {
        const message = `The agent has ${prompt.tools.length} tools, and this provider takes ${maxTools}. Give it fewer.`;
        return stop('too_many_tools', message);
      }

      const makeRoom = async (tooLong = false): Promise<Report | undefined> => {
        const made = state.justCompacted
          ? undefined
          : await compactWindow(context, model, state, compactionConfig, signal, tooLong);
        return made instanceof ProviderError ? stopFor(made) : made && (() => [made]);
      };
      const trigger = model.row.spec.maxInputTokens * (compactionConfig.triggerThreshold || TRIGGER_THRESHOLD);
      const compacted = trigger > 0 && currentWindow(state).lastInputTokens >= trigger && (await makeRoom());
      if (compacted) return compacted;

      const request = { model: model.row.spec, settings, ...prompt, messages: messagesOf(state), signal };
      let [completionId, startedAt] = ['', 0];
      const reply = await persist(() => {
        [completionId, startedAt] = [newId('cmpl'), Date.now()];
        const deltas = new DeltaSink(completionId, state.sequence, (delta) =>
          this.feed.delta(context.objective.id, delta),
        );
        return model.provider.complete({ ...request, onDelta: deltas.add }).finally(() => deltas.end());
      }, signal);
      if (reply instanceof ProviderError)
        return (reply.failure === 'context_too_long' ? await makeRoom(true) : undefined) ?? stopFor(reply);
      const facts = this.factsOf(context, model, reply, completionId, startedAt);
      return () => facts;
    });
  }

  /** A compaction that was asked for. If it cannot be made, the conversation goes on without it. */
  compaction(context: ObjectiveContext, state: LoopState, actionId: string, given?: Compaction): Work {
    const config = given && Object.keys(given).length > 0 ? given : context.snapshot.variation.spec.compactionConfig;
    const before = { history: [...state.history], windows: state.windows };
    return quietOnAbort(async (signal) => {
      const model = (await this.providers.modelOf(context.view, context.snapshot.variation))?.model;
      const made = model ? await compactWindow(context, model, before, config ?? {}, signal) : new Error(UNAVAILABLE);
      const facts: Fact[] =
        made && !(made instanceof Error)
          ? [{ ...made, private: { ...made.private, actionId } }]
          : [
              warning(
                'compaction_skipped',
                made ? cleanText(`Compaction failed. ${made.message}`) : 'There was nothing to compact.',
              ),
              { data: { type: 'dequeued', actionId, state: 'STATE_DISCARDED' } },
            ];
      return (later) => (later.actions.get(actionId)?.state === 'STATE_QUEUED' ? facts : []);
    });
  }

  private factsOf(
    { toolbox, snapshot }: TurnContext,
    model: ReadyModel,
    reply: Completion,
    completionId: string,
    startedAt: number,
  ): Fact[] {
    const toolCalls = reply.toolCalls.map((call) => ({
      functionName: cleanText(call.name) || 'unnamed',
      arguments: call.arguments.toWellFormed(),
      // Providers reuse ids, or give none.
      toolCallId: newId('toolcall'),
      tool: (this.builtIns.of(snapshot).get(call.name) ?? toolbox.byName.get(call.name))?.callable,
    }));
    const message = { content: cleanText(reply.text), completionId, toolCalls, model: model.meta, usage: reply.usage };
    const hidden = { replay: reply.replay, costCents: costOf(model.row, reply.usage) };
    return [
      ...(reply.reasoning ? [fact('reasoning', { content: cleanText(reply.reasoning), completionId })] : []),
      fact('assistantMessage', message, { startedAt, private: hidden }),
      ...(reply.notices ?? []).map((notice) => warning(notice.key, cleanText(notice.message))),
      ...(reply.truncated ? [warning('output_truncated', "The reply was cut at the model's output limit.")] : []),
    ];
  }
}
