// The entries that a fork's log is created with.
import type { ForkObjective, Scenario } from '@cadenya/contract';
import { newId, positionOfEventId } from '@cadenya/contract/ids';
import { cleanText } from '@cadenya/contract/json';
import {
  type Entry,
  type Fact,
  type Idempotency,
  type LoopState,
  childThatMade,
  closeAll,
  emptyState,
  historyUpTo,
  isEvent,
  leaving,
  stateChanged,
} from '@cadenya/loop';
import { invalid } from '../../platform/http/api-error';
import { Draft } from '../log/draft';
import { newTurn } from '../objectives/objectives.service';
import { callsIn } from '../replays/matching';

/** A log costs a fork its whole length, in one commit. */
export const INHERITED_ENTRIES = 50_000;

/** Where a fork leaves its original. */
export interface Branch {
  /** The original's event. */
  event: Entry;
  history: Fact[];
  /** The history, folded. */
  state: LoopState;
  /** The user's message that the fork begins with, if it begins with one. */
  message?: Pick<Fact<'userMessage'>, 'text' | 'files'>;
  isEdited: boolean;
}

const isUsers = ({ type }: Fact) => type === 'userMessage';

/** Whatever comes before the user's first message stands for that message. */
function eventAt(entries: Entry[], eventId?: string): Entry {
  const first = entries.find(isUsers)!;
  if (!eventId) return first;
  const event = entries[(positionOfEventId(eventId) ?? 0) - 1];
  if (event?.id !== eventId || !isEvent(event)) throw invalid('event_id', 'is not an event of this objective');
  if (event.position > INHERITED_ENTRIES)
    throw invalid('event_id', `has more than ${INHERITED_ENTRIES} entries before it; fork at an earlier event`);
  return event.position < first.position ? first : event;
}

export function branchOf(entries: Entry[], { eventId, message: edited, live }: ForkObjective): Branch {
  const event = eventAt(entries, eventId);
  const said = event.type === 'userMessage' ? event : undefined;
  if (edited !== undefined && !edited.trim() && !said?.files) throw invalid('message', 'must not be blank');
  // A call's id is its idempotency key and its place in the inbox of approvals, which the original's may have too.
  const idFor = live ? () => newId('toolcall') : undefined;
  const history = historyUpTo(entries, event.position - (said ? 1 : 0), idFor);
  const text = edited === undefined ? said?.text : cleanText(edited);
  return {
    event,
    history,
    state: new Draft(emptyState()).add(...history).state,
    message: text === undefined ? undefined : { text, files: said?.files },
    isEdited: text !== said?.text,
  };
}

/** The recording as the fork's replay goes on with it, and how much of it the history holds. */
export function resumed(recorded: Scenario, { history, state, message }: Branch, original: LoopState) {
  const said = history.filter(isUsers).length;
  const replaced = recorded.messages.filter(({ role }) => role === 'user')[said];
  const messages = recorded.messages.map((one) =>
    message && one === replaced ? { ...one, text: message.text, fileIds: message.files?.map(({ id }) => id) } : one,
  );

  const calls = callsIn(messages);
  // The calls of a sub-agent are done with when the call that started it is.
  const ahead = calls.findIndex(({ toolCallId = '' }) => {
    const [then, now] = [original.calls.get(toolCallId), state.calls.get(toolCallId)];
    return then && !childThatMade(original, then) && !now?.result && !now?.inner;
  });
  const places = new Map(calls.map(({ toolCallId }, at) => [toolCallId, at]));
  return {
    scenario: { ...recorded, messages },
    startsAt: { userMessages: said + (message ? 1 : 0), calls: ahead < 0 ? calls.length : ahead },
    history: history.map((fact) =>
      fact.type === 'toolCalled' ? { ...fact, recordedCall: places.get(fact.callId) } : fact,
    ),
  };
}

interface Opening {
  originalId: string;
  isReconfigured: boolean;
  isReplay: boolean;
  by: string;
  idempotency?: Idempotency;
}

/** What follows the history: the mark that ends it, and the fork's first turn, unless the point is between two. */
export function openingOf({ state, message, isEdited }: Branch, opening: Opening): Fact[] {
  const { originalId, isReconfigured, isReplay, by, idempotency } = opening;
  const start = emptyState();
  const forked: Fact[] = [
    {
      type: 'forked',
      isReconfigured: isReconfigured || undefined,
      dropsOutput: message && true,
      idempotency,
    },
    { type: 'notice', level: 'LEVEL_INFO', key: 'forked', message: `Forked from ${originalId}.`, by },
  ];
  if (!message) {
    // A replay is not shown waiting while it may have more to say to itself.
    const hasWork = isReplay || state.hasUnreadInput || state.output !== undefined;
    return [...forked, { ...stateChanged(start, hasWork ? 'OBJECTIVE_STATE_PENDING' : 'OBJECTIVE_STATE_WAITING'), by }];
  }
  const unmade = closeAll(state, 'The user spoke first.').map((fact): Fact => ({ ...fact, isInherited: true }));
  const left = isReplay && isEdited ? leaving(start, "The user's message was edited.") : [];
  return [...unmade, ...forked, ...newTurn(start, { ...message, by }), ...left];
}
