import { cleanText } from '@cadenya/contract/json';
import { type Fact, type LoopState, type Step, broken, ended, leaving, replayOf } from '@cadenya/loop';
import { Injectable } from '@nestjs/common';
import { Files } from '../../catalog/files/files';
import type { Dispatched, ObjectiveContext } from '../context/turn-context';
import { newTurn } from '../objectives/objectives.service';
import type { Cue, Recording } from './matching';
import { Recordings } from './recordings';
import { SimulatedUser } from './simulated-user';

/** A replay has answered or is about to ask its model, and nobody outside is going to speak. */
export const isUsersTurn = ({ objective }: ObjectiveContext, { state }: LoopState, { kind }: Step) =>
  objective.isReplay &&
  !objective.parentId &&
  (kind === 'callModel' || (kind === 'park' && state === 'OBJECTIVE_STATE_WAITING'));

function cueOf({ objective }: ObjectiveContext, state: LoopState, { cues }: Recording): Cue | undefined {
  return cues[(objective.setup.replay!.startsAt?.userMessages ?? 1) + replayOf(state).recorded];
}

/** A write that the recording had made by the next message, and the replay has not. */
function missedWrite({ objective }: ObjectiveContext, state: LoopState, { calls, writes }: Recording, next?: Cue) {
  const [from, until] = [objective.setup.replay!.startsAt?.calls ?? 0, next?.calls ?? calls.length];
  const matched = new Set(replayOf(state).matched);
  return calls[writes.find((at) => at >= from && at < until && !matched.has(at)) ?? -1];
}

/** The user of a replay. It speaks under the runner's lease, so a replay needs no other process to keep it going. */
@Injectable()
export class ScriptedUser {
  constructor(
    private readonly files: Files,
    private readonly recordings: Recordings,
    private readonly simulated: SimulatedUser,
  ) {}

  /** The next message, or the end. Nothing, for a replay that goes on with its turn or waits for a person. */
  async next(context: ObjectiveContext, state: LoopState): Promise<Dispatched> {
    if (state.state !== 'OBJECTIVE_STATE_WAITING') return { facts: await this.cutIn(context, state) };
    const { staysOpen, simulatedUser } = context.objective.setup.replay!;
    const end = (facts: Fact[]) => ({ facts: staysOpen ? [] : facts });
    if (state.lastTurn && state.lastTurn !== 'completed')
      return end(broken(state, 'turn_failed', state.stateMessage || 'The turn was interrupted.'));

    const recording = await this.recordings.of(context);
    const { hasLeft, isOver } = replayOf(state);
    const finalized = ended(state, { type: 'finalized' }, 'OBJECTIVE_STATE_FINALIZED');
    if (isOver) return end(finalized);
    const cue = cueOf(context, state, recording);
    const missed = !hasLeft && missedWrite(context, state, recording, cue);
    if (missed) return { facts: leaving(state, `The turn ended without the recorded call of ${missed.tool}.`) };
    const isUnscripted = hasLeft || (!cue && !recording.hasReplies);
    if (isUnscripted && simulatedUser) return this.simulated.next(context, state, recording.scenario);
    return cue ? { facts: newTurn(state, await this.saying(context, cue)) } : end(finalized);
  }

  /** A message that came in mid-turn comes after as many replies as it did then: it may have stopped a write. */
  private async cutIn(context: ObjectiveContext, state: LoopState): Promise<Fact[]> {
    if (replayOf(state).hasLeft && context.objective.setup.replay!.simulatedUser) return [];
    const cue = cueOf(context, state, await this.recordings.of(context));
    const replies = state.history.length - 1 - state.history.findLastIndex(({ role }) => role === 'user');
    if (!cue?.message.isMidTurn || replies < cue.replies) return [];
    return [{ type: 'userMessage', ...(await this.saying(context, cue)) }];
  }

  private async saying({ objective }: ObjectiveContext, { message: { text = '', fileIds, date } }: Cue) {
    const files = fileIds && (await this.files.of(objective).find(fileIds));
    return { text: cleanText(text), files, date, scripted: 'recorded' } as const;
  }
}
