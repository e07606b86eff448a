import { randomUUID } from 'node:crypto';
import { type JsonObject, isObject, objectAt } from '@cadenya/contract/json';
import { ANSWER_TIMEOUT_MS, type Tickets } from './backend';
import { outgoingText } from './json-rpc';
import type { Answer, Mailbox } from './mailbox';

const ANSWER_LIMIT_CHARACTERS = 200;
const FIELD = 'answer';

/** A form of one field, for the person behind the client. */
export interface Question {
  /** Stands for exactly what is asked. An answer counts for no other topic. */
  topic: string;
  message(): Promise<string> | string;
  field: { type: 'boolean' | 'string'; title: string };
}

/** Gives false if the person declines. */
export type Ask = (question: Question) => Promise<Answer>;

export const CANNOT_ASK = 'this client cannot ask its user (it has no elicitation)';

/** A client that names no mode predates modes, and shows forms. */
export function showsForms(capabilities: unknown): boolean {
  const { elicitation } = objectAt(capabilities);
  return isObject(elicitation) && ('form' in elicitation || !('url' in elicitation));
}

// Even a yes or no has a field, because some clients accept an empty form without showing it.
const formOf = async (question: Question) => ({
  mode: 'form',
  message: await question.message(),
  requestedSchema: { type: 'object', properties: { [FIELD]: question.field }, required: [FIELD] },
});

export function answerIn(result: unknown): Answer {
  const { action, content } = objectAt(result);
  const value = action === 'accept' && objectAt(content)[FIELD];
  return typeof value === 'string' ? value.slice(0, ANSWER_LIMIT_CHARACTERS) : value === true;
}

/** Ends a stateless call with a question, so that the client asks its user and makes the call again. */
export class InputRequired extends Error {
  constructor(readonly result: JsonObject) {
    super('input required');
  }
}

/** The state that goes round is a ticket, so any process can take the answer, and a retry cannot give it twice. */
export const askByRetry =
  ({ requestState, inputResponses }: JsonObject, tickets: Tickets): Ask =>
  async (question) => {
    const result = objectAt(inputResponses)[FIELD];
    if (
      result !== undefined &&
      typeof requestState === 'string' &&
      (await tickets.redeem(requestState, question.topic))
    )
      return answerIn(result);
    throw new InputRequired({
      resultType: 'input_required',
      inputRequests: { [FIELD]: { method: 'elicitation/create', params: await formOf(question) } },
      requestState: await tickets.issue(question.topic),
    });
  };

export function carriesDecision({ inputResponses }: JsonObject): boolean {
  const result = objectAt(inputResponses)[FIELD];
  return result !== undefined && typeof answerIn(result) === 'boolean';
}

export const answerKey = (identity: string, id: unknown) => `${identity} answers ${String(id)}`;

/** In the older revisions the server sends a request of its own, and holds the call until it is answered. */
export const askByRequest =
  (mailbox: Mailbox, identity: string, emit: (text: string) => void, signals: AbortSignal[]): Ask =>
  async (question) => {
    const form = await formOf(question);
    if (signals.some(({ aborted }) => aborted)) return false;
    return new Promise((resolve) => {
      const id = randomUUID();
      const settle = (answer: Answer) => {
        stopListening();
        clearTimeout(timer);
        for (const signal of signals) signal.removeEventListener('abort', giveUp);
        resolve(answer);
      };
      const giveUp = () => {
        emit(outgoingText('notifications/cancelled', { requestId: id }));
        settle(false);
      };
      const stopListening = mailbox.listen(answerKey(identity, id), settle);
      const timer = setTimeout(giveUp, ANSWER_TIMEOUT_MS);
      for (const signal of signals) signal.addEventListener('abort', giveUp);
      emit(outgoingText('elicitation/create', form, id));
    });
  };
