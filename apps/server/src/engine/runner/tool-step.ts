import { type CallState, type Fact, type LoopState, refTo, failed } from '@cadenya/loop';
import { CallError, fitArguments, parseArguments } from '@cadenya/tools';
import { Injectable } from '@nestjs/common';
import { NotConnected } from '../../catalog/oauth/not-connected';
import { BuiltIns } from '../built-ins/built-ins';
import { bringing } from '../built-ins/discovery';
import { CallContexts } from '../context/call-contexts';
import type { Dispatched, ObjectiveContext, TurnContext } from '../context/turn-context';
import { Spawner } from '../sub-agents/spawner';
import { Toolboxes } from '../toolbox/toolboxes';
import { GatedCalls } from './gated-calls';

/** The link goes out in a notice, which the model never reads. */
async function askToConnect({ objective }: TurnContext, call: CallState, error: NotConnected): Promise<Fact[]> {
  const { url: connectUrl, expiresAt } = await error.link(objective.id);
  const { message, service } = error;
  return [
    { type: 'notice', level: 'LEVEL_INFO', key: 'connection_required', message, ...refTo(call), connectUrl, service },
    { type: 'connectionAwaited', callId: call.id, message, expiresAt: expiresAt.getTime() },
  ];
}

/** Takes a tool call from the model's words to a built-in tool, a sub-agent or the gate. */
@Injectable()
export class ToolStep {
  constructor(
    private readonly builtIns: BuiltIns,
    private readonly contexts: CallContexts,
    private readonly gated: GatedCalls,
    private readonly spawner: Spawner,
    private readonly toolboxes: Toolboxes,
  ) {}

  loadToolbox(context: ObjectiveContext) {
    const { pinnedParameters, clientTools } = context.objective.setup;
    return this.toolboxes.load(context.snapshot, pinnedParameters, this.contexts.of(context), clientTools);
  }

  async dispatch(context: TurnContext, state: LoopState, call: CallState): Promise<Dispatched> {
    try {
      return (await this.runProvided(context, state, call)) ?? (await this.gated.dispatch(context, state, call));
    } catch (error) {
      if (error instanceof NotConnected) return { facts: await askToConnect(context, call, error) };
      if (!(error instanceof CallError)) throw error;
      // A model that guessed at the arguments of a tool that it has not seen is shown it.
      const isGuess = error.code === 'INVALID_ARGUMENTS' && !call.parentId && state.prompt?.deferred;
      return { facts: [failed(call, error.message, isGuess ? bringing(context, state, [call.name]) : undefined)] };
    }
  }

  private async runProvided(context: TurnContext, state: LoopState, call: CallState): Promise<Dispatched | undefined> {
    const provided = this.builtIns.of(context.snapshot).get(call.name);
    if (!provided || call.parentId) return undefined;
    const values = parseArguments(call.argumentsText);
    fitArguments(values, provided.offer.parameters, call.argumentsText);
    const announcement: Fact[] = call.intent ? [] : [{ type: 'toolCalled', ...refTo(call), arguments: values }];
    const { facts, work } =
      'delegate' in provided
        ? await this.spawner.spawn(context, state, call, provided.delegate, values)
        : await provided.builtIn.run(context, state, call, values);
    return { facts: [...announcement, ...facts], work };
  }
}
