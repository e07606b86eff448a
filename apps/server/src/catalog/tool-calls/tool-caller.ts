import { type FileStore, fileIdsIn } from '@cadenya/contract/files';
import type { ReplaySetup } from '@cadenya/store';
import {
  CallError,
  type Outcome,
  type Pins,
  type Policy,
  type PreparedCall,
  type SendContext,
  type ToolDefinition,
  aliasOf,
  effectOf,
  hashOf,
  isRepeatable,
  lostGuard,
  outlineOf,
  prepare,
  scriptOf,
  send,
  skipsApproval,
  splitOrigin,
} from '@cadenya/tools';
import { splitResponseFilter } from '@cadenya/tools/results';
import { Injectable } from '@nestjs/common';
import type { ConfigView } from '../../platform/database/cache';
import { Database } from '../../platform/database/database';
import { Logger } from '../../platform/logging/logger';
import { Telemetry } from '../../platform/telemetry/telemetry';
import { ToolAuth } from '../oauth/tool-auth';
import { StdioServers } from '../stdio-servers/stdio-servers';
import { approvalOf } from '../tool-sets/adapter';
import { type CurrentSet, type VersionedTool, Versions } from '../tool-sets/versions';
import { Outbound } from '../trusted-endpoints/outbound';
import { type CallSlot, CallSlots } from './call-slots';
import { ToolChanges } from './tool-changes';

/** On whose behalf a tool is called. */
export interface CallContext {
  view: ConfigView;
  pins: Pins;
  /** The end user whose connections a call uses. */
  subjectId?: string | null;
  /** The end user's own secrets, opened only when they are needed. */
  secrets(): Record<string, string>;
  objective?: { id: string; externalId: string; labels: Record<string, string>; agentId: string; variationId: string };
  /** The files of the objective's tree. */
  files?: FileStore;
  /** A replay needs no connection until it makes a live read, and sends no write. */
  replay?: Pick<ReplaySetup, 'liveReads' | 'original' | 'listedTools'>;
}

/** A call, and what holds for it today. */
export type Checked = Awaited<ReturnType<ToolCaller['prepare']>>;

type Sending = Pick<SendContext, 'callId' | 'idempotencyKey' | 'signal' | 'lastSession'>;

const notSent = (why: string): Outcome => ({ kind: 'error', text: `${why} Nothing was sent.` });

const originOf = ({ baseUrl = '' }: VersionedTool['connection']) => splitOrigin(baseUrl)[0];

const isScript = (...versions: ToolDefinition[]) => versions.some(scriptOf);

/** A script is never swapped for another, so one that would escape a guard of today's is withdrawn. */
const escapesGuard = (
  was: ToolDefinition,
  today: ToolDefinition,
  { overlays }: VersionedTool['connection'],
  pins: Pins,
) => was !== today && isScript(was, today) && lostGuard(today, was, overlays, Object.keys(pins)) !== undefined;

/**
 * A tool of an older version, under today's policy. It keeps its definition, which its model was shown, unless that
 * would escape a guard or reach another operation. It keeps a server that its set has left, since its user's secrets
 * are for that one.
 */
function underPolicy(tool: VersionedTool, current: CurrentSet, today: ToolDefinition, pins: Pins): VersionedTool {
  const { overlays } = current.connection;
  const was = tool.definition;
  const isOutdated =
    was !== today &&
    !isScript(was, today) &&
    (was.key !== today.key ||
      effectOf(was) !== effectOf(today) ||
      isRepeatable(was) !== isRepeatable(today) ||
      lostGuard(today, was, overlays, Object.keys(pins)) !== undefined);
  const hasMoved = tool.connection !== current.connection && originOf(tool.connection) !== originOf(current.connection);
  return {
    ...tool,
    definition: isOutdated ? today : was,
    connection: hasMoved ? { ...tool.connection, overlays } : current.connection,
  };
}

/** The two halves of a call to a stored tool, under its set's current policy and credentials. */
@Injectable()
export class ToolCaller {
  constructor(
    private readonly versions: Versions,
    private readonly outbound: Outbound,
    private readonly auth: ToolAuth,
    private readonly telemetry: Telemetry,
    private readonly slots: CallSlots,
    private readonly database: Database,
    private readonly stdio: StdioServers,
    private readonly changes: ToolChanges,
    private readonly logger: Logger,
  ) {}

  /** The call and the facts about it that the gate needs. Throws a `CallError` if the call cannot be made. */
  async prepare(context: CallContext, known: VersionedTool, argumentsText: string, isAssigned = true) {
    const { tool, ...policy } = await this.policyOf(context, known, isAssigned);
    // The runner applies a response filter itself, once it has the result.
    const { argumentsText: text, filter } = context.objective
      ? splitResponseFilter(known.definition, argumentsText)
      : { argumentsText };
    const files = await context.files?.find(fileIdsIn(text));
    const objective = context.replay?.original ?? context.objective;
    const prepared = prepare(tool.definition, tool.connection, text, context.pins, objective, files);
    if (policy.offered && !context.replay) await this.auth.check(context.view, tool.toolSetId, context);
    const given = prepared.convertedText ?? text;
    const isRun = isScript(known.definition);
    return {
      tool,
      prepared,
      filter,
      alias: () => aliasOf(known.id, isRun ? '' : given, context.pins),
      outline: isRun ? () => outlineOf(given) : undefined,
      ...policy,
    };
  }

  /** What holds today for any call of a tool. For one that a script calls, `isAssigned` is said of the script. */
  async policyOf({ view, pins }: CallContext, known: VersionedTool, isAssigned = true) {
    const set = known.isClientTool ? undefined : await this.versions.current(view, known.toolSetId);
    const today = set ? set.policyOf(known) : known;
    const tool = set && today ? underPolicy(known, set, today.definition, pins) : known;
    const own = approvalOf(
      set?.row?.spec.adapter,
      today?.definition,
      known.requiresApproval || today?.requiresApproval,
    );
    const byScript = known.through && (await this.leaveOf(view, known.through, tool.definition, own));
    const offered =
      isAssigned &&
      today !== undefined &&
      !escapesGuard(known.definition, today.definition, tool.connection, pins) &&
      byScript?.mayCall !== false;
    const approval = byScript?.skips ? 'none' : own;
    // Any change to a set's tools, address or policy gives it a version that it never had before.
    const version = [known.id, set?.row?.versionId, approval, ...(byScript?.version ?? [])];
    return {
      tool,
      offered,
      approval,
      toolVersion: approval === 'none' ? undefined : hashOf(version),
      approver: (known.approver === 'visitor' && today?.approver) || 'backend',
    };
  }

  /**
   * Waits for room, sends a prepared call, and gives what `shape` makes of its outcome. A large answer holds its room
   * until then.
   */
  async send<T = Outcome>(
    context: CallContext,
    tool: VersionedTool,
    prepared: PreparedCall,
    sending: Sending,
    shape = (outcome: Outcome) => outcome as T | Promise<T>,
  ): Promise<T> {
    const { view, objective, subjectId } = context;
    if (context.replay && !(context.replay.liveReads && prepared.effect === 'read'))
      throw new Error('A replay was about to reach an API.');
    const owner = { workspaceId: view.workspaceId, id: objective?.id ?? subjectId ?? '' };
    const slot = await this.slots.take({ owner, isWrite: prepared.effect === 'write', signal: sending.signal });
    if (!slot) return shape(notSent('The call was cancelled.'));
    try {
      const isStale = slot.waited && (await this.database.latest(view)).revision !== view.revision;
      if (isStale) return await shape(notSent('The configuration changed while this call was queued. Call again.'));
      const outcome = await this.authorizeAndSend(context, tool, prepared, sending, slot);
      slot.keep();
      return await shape(outcome);
    } finally {
      slot.release();
    }
  }

  /** What a script may do with a tool: no more than its own version says, and no more than today's. */
  private async leaveOf(
    view: ConfigView,
    { script, declared, isApproved }: NonNullable<VersionedTool['through']>,
    tool: ToolDefinition,
    approval: Policy['approval'],
  ) {
    const set = await this.versions.current(view, script.toolSetId);
    const today = set.policyOf(script);
    const listed =
      (today && scriptOf(today.definition)?.tools.filter(({ toolId }) => toolId === declared.toolId)) ?? [];
    // It was let through as a read, or it would call a script in turn.
    const hasChanged = (declared.effect === 'read' && effectOf(tool) === 'write') || isScript(tool);
    return {
      mayCall: listed.length > 0 && !hasChanged,
      skips:
        skipsApproval(declared, approval) &&
        listed.some((one) => skipsApproval(one, approval)) &&
        (isApproved || !today!.requiresApproval),
      version: [script.id, set.row?.versionId],
    };
  }

  private async authorizeAndSend(
    context: CallContext,
    tool: VersionedTool,
    prepared: PreparedCall,
    sending: Sending,
    slot: CallSlot,
  ): Promise<Outcome> {
    const [current, http] = await Promise.all([
      this.versions.current(context.view, tool.toolSetId),
      this.outbound.forTools(context.view),
    ]);
    const credentials = current.credentialsFor(context.secrets());
    const { view, objective, files } = context;
    const { name } = tool.definition;
    const call = {
      id: sending.callId,
      name,
      adapter: prepared.binding.type,
      arguments: prepared.arguments,
      inObjective: !!objective,
    };
    const [stdio, watch] = [
      this.stdio.finderFor(view),
      current.row && this.changes.watchOf(current.row, objective?.id),
    ];
    return this.telemetry.sending(call, slot.limit(http), async (traced) => {
      try {
        const authorized = await this.auth.authorize(view, tool.toolSetId, context, traced, prepared.repeatable);
        return await send(prepared, {
          ...sending,
          ...authorized,
          admission: slot,
          credentials,
          stdio,
          watch,
          objective,
          files,
          onStoreError: (error) => this.logger.error("a result's file was not stored", error, { toolCallId: call.id }),
        });
      } catch (error) {
        if (error instanceof CallError) return { kind: 'error', text: error.message };
        throw error;
      }
    });
  }
}
