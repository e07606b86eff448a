import { cleanText } from '@cadenya/contract/json';
import { type Fact, type LoopState, broken, ended, leaving, replayOf } from '@cadenya/loop';
import { Injectable } from '@nestjs/common';
import { Files } from '../../catalog/files/files';
import type { Dispatched, ObjectiveContext } from '../context/turn-context';
import { newTurn } from '../objectives/objectives.service';
import { type Recording, isWrite } from './matching';
import { Recordings } from './recordings';
import { SimulatedUser } from './simulated-user';

/** A replay has answered, and nobody outside is going to speak. */
export const isUsersTurn = ({ objective }: ObjectiveContext, { state }: LoopState) =>
  objective.isReplay && !objective.parentId && state === 'OBJECTIVE_STATE_WAITING';

/** A write that the recording had made by now, and the replay has not. A sub-agent's are in its own log. */
function missedWrite({ objective, snapshot }: ObjectiveContext, state: LoopState, recording: Recording, said: number) {
  const [from, { matched }] = [objective.setup.replay!.startsAt?.calls ?? 0, replayOf(state)];
  return recording.calls
    .slice(0, recording.endOfTurn(said))
    .find(
      (call, at) =>
        at >= from &&
        !call.notSent &&
        !(call.through && snapshot.delegates) &&
        isWrite(call, recording.scenario) &&
        !matched.includes(at),
    );
}

/** The user of a replay. It speaks under the runner's lease, so a replay needs no other process to keep it going. */
@Injectable()
export class ScriptedUser {
  constructor(
    private readonly files: Files,
    private readonly recordings: Recordings,
    private readonly simulated: SimulatedUser,
  ) {}

  /** The next message, or the end. Nothing, for a replay that now waits for a person. */
  async next(context: ObjectiveContext, state: LoopState): Promise<Dispatched> {
    const { objective } = context;
    const { staysOpen, startsAt, simulatedUser } = objective.setup.replay!;
    const end = (facts: Fact[]) => ({ facts: staysOpen ? [] : facts });
    if (state.lastTurn && state.lastTurn !== 'completed')
      return end(broken(state, 'turn_failed', state.stateMessage || 'The turn was interrupted.'));

    const recording = await this.recordings.of(context);
    const { recorded, hasLeft, isOver } = replayOf(state);
    const finalized = ended(state, { type: 'finalized' }, 'OBJECTIVE_STATE_FINALIZED');
    if (isOver) return end(finalized);
    const said = (startsAt?.userMessages ?? 1) + recorded;
    const missed = !hasLeft && missedWrite(context, state, recording, said);
    if (missed) return { facts: leaving(state, `The turn ended without the recorded call of ${missed.tool}.`) };
    if (hasLeft && simulatedUser) return this.simulated.next(context, state, recording.scenario);

    const message = recording.scenario.messages.filter(({ role }) => role === 'user')[said];
    if (!message) return end(finalized);
    const files = message.fileIds && (await this.files.of(objective).find(message.fileIds));
    return { facts: newTurn(state, { text: cleanText(message.text ?? ''), files, scripted: 'recorded' }) };
  }
}
