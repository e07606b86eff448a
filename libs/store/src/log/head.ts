import { crc32 } from 'node:zlib';
import { stringifyJson } from '@cadenya/contract/json';
import { type LoopState, outcomeOf, pendingApprovalsOf, unknownWritesOf } from '@cadenya/loop';
import { openWriteId, rootOf } from '../open-write-rows';
import type { ObjectiveRow } from '../schema';

const unlessEmpty = <T>(list: T[]) => (list.length > 0 ? list : null);

/** Stands for a tool's name in a row. Every append writes the row anew, so its size counts many times over. */
export const toolHash = (name: string) => crc32(name) | 0;

/** The columns of an objective's row that follow from its log. */
export function headOf(objective: Pick<ObjectiveRow, 'id' | 'setup'>, state: LoopState) {
  const [{ totals, windows, output }, unknown] = [state, unknownWritesOf(state)];
  const shared = unknown.filter(({ isShared }) => isShared);
  return {
    position: state.position,
    state: state.state,
    stateMessage: state.stateMessage,
    totalEvents: state.sequence,
    totalToolCalls: totals.toolCalls,
    totalModelCalls: totals.modelCalls,
    totalInputTokens: totals.inputTokens,
    totalOutputTokens: totals.outputTokens,
    totalCostCents: totals.costCents,
    totalWindows: windows.length,
    windowId: windows.at(-1)!.id ?? null,
    output: state.state === 'OBJECTIVE_STATE_FINALIZED' && output ? stringifyJson(output) : null,
    lastTurn: state.lastTurn ?? null,
    outcome: outcomeOf(state),
    isFailureDismissed: state.isFailureDismissed === true,
    hasErrors: state.firstErrorPosition !== undefined,
    calledTools: unlessEmpty(state.calledTools.map(toolHash)),
    lastStepAt: state.lastStepAt ?? null,
    lastMessagePosition: state.lastMessagePosition,
    pendingApprovals: unlessEmpty(pendingApprovalsOf(state)),
    unknownWrites: unknown.length,
    sharedWrites: unlessEmpty(shared.map(({ fingerprint }) => openWriteId(rootOf(objective), fingerprint))),
  } satisfies Partial<ObjectiveRow>;
}

/** A head as the columns of `json_to_recordset`, and how to set a row to it from a record called `w`. */
export const HEAD_RECORD = `position int, state text, "stateMessage" text, "totalEvents" int, "totalToolCalls" int,
  "totalModelCalls" int, "totalInputTokens" bigint, "totalOutputTokens" bigint, "totalCostCents" float,
  "totalWindows" int, "windowId" text, output text, "lastTurn" text, "lastMessagePosition" int,
  "pendingApprovals" int[], "unknownWrites" int, "sharedWrites" text[], outcome text, "isFailureDismissed" boolean,
  "hasErrors" boolean, "calledTools" int[], "lastStepAt" bigint`;

export const SET_HEAD = `position = w.position, state = w.state, state_message = w."stateMessage",
  total_events = w."totalEvents", total_tool_calls = w."totalToolCalls", total_model_calls = w."totalModelCalls",
  total_input_tokens = w."totalInputTokens", total_output_tokens = w."totalOutputTokens",
  total_cost_cents = w."totalCostCents", total_windows = w."totalWindows", window_id = w."windowId", output = w.output,
  last_turn = w."lastTurn", last_message_position = w."lastMessagePosition", pending_approvals = w."pendingApprovals",
  unknown_writes = w."unknownWrites", shared_writes = w."sharedWrites", outcome = w.outcome,
  is_failure_dismissed = w."isFailureDismissed", has_errors = w."hasErrors", called_tools = w."calledTools",
  last_step_at = w."lastStepAt"`;
