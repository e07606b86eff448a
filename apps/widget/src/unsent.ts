import type { Chat, Outbox } from './chat/chat';
import { type Stored, unsentOf } from './storage';

interface Saved extends Outbox {
  visitor: string;
  text: string;
}

const joined = (...texts: string[]) => texts.filter(Boolean).join('\n');

/** What a visitor has written and the server has not taken. It outlives the page, in this tab and for them alone. */
export class Unsent {
  readonly #stored: Stored<Saved>;
  readonly #onTheirWay = new Set<{ text: string }>();
  #owner?: string;

  constructor(
    element: Element,
    private readonly box: () => HTMLTextAreaElement,
  ) {
    this.#stored = unsentOf(element);
  }

  /** Puts the text back in the box unless `sending` succeeds. */
  async hold(text: string, sending: Promise<boolean>): Promise<void> {
    const message = { text };
    this.#onTheirWay.add(message);
    const isSent = await sending;
    if (this.#onTheirWay.delete(message) && !isSent) this.box().value = joined(this.box().value, text);
  }

  /** Gives the visitor what they left, once. What another left is dropped. */
  restore(visitor: string, chat: Chat): void {
    if (this.#owner) return;
    this.#owner = visitor;
    const saved = this.#stored.get();
    this.#stored.set(undefined);
    if (saved?.visitor !== visitor) return;
    this.box().value = joined(saved.text, this.box().value);
    chat.restore(saved);
  }

  save({ outbox }: Chat): void {
    if (!this.#owner) return;
    const text = joined(...[...this.#onTheirWay].map((message) => message.text), this.box().value);
    this.#stored.set(text || outbox.files.length > 0 ? { ...outbox, visitor: this.#owner, text } : undefined);
  }

  /** Takes it all off the screen, until the same visitor is back. */
  putAway(chat: Chat): void {
    this.save(chat);
    this.#owner = undefined;
    this.#onTheirWay.clear();
    this.box().value = '';
  }
}
