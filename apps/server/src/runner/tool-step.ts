import type { JsonObject } from '@cadenya/contract/json';
import {
  type CallState,
  type Fact,
  type LoopState,
  type PrivateData,
  type VisitorView,
  about,
  fact,
  failed,
  succeeded,
} from '@cadenya/loop';
import { Sealer } from '@cadenya/store';
import {
  type Outcome,
  type Pins,
  CallError,
  configOf,
  describeCall,
  exposesArguments,
  fingerprintOf,
  parseArguments,
  refuseViolations,
  sealOf,
  violationsOf,
  withoutOverridden,
} from '@cadenya/tools';
import { Injectable } from '@nestjs/common';
import { NotConnected } from '../oauth/not-connected';
import { openSecrets } from '../objectives/objective-secrets';
import { type CallContext, ToolCaller } from '../tool-sets/tool-caller';
import type { VersionedTool } from '../tool-sets/versions';
import { BuiltIns } from './built-ins';
import { limitsOf } from './limits';
import { Toolboxes } from './toolboxes';
import type { Dispatched, ObjectiveContext, TurnContext, Work } from './turn-context';

/** After this many denials of one request since the user last spoke, nobody is asked about it again. */
const DENIAL_LIMIT = 2;

export function factOf(call: CallState, outcome: Outcome, startedAt?: number, more?: PrivateData): Fact {
  const { kind, text, secrets, media } = outcome;
  const hidden = { secrets: secrets?.length ? secrets : undefined, ...more };
  return kind === 'result'
    ? succeeded(call, text, { startedAt, private: { ...hidden, media } })
    : failed(call, text, { startedAt, private: { ...hidden, outcomeUnknown: kind === 'unknown' || undefined } });
}

/** Models often send null for an argument that they mean to leave out. It stays only where the schema takes it. */
function withoutStrayNulls(values: JsonObject, schema: JsonObject): JsonObject {
  if (!Object.values(values).includes(null)) return values;
  const refused = new Set(violationsOf(values, schema).map(({ path }) => path[0]));
  return Object.fromEntries(Object.entries(values).filter(([name, value]) => value !== null || !refused.has(name)));
}

/** Shows the model's own arguments: no pinned or overlaid value, and none that such a value replaces. */
function visitorViewOf(tool: VersionedTool, call: CallState, approver: string, pins: Pins): VisitorView {
  const mayApprove = tool.isClientTool || approver === 'visitor' || undefined;
  const exposed = mayApprove ?? exposesArguments(tool.definition, tool.connection);
  if (!exposed) return { mayApprove };
  const values = parseArguments(call.argumentsText);
  return { mayApprove, arguments: withoutOverridden(values, tool.definition, tool.connection, pins) };
}

/** The link goes out in a notice, which the model never reads. */
async function askToConnect({ objective }: TurnContext, call: CallState, error: NotConnected): Promise<Fact[]> {
  const { url: connectUrl, expiresAt } = await error.link(objective.id);
  const [{ message }, toolCallId] = [error, call.id];
  return [
    fact('notice', { level: 'LEVEL_INFO', key: 'connection_required', message, toolCallId, connectUrl }),
    { data: { type: 'connectionAwaited', toolCallId, message }, private: { expiresAt: expiresAt.getTime() } },
  ];
}

/** Takes a tool call from the model's words to its outcome. */
@Injectable()
export class ToolStep {
  constructor(
    private readonly builtIns: BuiltIns,
    private readonly caller: ToolCaller,
    private readonly sealer: Sealer,
    private readonly toolboxes: Toolboxes,
  ) {}

  toolboxOf(context: ObjectiveContext) {
    const { pinnedParameters, clientTools } = context.objective.setup;
    return this.toolboxes.of(context.snapshot, pinnedParameters, this.callContextOf(context), clientTools);
  }

  /** Refuses the call, asks for approval, or announces it. Only then is there work: to send it. */
  async dispatch(context: TurnContext, state: LoopState, call: CallState): Promise<Dispatched> {
    try {
      return (await this.runBuiltIn(context, state, call)) ?? (await this.callTool(context, state, call));
    } catch (error) {
      if (error instanceof NotConnected) return { facts: await askToConnect(context, call, error) };
      if (error instanceof CallError) return { facts: [failed(call, error.message)] };
      throw error;
    }
  }

  callContextOf({ objective, view, snapshot }: ObjectiveContext): CallContext {
    const { id, externalId, labels, agentId, setup } = objective;
    return {
      view,
      subjectId: objective.subjectId,
      pins: setup.pinnedParameters,
      secrets: () => openSecrets(this.sealer, objective),
      objective: { id, externalId: externalId ?? '', labels, agentId, variationId: snapshot.variation.metadata.id },
    };
  }

  private async runBuiltIn(context: TurnContext, state: LoopState, call: CallState): Promise<Dispatched | undefined> {
    const provided = this.builtIns.of(context.snapshot).get(call.name);
    if (!provided || call.parentId) return undefined;
    const values = withoutStrayNulls(parseArguments(call.argumentsText), provided.offer.parameters);
    refuseViolations(violationsOf(values, provided.offer.parameters));
    const announcement = call.intent ? [] : [fact('toolCalled', { ...about(call), arguments: values })];
    const { facts, work } = await provided.builtIn.run(context, state, call, values);
    return { facts: [...announcement, ...facts], work };
  }

  private async callTool(context: TurnContext, state: LoopState, call: CallState): Promise<Dispatched> {
    const tool = context.toolbox.byName.get(call.name);
    if (!tool) throw new CallError(`There is no tool called ${call.name}. Use one of those offered.`);
    const { prepared, requiresApproval, approver } = await this.caller.prepare(
      this.callContextOf(context),
      tool,
      call.argumentsText,
    );
    const { effect, waitMs } = prepared;
    const shown = { ...about(call), arguments: prepared.arguments };
    const { widgetId, setup } = context.objective;
    const visitor = widgetId ? visitorViewOf(tool, call, approver, setup.pinnedParameters) : undefined;
    const change = effect === 'read' ? undefined : fingerprintOf(prepared);

    const isTwin = ({ intent, parentId }: CallState) => !parentId && (intent?.write ?? intent?.keyedWrite) === change;
    if (
      change &&
      !call.approval &&
      !call.intent &&
      !call.parentId &&
      !requiresApproval &&
      state.currentCalls.some(isTwin)
    )
      throw new CallError('This reply asks for the same change twice, so it was sent once. Ask again if you mean two.');

    const gated =
      call.approval || requiresApproval || (change && (state.wasRestored || state.unknownWrites.has(change)));
    const seal = gated ? sealOf(prepared) : undefined;
    // An approval counts only for the very request that was shown.
    if (gated && call.approval?.seal !== seal) {
      const fingerprint = change ?? fingerprintOf(prepared);
      if (state.denials.filter((denied) => denied === fingerprint).length >= DENIAL_LIMIT)
        throw new CallError(`This call was denied ${DENIAL_LIMIT} times, so nobody was asked again. Do not repeat it.`);
      const request = describeCall(prepared);
      const hidden = { seal, fingerprint, visitor, expiresAt: Date.now() + limitsOf(context).approvalMs };
      return {
        facts: [
          fact('toolApprovalRequested', { ...shown, request: request.url ? request : undefined }, { private: hidden }),
        ],
      };
    }

    const announce = (hidden: PrivateData) => [
      fact('toolCalled', { ...shown, config: configOf(tool.definition) }, { private: { visitor, ...hidden } }),
    ];
    if (waitMs !== undefined) return { facts: announce({ expiresAt: Date.now() + waitMs }) };
    const { revision } = context.view;
    const work: Work = async (signal) => {
      // Only the intent's commit shows that the policy changed while the model was thinking.
      const again = context.view.revision === revision ? undefined : await this.dispatch(context, state, call);
      if (again && !again.work) return () => again.facts;
      const startedAt = Date.now();
      const outcome = await this.caller.send(this.callContextOf(context), tool, prepared, call.id, signal);
      // Whatever aborted the call gives it its result.
      if (signal.aborted && outcome.kind !== 'result') return () => [];
      const shaped = await this.builtIns.shape(context, call, outcome);
      return (later) =>
        later.calls.get(call.id)?.result ? [] : [factOf(call, shaped, startedAt, { stored: shaped.stored })];
    };
    return {
      facts: call.intent ? [] : announce(effect === 'write' ? { write: change } : { keyedWrite: change }),
      work,
    };
  }
}
