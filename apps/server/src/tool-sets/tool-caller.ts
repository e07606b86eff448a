import { CallError, type Outcome, type Pins, type PreparedCall, prepare, send } from '@cadenya/tools';
import { splitResponseFilter } from '@cadenya/tools/results';
import { Injectable } from '@nestjs/common';
import { ToolAuth } from '../oauth/tool-auth';
import type { ConfigView } from '../platform/cache';
import { Telemetry } from '../telemetry/telemetry';
import { Outbound } from '../trusted-endpoints/outbound';
import { type VersionedTool, Versions } from './versions';

/** On whose behalf a tool is called. */
export interface CallContext {
  view: ConfigView;
  pins: Pins;
  /** The end user whose connections a call uses. */
  subjectId?: string | null;
  /** The end user's own secrets, opened only when they are needed. */
  secrets(): Record<string, string>;
  objective?: { id: string; externalId: string; labels: Record<string, string>; agentId: string; variationId: string };
}

/** The two halves of a call to a stored tool, under its set's current policy and credentials. */
@Injectable()
export class ToolCaller {
  constructor(
    private readonly versions: Versions,
    private readonly outbound: Outbound,
    private readonly auth: ToolAuth,
    private readonly telemetry: Telemetry,
  ) {}

  /** Throws a `CallError` if the call cannot be made. */
  async prepare(context: CallContext, tool: VersionedTool, argumentsText: string) {
    const current = tool.isClientTool
      ? tool
      : (await this.versions.current(context.view, tool.toolSetId)).policyOf(tool);
    if (!current) throw new CallError(`The tool ${tool.definition.name} is no longer available.`);
    // The runner applies a response filter itself, once it has the result.
    const filters = context.objective && tool.definition.responseFilter;
    const text = filters ? splitResponseFilter(tool.definition.parameters, argumentsText).argumentsText : argumentsText;
    const prepared = prepare(tool.definition, tool.connection, text, context.pins, context.objective);
    await this.auth.check(context.view, tool.toolSetId, context);
    return {
      prepared,
      requiresApproval: tool.requiresApproval || current.requiresApproval,
      approver: (tool.approver === 'visitor' && current.approver) || 'backend',
    };
  }

  async send(
    context: CallContext,
    tool: VersionedTool,
    prepared: PreparedCall,
    callId: string,
    signal?: AbortSignal,
  ): Promise<Outcome> {
    const [current, http] = await Promise.all([
      this.versions.current(context.view, tool.toolSetId),
      this.outbound.forTools(context.view),
    ]);
    const credentials = current.credentialsFor(context.secrets());
    const { view, objective } = context;
    const { name } = tool.definition;
    const call = {
      id: callId,
      name,
      adapter: prepared.binding.type,
      arguments: prepared.arguments,
      inObjective: !!objective,
    };
    return this.telemetry.sending(call, http, async (traced) => {
      try {
        const authorized = await this.auth.authorize(
          view,
          tool.toolSetId,
          context,
          traced,
          prepared.effect !== 'write',
        );
        return await send(prepared, { callId, ...authorized, credentials, signal, objective });
      } catch (error) {
        if (error instanceof CallError) return { kind: 'error', text: error.message };
        throw error;
      }
    });
  }
}
