import { hash } from 'node:crypto';
import type { ModelConfig } from '@cadenya/contract';
import { stringifyJson } from '@cadenya/contract/json';
import { type Briefing, type Fact, type LoopState, type ModelSetup, briefed } from '@cadenya/loop';
import type { ToolOffer } from '@cadenya/models';
import { Injectable } from '@nestjs/common';
import type { ReadyModel } from '../../catalog/models/providers';
import { BuiltIns } from '../built-ins/built-ins';
import { Discovery } from '../built-ins/discovery';
import { type TurnContext, ownAmong } from '../context/turn-context';
import { News } from './news';

type Prompt = Fact<'promptChanged'>;

const HASH_LENGTH = 12;

export function modelSetupOf({ row }: ReadyModel, settings: ModelConfig, appendix = ''): ModelSetup {
  const { providerModelId, maxOutputTokens, capabilities } = row.spec;
  return { model: { providerModelId, maxOutputTokens, capabilities }, settings, appendix };
}

const digestOf = (value: unknown) => hash('sha256', stringifyJson(value), 'base64url').slice(0, HASH_LENGTH);

const today = ({ objective }: TurnContext, { replay }: LoopState) =>
  replay?.date ?? objective.setup.replay?.date ?? new Date().toISOString().slice(0, 10);

/** All that a model is given beside the conversation and the objective's own system prompt. */
@Injectable()
export class Prompts {
  /** The same tools come as the same list, so a prompt is hashed once and not at each step. */
  private readonly latest = new WeakMap<readonly ToolOffer[], { model: ReadyModel['row']; prompt: Prompt }>();

  constructor(
    private readonly builtIns: BuiltIns,
    private readonly discovery: Discovery,
    private readonly news: News,
  ) {}

  /** What the next request is made from, and the marks that are to record it. */
  async brief(context: TurnContext, state: LoopState, model: ReadyModel, settings: ModelConfig) {
    const prompt = this.promptOf(context, state, model, settings);
    const isRecorded = prompt.hash === state.prompt?.hash && prompt.date === state.prompt.date;
    const marks: Briefing[] = isRecorded ? [] : [prompt];
    const prompted = isRecorded ? state : briefed(state, prompt);
    const told = await this.news.since(context, prompt, prompted.told, state.loadedTools, today(context, state));
    return told
      ? { prompt, history: briefed(prompted, told).history, marks: [...marks, told] }
      : { prompt, history: prompted.history, marks };
  }

  /** Once a model has answered in a context window, its tools and system prompt stay as they are. */
  promptOf(context: TurnContext, state: LoopState, model: ReadyModel, settings: ModelConfig): Prompt {
    const fresh = this.build(context, model, settings);
    const fixed = state.isPromptFixed && state.prompt;
    if (!fixed || fixed.setup.model.providerModelId !== model.row.spec.providerModelId)
      return { ...fresh, date: today(context, state) };
    const { tools, deferred, ownTools, date } = fixed;
    // The fresh lists are the same objects in every objective, and adapters cache their work by them.
    if (fixed.hash === fresh.hash) return { ...fresh, date };
    const setup = modelSetupOf(model, settings, fixed.setup.appendix);
    const changed = stringifyJson(setup) === stringifyJson(fixed.setup) ? fixed.hash : digestOf([setup, fixed.hash]);
    return { type: 'promptChanged', hash: changed, setup, tools, deferred, ownTools, date };
  }

  private build(context: TurnContext, model: ReadyModel, settings: ModelConfig): Prompt {
    const { tools: assigned, appendix } = this.discovery.present(context, model);
    const tools = this.builtIns.offersWith(assigned, context, model);
    const known = this.latest.get(tools);
    const isSame = known?.model === model.row && known.prompt.setup.settings === settings;
    if (isSame && known.prompt.setup.appendix === appendix) return known.prompt;

    const setup = modelSetupOf(model, settings, appendix);
    const deferred = this.discovery.deferredOf(context, model);
    const isListed = deferred && model.provider.loadsTools?.({ ...setup, system: '', messages: [], tools, deferred });
    const offer = { setup, tools, deferred: deferred && (isListed ? deferred : []) };
    const prompt: Prompt = {
      type: 'promptChanged',
      hash: digestOf(offer),
      ...offer,
      ownTools: ownAmong(context.toolbox, tools),
    };
    this.latest.set(tools, { model: model.row, prompt });
    return prompt;
  }
}
