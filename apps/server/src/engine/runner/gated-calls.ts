import { type CallState, type Fact, type LoopState, type Write, closed, doubtIn, failed } from '@cadenya/loop';
import { isTransient } from '@cadenya/store';
import {
  type Attempt,
  type Send,
  amidDoubt,
  caveatsOf,
  fingerprintOf,
  idsOf,
  judge,
  requestHashOf,
  resemble,
  rootOf,
  scriptOf,
  sourceOf,
  unlessRefused,
  withConvertedTypes,
  withoutKey,
} from '@cadenya/tools';
import { splitResponseFilter } from '@cadenya/tools/results';
import { Injectable } from '@nestjs/common';
import { OpenWrites } from '../../catalog/tool-calls/open-writes';
import { ToolCaller } from '../../catalog/tool-calls/tool-caller';
import type { VersionedTool } from '../../catalog/tool-sets/versions';
import { Database } from '../../platform/database/database';
import { CallResults } from '../built-ins/call-results';
import { Scripts } from '../built-ins/scripts';
import { Assignments, isAssigned } from '../context/assignments';
import { CallContexts } from '../context/call-contexts';
import type { Dispatched, Report, TurnContext } from '../context/turn-context';
import { Ancestry } from '../forks/ancestry';
import { ReplayedCalls } from '../replays/replayed-calls';
import { unknownTool } from '../toolbox/unknown-tool';
import { announce, askFor } from './call-facts';
import { halfDoneLike, hasTwinRun, madeInHalfDoneRun } from './script-repeats';

type Judged = Awaited<ReturnType<GatedCalls['judge']>>;

/** Whether its writes are entered where a whole tree can see them. A replay's are never sent. */
const isInTree = ({ objective, snapshot }: TurnContext) =>
  !objective.isReplay && Boolean(objective.parentId ?? snapshot.delegates);

const parentOf = (state: LoopState, { parentId = '' }: CallState) => state.calls.get(parentId);

/** Gives the gate the facts about a call of an assigned or client tool, and carries out its verdict. */
@Injectable()
export class GatedCalls {
  constructor(
    private readonly ancestry: Ancestry,
    private readonly assignments: Assignments,
    private readonly caller: ToolCaller,
    private readonly contexts: CallContexts,
    private readonly database: Database,
    private readonly openWrites: OpenWrites,
    private readonly replayed: ReplayedCalls,
    private readonly results: CallResults,
    private readonly scripts: Scripts,
  ) {}

  /** Refuses the call, asks for approval, or announces it. Only then is there work: to send it. */
  async dispatch(context: TurnContext, state: LoopState, call: CallState): Promise<Dispatched> {
    const earlier = call.intent?.write;
    if (earlier) return this.resend(context, state, call, earlier.fingerprint);
    const { definition, isClientTool } = (await this.scripts.toolOf(context, call.name, parentOf(state, call))) ?? {};
    const isScript = definition && scriptOf(definition);
    // The gate has let it start, and judges each of its calls.
    if (isScript && call.intent) return this.scripts.runSaved(context, call);
    if (call.inner) return { facts: [closed(call, 'This tool has been deleted.', false)] };
    // To announce a bare call is to send it, so its policy cannot wait for the commit.
    if (definition && sourceOf(definition.binding).local && !isClientTool)
      context.view = await this.database.latest(context.view);

    const judged = await this.judge(context, state, call);
    const { verdict, prepared, fingerprint, doubt } = judged;
    if (verdict.action === 'refuse') return { facts: [failed(call, verdict.message)] };
    if (isScript) await this.scripts.requireTools(context, call);
    const { isReplay } = context.objective;
    if (verdict.action === 'ask') {
      const asked = askFor(context, call, judged, verdict);
      return { facts: isReplay ? await this.replayed.decided(context, state, call, judged, asked) : asked };
    }

    const called = announce(context, call, judged, verdict);
    if (isScript) return { ...this.scripts.runSaved(context, call, prepared.arguments), facts: [called] };
    const write: Write | undefined = fingerprint
      ? {
          fingerprint,
          keyed: prepared.repeatable || undefined,
          repeat: doubt && verdict.attempt,
          shared: isInTree(context) || undefined,
        }
      : undefined;
    let facts: Fact[] = [{ ...called, write }];
    if (isReplay) {
      const answered = await this.replayed.answered(context, state, call, judged, { ...called, write });
      if (!answered.isLive) return answered;
      facts = answered.facts;
    } else if (prepared.waitMs !== undefined)
      return { facts: [{ ...called, expiresAt: Date.now() + prepared.waitMs }] };
    const withdrawn: Fact = { type: 'intentWithdrawn', callId: call.id };
    return {
      facts: call.intent ? [] : facts,
      work: (signal) => this.send(context, state, call, judged, verdict, withdrawn, signal),
    };
  }

  /** A repeatable write whose sender is gone goes again under its key, or else its outcome stays unknown. */
  private async resend(context: TurnContext, state: LoopState, call: CallState, sent: string): Promise<Dispatched> {
    const unknown = closed(call, 'The worker stopped while this call was under way.', false);
    const judged = await this.judge(context, state, call, call.intent!.write!.attempt).catch(unlessRefused);
    if (judged?.verdict.action !== 'send' || judged.fingerprint !== sent) return { facts: [unknown] };
    const { verdict } = judged;
    return { facts: [], work: (signal) => this.send(context, state, call, judged, verdict, unknown, signal) };
  }

  private async judge(context: TurnContext, state: LoopState, call: CallState, earlier?: Attempt) {
    const { objective, view, snapshot } = context;
    const known = await this.scripts.toolOf(context, call.name, parentOf(state, call));
    if (!known) throw await unknownTool(call.name, context.toolbox);
    const assigned = objective.hasLostRoot ? undefined : await this.assignments.load(view, snapshot);
    const held = known.through?.script ?? known;
    const isHeld = isAssigned(held, assigned);
    const checked = await this.caller.prepare(this.contexts.of(context), known, call.argumentsText, isHeld);
    const { prepared, offered, approval } = checked;
    const toolVersion = checked.toolVersion && (await this.versionAsAssigned(context, held, checked.toolVersion));

    // What becomes of a bare call is the business of the code that answers it.
    const isScript = scriptOf(known.definition) !== undefined;
    const fingerprint =
      prepared.effect === 'write' && !prepared.waitMs && !isScript ? fingerprintOf(prepared) : undefined;
    const repeat = isScript ? undefined : await this.ancestry.repeatOf(objective, call, prepared);
    const doubt = isScript
      ? halfDoneLike(state, call)
      : (earlier ??
        (fingerprint ? await this.doubtAbout(context, state, call, known, fingerprint, checked.alias) : undefined) ??
        repeat?.doubt);
    const isTwin = (other: CallState) =>
      other !== call && !other.parentId && other.intent?.write?.fingerprint === fingerprint;
    const verdict = judge(
      prepared,
      { offered, approval, toolVersion, channel: 'objective' },
      {
        callId: call.id,
        now: Date.now(),
        approved: call.approval?.topic,
        doubt,
        isTwin: isScript
          ? hasTwinRun(state, call, prepared)
          : fingerprint !== undefined && !call.parentId && state.currentCalls.some(isTwin),
        denials: state.denials.filter((denied) => denied === (fingerprint ?? fingerprintOf(prepared))).length,
        wasRestored: state.wasRestored,
        original: repeat?.callId,
        grants: state.grants,
      },
    );
    return { ...checked, fingerprint, doubt, verdict, revision: view.revision };
  }

  /** A grant lasts no longer than its tool's assignment. A tool that only another variation still has takes none. */
  private async versionAsAssigned({ view, snapshot }: TurnContext, tool: VersionedTool, version: string) {
    if (tool.isClientTool) return version;
    const since = await this.assignments.since(view, snapshot, tool);
    return since === undefined ? undefined : `${version}@${since}`;
  }

  /** In a tree, the shared record says whether there is a doubt, and this log knows more of one that it holds. */
  private async doubtAbout(
    context: TurnContext,
    state: LoopState,
    call: CallState,
    { id, definition, through }: VersionedTool,
    fingerprint: string,
    alias: () => string,
  ) {
    const own = doubtIn(state, fingerprint);
    const shared = isInTree(context)
      ? await this.openWrites.findInTree(context.objective, { fingerprint, alias: alias() })
      : undefined;
    if (shared && shared.holderId !== context.objective.id) return shared.attempt;
    if (own) return shared || !own.isShared ? own.attempt : undefined;
    const made = through && madeInHalfDoneRun(state, parentOf(state, call)!, fingerprint);
    if (made) return made;
    // A saved script may know a tool by another name.
    const isSameTool = ({ name, tool }: CallState) =>
      name === call.name || (tool?.type === 'tool' && tool.tool.id === id);
    const sentBy = ({ argumentsText }: CallState) => {
      const text = splitResponseFilter(definition, argumentsText).argumentsText;
      return withConvertedTypes(text, rootOf(definition)) ?? text;
    };
    const like = [...state.doubts.values()]
      .flat()
      .findLast((other) => isSameTool(other) && resemble(sentBy(other), sentBy(call)));
    return like && withoutKey(like.intent!.write!.attempt);
  }

  /** Runs once the intent is committed. `unsent` is what to record if the call may no longer leave. */
  private async send(
    context: TurnContext,
    state: LoopState,
    call: CallState,
    judged: Judged,
    verdict: Send,
    unsent: Fact,
    signal: AbortSignal,
  ): Promise<Report> {
    const record =
      (outcome: Fact): Report =>
      (later) =>
        later.calls.get(call.id)?.result ? [] : [outcome];
    const [{ doubt }, { attempt }] = [judged, verdict];
    const now = await this.confirm(context, state, call, judged, verdict).catch((error: unknown) => {
      if (!isTransient(error)) unlessRefused(error);
    });
    if (!now) return record(unsent);

    const [{ tool, prepared, filter }, startedAt] = [now, Date.now()];
    const { toolSetId } = tool;
    const sending = { callId: call.id, idempotencyKey: attempt?.key, signal, lastSession: state.sessions?.[toolSetId] };
    const caveats = caveatsOf(prepared, verdict);
    const source = context.objective.isReplay ? ('RESULT_SOURCE_LIVE' as const) : undefined;
    const asked = { toolSetId, filter, startedAt, isWrite: prepared.effect === 'write', caveats, source };
    const fact = await this.caller.send(this.contexts.of(context), tool, prepared, sending, (sent) =>
      // Whatever aborted the call gives it its result.
      signal.aborted && sent.kind !== 'result'
        ? undefined
        : this.results.resultOf(context, call, doubt ? amidDoubt(sent, prepared.repeatable) : sent, asked),
    );
    return fact ? record(fact) : () => [];
  }

  /** The call as it is judged now, if the same request may still leave. In a tree, it also claims the write. */
  private async confirm(context: TurnContext, state: LoopState, call: CallState, judged: Judged, announced: Send) {
    const { fingerprint, doubt, revision, prepared } = judged;
    // Only the intent's commit shows that the policy changed while the model was thinking.
    const now = context.view.revision === revision ? judged : await this.judge(context, state, call, doubt);
    if (now.verdict.action !== 'send' || now.verdict.grantedBy !== announced.grantedBy) return undefined;
    if (now !== judged && requestHashOf(now.prepared) !== requestHashOf(prepared)) return undefined;
    if (!fingerprint || !isInTree(context)) return now;
    return (await this.openWrites.claimInTree(context.objective, idsOf(judged), announced.attempt!, doubt))
      ? now
      : undefined;
  }
}
