import {
  type BatchDecision,
  type BodyOf,
  type QueryOf,
  type ToolCall,
  type routes,
  presentSentFiles,
  specified,
} from '@cadenya/contract';
import { type CallState, type Fact, type LoopState, awaited, childThatMade, isInDoubt } from '@cadenya/loop';
import { type ObjectiveRow, toolSets, tools } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { eq, inArray } from 'drizzle-orm';
import { OpenWrites } from '../../catalog/tool-calls/open-writes';
import type { WorkspaceCaller } from '../../identity/accounts/caller';
import { makersOf } from '../../identity/accounts/makers';
import { Database } from '../../platform/database/database';
import { wrongState } from '../../platform/http/api-error';
import { mapPage } from '../../platform/resources/collection';
import { opMetaOf } from '../../platform/resources/metadata';
import { metaWithin, toolResultOf } from '../log/event-data';
import { MediaLinks } from '../log/media-links';
import { type Answered, Answers } from './answers';
import { type Found, callIn, hasCall } from './find-calls';
import { NotWaiting, explainLate } from './late-answer';
import { ObjectiveWriter } from './objective-writer';
import { ObjectivesService } from './objectives.service';
import { pageWithin } from './page-within';

type Routes = typeof routes.objectives;

const STATUSES = {
  waiting: 'TOOL_CALL_STATUS_WAITING_FOR_APPROVAL',
  approved: 'TOOL_CALL_STATUS_APPROVED',
  denied: 'TOOL_CALL_STATUS_DENIED',
} as const;

function statusOf({ approval, result }: CallState): ToolCall['status'] {
  if (!approval) return 'TOOL_CALL_STATUS_AUTO_APPROVED';
  // A request that was closed unanswered must not stay on anyone's list of things to decide.
  return STATUSES[result && approval.status === 'waiting' ? 'denied' : approval.status];
}

function executionStatusOf(call: CallState): ToolCall['executionStatus'] {
  const { result, intent } = call;
  if (result?.interrupted) return 'TOOL_CALL_EXECUTION_STATUS_INTERRUPTED';
  if (result) return result.isError ? 'TOOL_CALL_EXECUTION_STATUS_ERRORED' : 'TOOL_CALL_EXECUTION_STATUS_COMPLETED';
  if (awaited(call) === 'content') return 'TOOL_CALL_EXECUTION_STATUS_WAITING_FOR_CONTENT';
  return intent ? 'TOOL_CALL_EXECUTION_STATUS_RUNNING' : 'TOOL_CALL_EXECUTION_STATUS_PENDING';
}

const batchOf = ({ kind, calls, facts }: Answered): BatchDecision => ({
  decided: calls.flatMap(({ call, late }) => (late ? [] : call.id)),
  late: calls.flatMap(({ call, late }) =>
    late ? { toolCallId: call.id, reason: late, message: explainLate(kind, late) } : [],
  ),
  grantedTools: [...new Set(facts.flatMap((fact) => (fact.type === 'toolApproved' && fact.granted ? fact.name : [])))],
});

/** Tool calls have no rows of their own: they are read from the log. */
@Injectable()
export class ToolCallsService {
  constructor(
    private readonly answers: Answers,
    private readonly database: Database,
    private readonly links: MediaLinks,
    private readonly objectives: ObjectivesService,
    private readonly openWrites: OpenWrites,
    private readonly writer: ObjectiveWriter,
  ) {}

  async list(caller: WorkspaceCaller, objectiveId: string, query: QueryOf<Routes['listToolCalls']>) {
    const { row, state } = await this.objectives.load(caller, objectiveId);
    const [status, execution] = [specified(query.status), specified(query.executionStatus)];
    const all = [...state.calls.values()];
    const inDoubt = query.outcomeUnknown === undefined ? undefined : await this.inDoubtAmong(row, state, all);
    const isWanted = (call: CallState) =>
      (!status || statusOf(call) === status) &&
      (!execution || executionStatusOf(call) === execution) &&
      inDoubt?.has(call) === query.outcomeUnknown;
    const page = pageWithin(row, all, query, isWanted);
    return mapPage(page, (calls) => this.present(row, state, calls, query.includeInfo));
  }

  async retrieve(caller: WorkspaceCaller, objectiveId: string, id: string) {
    const { row, entries, state } = await this.objectives.load(caller, objectiveId);
    const [presented] = await this.present(row, state, [callIn(state, id)], true);
    const [result] = entries.flatMap((entry) =>
      entry.type === 'toolResult' && entry.callId === id ? toolResultOf(entry, row, this.links) : [],
    );
    return {
      ...presented!,
      ...(await this.doubtInChild(caller, state, id)),
      result,
      resolvedSecrets: presented!.data.resolvedSecrets,
    };
  }

  async approve(caller: WorkspaceCaller, objectiveId: string, id: string, body: BodyOf<Routes['approveToolCall']>) {
    const grants = (calls: Found[]) => (body.grant ? [calls[0]!.call.name] : []);
    return this.presentOnly(await this.answers.approve(caller, objectiveId, [id], grants, body.secrets));
  }

  async deny(caller: WorkspaceCaller, objectiveId: string, id: string, { memo }: BodyOf<Routes['denyToolCall']>) {
    return this.presentOnly(await this.answers.deny(caller, objectiveId, [id], memo));
  }

  async approveBatch(caller: WorkspaceCaller, objectiveId: string, body: BodyOf<Routes['approveToolCalls']>) {
    const { toolCallIds, grantTools = [], secrets } = body;
    return batchOf(await this.answers.approve(caller, objectiveId, toolCallIds, () => grantTools, secrets));
  }

  async denyBatch(caller: WorkspaceCaller, objectiveId: string, body: BodyOf<Routes['denyToolCalls']>) {
    return batchOf(await this.answers.deny(caller, objectiveId, body.toolCallIds, body.memo));
  }

  async setContent(
    caller: WorkspaceCaller,
    objectiveId: string,
    id: string,
    body: BodyOf<Routes['setToolCallContent']>,
  ) {
    return this.presentOnly(await this.answers.setContent(caller, objectiveId, id, body.content));
  }

  async dismiss(
    caller: WorkspaceCaller,
    objectiveId: string,
    id: string,
    body: BodyOf<Routes['dismissToolCall']>,
  ): Promise<ToolCall> {
    const decide = (before: LoopState): Fact[] => {
      const call = callIn(before, id);
      if (childThatMade(before, call)) return [];
      if (!isInDoubt(before, call))
        throw wrongState('This call is not in doubt: its outcome is known, or it was repeated or dismissed.');
      const tookEffect = body.tookEffect || undefined;
      return tookEffect && call.tookEffect
        ? []
        : [{ type: 'doubtDismissed', callId: id, tookEffect, by: caller.profileId }];
    };
    const { row, state } = await this.writer.append(caller, objectiveId, decide, { isEnough: hasCall(id) });
    const child = childThatMade(state, callIn(state, id));
    return child
      ? this.dismiss(caller, child.id, id, body)
      : (await this.present(row, state, [callIn(state, id)], true))[0]!;
  }

  /** Lets calls that waited for their user to connect an account go on. False if there were none. */
  async resumeConnecting(workspaceId: string, objectiveId: string): Promise<boolean> {
    const { entries } = await this.writer.append({ workspaceId }, objectiveId, ({ currentCalls }) =>
      currentCalls.some((call) => awaited(call) === 'connection') ? [{ type: 'connected' }] : [],
    );
    return entries.length > 0;
  }

  /** An answer to one call is refused if it comes too late. */
  private async presentOnly({ kind, calls }: Answered): Promise<ToolCall> {
    const { log, call, late } = calls[0]!;
    if (late) throw new NotWaiting(kind, late);
    return (await this.present(log.row, log.draft.state, [call], true))[0]!;
  }

  /** Only a sub-agent's own log says whether its write has been settled. */
  private async doubtInChild(caller: WorkspaceCaller, state: LoopState, id: string): Promise<Partial<ToolCall>> {
    const call = callIn(state, id);
    const child = call.result?.outcomeUnknown && childThatMade(state, call);
    if (!child) return {};
    const { outcomeUnknown, tookEffect, executionStatus } = await this.retrieve(caller, child.id, id);
    // It may not have heard yet that its parent has stopped it.
    return { outcomeUnknown: executionStatus.endsWith('_RUNNING') || outcomeUnknown, tookEffect };
  }

  private async toolSetsOf(calls: CallState[]) {
    const ids = calls.flatMap(({ tool }) => (tool?.type === 'tool' ? tool.tool.id : []));
    const rows = await this.database.db
      .select({ toolId: tools.id, set: { id: toolSets.id, name: toolSets.name } })
      .from(tools)
      .innerJoin(toolSets, eq(toolSets.id, tools.toolSetId))
      .where(inArray(tools.id, ids));
    return new Map(rows.map(({ toolId, set }) => [toolId, set]));
  }

  /** In a tree, another member may have settled a doubt that this log still has. */
  private async inDoubtAmong(row: ObjectiveRow, state: LoopState, calls: CallState[]): Promise<Set<CallState>> {
    const found = new Set<CallState>();
    for (const call of calls.filter((one) => isInDoubt(state, one) && !one.tookEffect)) {
      const { isShared, fingerprint } = call.intent!.write!;
      if (!isShared || (await this.openWrites.isOpenInTree(row, fingerprint))) found.add(call);
    }
    return found;
  }

  private async present(
    row: ObjectiveRow,
    state: LoopState,
    calls: CallState[],
    withInfo = false,
  ): Promise<ToolCall[]> {
    const deciders = calls.flatMap(({ approval }) => (approval?.by ? { profileId: approval.by } : []));
    const makerOf = await makersOf(this.database.db, [row, ...deciders]);
    const setOf = withInfo ? await this.toolSetsOf(calls) : undefined;
    const inDoubt = await this.inDoubtAmong(row, state, calls);
    return calls.map((call) => {
      const tool = call.tool?.type === 'tool' ? { id: call.tool.tool.id, name: call.tool.tool.name } : undefined;
      return {
        metadata: metaWithin(row, call.id, call.createdAt),
        parentToolCallId: call.parentId,
        status: statusOf(call),
        executionStatus: executionStatusOf(call),
        grantedByToolCallId: call.grantedBy,
        outcomeUnknown: inDoubt.has(call) || undefined,
        tookEffect: call.tookEffect,
        data: {
          callable: call.tool,
          arguments: call.arguments ?? {},
          files: presentSentFiles(call.files),
          memo: call.approval?.memo,
          statusChangedBy: makerOf({ profileId: call.approval?.by ?? '' }),
          decidedByVisitor: call.approval?.byVisitor,
          resolvedSecrets: call.result?.secrets ?? [],
        },
        info: withInfo
          ? { objective: opMetaOf(row), tool, toolSet: tool && setOf?.get(tool.id), createdBy: makerOf(row) }
          : undefined,
      };
    });
  }
}
