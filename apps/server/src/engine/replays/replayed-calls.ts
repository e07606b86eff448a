import type { ResultSource, Stub, TranscriptCall } from '@cadenya/contract';
import { cleanText, stringifyJson } from '@cadenya/contract/json';
import { type CallState, type Fact, type LoopState, denial, leaving, refTo, replayOf } from '@cadenya/loop';
import { type Outcome, parseArguments, sourceOf } from '@cadenya/tools';
import { splitResponseFilter } from '@cadenya/tools/results';
import { Injectable } from '@nestjs/common';
import { Files } from '../../catalog/files/files';
import type { Checked } from '../../catalog/tool-calls/tool-caller';
import { CallResults } from '../built-ins/call-results';
import { ownerOf } from '../built-ins/sandboxes';
import type { TurnContext } from '../context/turn-context';
import { type Asked, isWrite } from './matching';
import { mockOf } from './mock';
import { Recordings } from './recordings';

interface StandIn {
  outcome: Outcome;
  source: ResultSource;
  /** The outcome has been through the call's filter already. */
  isFiltered?: boolean;
}

const stubbed = ({ result = '', isError }: Stub): StandIn => ({
  source: 'RESULT_SOURCE_STUB',
  outcome: {
    kind: isError ? 'error' : 'result',
    text: cleanText(typeof result === 'string' ? result : stringifyJson(result)),
  },
});

/** An answer that was kept only as a script's filter left it is of no use with another filter. */
const hasAnswer = ({ notSent, result, filter: applied }: TranscriptCall, filter?: string) =>
  !notSent && result !== undefined && (applied === undefined || applied === filter);

/** Stands in for the people and the APIs of a replay, once the gate has given its verdict on a call. */
@Injectable()
export class ReplayedCalls {
  constructor(
    private readonly files: Files,
    private readonly recordings: Recordings,
    private readonly results: CallResults,
  ) {}

  /** A request for approval, followed by its recorded decision, or else by an approval that is noted as assumed. */
  async decided(context: TurnContext, state: LoopState, call: CallState, checked: Checked, asking: Fact[]) {
    const { recorded, recordedCall } = await this.find(context, state, call, checked, true);
    const ref = { ...refTo(call), callId: (asking.at(-1) as Fact<'toolApprovalRequested'>).callId };
    const then = (...facts: Fact[]) => [...asking, ...facts];
    if (recorded?.decision === 'DECISION_APPROVED') return then({ type: 'toolApproved', ...ref });
    if (recorded?.decision === 'DECISION_DENIED') {
      const memo = cleanText(recorded.result ?? denial(recorded.memo ?? ''));
      return then({ type: 'toolDenied', ...ref, memo, recordedCall });
    }
    const message = `The recording has no decision on this call of ${call.name}, so its approval is taken as given.`;
    return then(
      { type: 'toolApproved', ...ref, assumed: true },
      { type: 'notice', level: 'LEVEL_INFO', key: 'approval_assumed', message },
    );
  }

  /** The announcement of a call, with its result unless it `isLive`: a read that is now to be sent. */
  async answered(
    context: TurnContext,
    state: LoopState,
    call: CallState,
    checked: Checked,
    called: Fact<'toolCalled'>,
  ): Promise<{ facts: Fact[]; isLive?: true }> {
    const { tool, prepared, filter } = checked;
    const { recorded, recordedCall, recording, asked } = await this.find(context, state, call, checked);
    const why = `${call.name} was called with arguments that the recording has no ${asked.isWrite ? 'further ' : ''}call for.`;
    const facts = [
      ...(recorded || !recording.hasReplies ? [] : leaving(state, why)),
      { ...called, recordedCall, isWrite: asked.isWrite },
    ];

    const stub = recording.stubFor(asked);
    const { local } = sourceOf(prepared.binding);
    let standIn: StandIn;
    if (recorded && hasAnswer(recorded, filter)) standIn = await this.asRecorded(context, recorded, called);
    else if (stub) standIn = stubbed(stub);
    else if (local && !prepared.waitMs)
      standIn = { source: 'RESULT_SOURCE_STUB', outcome: local.answer(prepared.binding) };
    else if (context.objective.setup.replay!.liveReads && prepared.effect === 'read' && !asked.isWrite)
      return { facts, isLive: true };
    else {
      const mock = mockOf(tool.definition, asked.written, asked.isWrite);
      standIn = { source: 'RESULT_SOURCE_MOCK', outcome: { kind: 'result', ...mock, warnings: [mock.footnote] } };
    }
    return { facts: [...facts, await this.resultOf(context, call, checked, standIn)] };
  }

  /** It takes the way that a real answer would. An application's is shown whole, where an API's may be previewed. */
  private async resultOf(
    context: TurnContext,
    call: CallState,
    { prepared, filter }: Checked,
    { outcome, source, isFiltered }: StandIn,
  ): Promise<Fact> {
    const { kind, text, footnote, files = [] } = outcome;
    const isApplications = prepared.waitMs && !context.objective.setup.replay!.listedTools?.includes(call.name);
    if (isApplications && kind === 'result' && source !== 'RESULT_SOURCE_MOCK' && !isFiltered) {
      const announced = { ...call, arguments: prepared.arguments };
      const answer = await this.results.answered(ownerOf(context), announced, text ? [text] : [], files);
      return { type: 'toolResult', ...refTo(call), footnote, ...answer, source };
    }
    const { caveat } = prepared;
    return this.results.resultOf(context, call, outcome, {
      filter: isFiltered ? undefined : filter,
      isWrite: prepared.effect === 'write',
      caveats: caveat && !`${text}${footnote}`.includes(caveat) ? [caveat] : [],
      startedAt: Date.now(),
      source,
    });
  }

  private async asRecorded(
    { objective }: TurnContext,
    recorded: TranscriptCall,
    { write }: Fact<'toolCalled'>,
  ): Promise<StandIn> {
    const { result, isError, outcomeUnknown, hasNoText, note, http, filter, fileIds = [] } = recorded;
    const kind = outcomeUnknown && write ? 'unknown' : isError ? 'error' : 'result';
    const files = fileIds.length > 0 ? await this.files.of(objective).find(fileIds) : undefined;
    return {
      source: 'RESULT_SOURCE_RECORDED',
      outcome: {
        kind,
        text: cleanText(result!),
        hasNoText: hasNoText || undefined,
        footnote: note && cleanText(note),
        http,
        files,
      },
      isFiltered: filter !== undefined,
    };
  }

  private async find(context: TurnContext, state: LoopState, call: CallState, checked: Checked, mayBeDenied = false) {
    const { tool, prepared } = checked;
    const recording = await this.recordings.of(context);
    const { argumentsText } = splitResponseFilter(tool.definition, call.argumentsText);
    const [written, sent] = [parseArguments(prepared.convertedText ?? argumentsText), prepared.arguments];
    // Nothing says what a client tool does, but for its recording.
    const known = tool.isClientTool ? recording.calls.find((one) => one.tool === call.name && !one.notSent) : undefined;
    const own = { tool: call.name, isWrite: known ? known.isWrite : prepared.effect === 'write' };
    const asked: Asked = { tool: call.name, written, sent, isWrite: isWrite(own, recording.scenario) };
    const { startsAt, matchedBefore = [] } = context.objective.setup.replay!;
    const matched = new Set([...matchedBefore, ...replayOf(state).matched]);
    const recordedCall = recording.match(asked, matched, { mayBeDenied, from: startsAt?.calls });
    return {
      recording,
      asked,
      recordedCall,
      recorded: recordedCall === undefined ? undefined : recording.calls[recordedCall],
    };
  }
}
