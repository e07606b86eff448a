import { BadRequestError } from './errors';
import { uniqueId } from './unique-id';

/** For a message box: a text whose sending failed keeps its idempotency key, so that sending it again is safe. */
export class Resender {
  /** May be stored, and set again after a reload. */
  unconfirmed?: { text: string; idempotencyKey: string };

  async send<T>(text: string, request: (idempotencyKey: string) => Promise<T>): Promise<T> {
    if (this.unconfirmed?.text !== text) this.unconfirmed = { text, idempotencyKey: uniqueId() };
    try {
      const answer = await request(this.unconfirmed.idempotencyKey);
      this.unconfirmed = undefined;
      return answer;
    } catch (error) {
      // The server would have given the first answer, had there been one for this request.
      if (error instanceof BadRequestError) this.unconfirmed = undefined;
      throw error;
    }
  }

  /** Whether this text may have arrived already. */
  isUnconfirmed(text: string): boolean {
    return this.unconfirmed?.text === text;
  }
}
