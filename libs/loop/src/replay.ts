import type { Entry, Fact } from './entries';
import type { LoopState, ReplayState } from './state';

export const LEFT_RECORDING = 'left_recording';
export const USER_DONE = 'user_done';

export const replayOf = ({ replay }: LoopState): ReplayState => replay ?? { recorded: 0, simulated: 0, matched: [] };

/** Says why a replay's path is no longer the recorded one, the first time only. */
export const leaving = (state: LoopState, message: string): Fact[] =>
  state.replay?.hasLeft ? [] : [{ type: 'notice', level: 'LEVEL_INFO', key: LEFT_RECORDING, message }];

export function applyToReplay(state: LoopState, entry: Entry): void {
  if (entry.type === 'userMessage' && entry.scripted) (state.replay = replayOf(state))[entry.scripted]++;
  else if (entry.type === 'notice' && entry.key === LEFT_RECORDING) (state.replay = replayOf(state)).hasLeft = true;
  else if (entry.type === 'notice' && entry.key === USER_DONE) (state.replay = replayOf(state)).isOver = true;
  else if ((entry.type === 'toolCalled' || entry.type === 'toolDenied') && entry.recordedCall !== undefined)
    (state.replay = replayOf(state)).matched.push(entry.recordedCall);
}
