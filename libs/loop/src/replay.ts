import type { Entry, Fact, Played } from './entries';
import type { LoopState, ReplayState } from './state';

export const LEFT_RECORDING = 'left_recording';
export const USER_DONE = 'user_done';

export const replayOf = ({ replay }: LoopState): ReplayState => replay ?? { recorded: 0, simulated: 0, matched: [] };

const replayIn = (state: LoopState) => (state.replay = replayOf(state));

/** Says why a replay's path is no longer the recorded one, the first time only. */
export const leaving = (state: LoopState, message: string): Fact[] =>
  state.replay?.hasLeft ? [] : [{ type: 'notice', level: 'LEVEL_INFO', key: LEFT_RECORDING, message }];

/** What a parent learns at a sub-agent's end. */
export const playedBy = ({ replay }: LoopState): Played | undefined =>
  replay && { matched: [...replay.matched], hasLeft: replay.hasLeft };

export function applyToReplay(state: LoopState, entry: Entry): void {
  if (entry.type === 'userMessage') {
    if (entry.scripted) replayIn(state)[entry.scripted]++;
    if (entry.date) replayIn(state).date = entry.date;
  } else if (entry.type === 'notice') {
    if (entry.key === LEFT_RECORDING) replayIn(state).hasLeft = true;
    if (entry.key === USER_DONE) replayIn(state).isOver = true;
  } else if (entry.type === 'childHeard' && entry.played) {
    replayIn(state).matched.push(...entry.played.matched);
    replayIn(state).hasLeft ??= entry.played.hasLeft;
  } else if ((entry.type === 'toolCalled' || entry.type === 'toolDenied') && entry.recordedCall !== undefined)
    replayIn(state).matched.push(entry.recordedCall);
}
