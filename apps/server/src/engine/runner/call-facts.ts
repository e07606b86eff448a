// What the log says of a call that the gate asks about or lets go.
import { newId } from '@cadenya/contract/ids';
import { type CallState, type Fact, type VisitorView, failed, refTo } from '@cadenya/loop';
import {
  type Ask,
  type PreparedCall,
  type Send,
  configOf,
  describeCall,
  exposesArguments,
  filesAmong,
  fingerprintOf,
  parseArguments,
  withoutOverridden,
} from '@cadenya/tools';
import { splitResponseFilter } from '@cadenya/tools/results';
import type { Checked } from '../../catalog/tool-calls/tool-caller';
import { limitsOf } from '../context/limits';
import type { TurnContext } from '../context/turn-context';

/** Shows the model's own arguments: no pinned or overlaid value, and none that such a value replaces. */
function visitorViewOf(
  { objective }: TurnContext,
  call: CallState,
  { tool, approver, prepared }: Checked,
): VisitorView | undefined {
  if (!objective.widgetId) return undefined;
  const { definition, connection, isClientTool } = tool;
  const mayApprove = isClientTool || approver === 'visitor' || undefined;
  if (!mayApprove && !exposesArguments(definition, connection)) return {};
  const values = parseArguments(
    prepared.convertedText ?? splitResponseFilter(definition, call.argumentsText).argumentsText,
  );
  const shown = withoutOverridden(values, definition, connection, objective.setup.pinnedParameters);
  return { mayApprove, arguments: shown, files: prepared.files && filesAmong(shown, prepared.files) };
}

function outgoingOf(prepared: PreparedCall) {
  const request = describeCall(prepared);
  return { arguments: prepared.arguments, request: request.url ? request : undefined, files: prepared.files };
}

/** A call is asked about once. If it must be asked about again it gets a new id, which no earlier click can answer. */
export function askFor(
  context: TurnContext,
  call: CallState,
  checked: Checked,
  { reason, topic, toolVersion }: Ask,
): Fact[] {
  const { prepared } = checked;
  const asked: Fact<'toolApprovalRequested'> = {
    type: 'toolApprovalRequested',
    ...refTo(call),
    ...outgoingOf(prepared),
    reason,
    topic,
    toolVersion,
    fingerprint: fingerprintOf(prepared),
    visitor: visitorViewOf(context, call, checked),
    expiresAt: Date.now() + limitsOf(context).approvalMs,
  };
  if (!call.approval) return [asked];
  const callId = newId('toolcall');
  return [
    failed(call, `The approval no longer fits this request, so it was not sent. It is asked for again as ${callId}.`),
    { ...asked, callId, replacesCallId: call.id },
  ];
}

export function announce(
  context: TurnContext,
  call: CallState,
  checked: Checked,
  { grantedBy }: Send,
): Fact<'toolCalled'> {
  return {
    type: 'toolCalled',
    ...refTo(call),
    ...outgoingOf(checked.prepared),
    config: configOf(checked.tool.definition),
    grantedBy,
    visitor: visitorViewOf(context, call, checked),
  };
}
