import type { Token } from 'marked';
import { lex } from './markdown';

/** Blocks are set aside once this many characters have gathered. */
const BATCH = 1500;

/** One long block, such as a list, cannot be set aside. It is read again whenever it has grown by this share. */
const GROWTH = 1 / 100;

/** A reply that is being written. Only its end is read again, so a delta costs the same however long the reply is. */
export class Draft {
  /** Runs of blocks that no later text can change. A run is never edited, and a list of them only grows. */
  readonly settled: Token[][] = [];
  open: Token[] = [];
  text = '';
  #tail = '';
  #read = 0;

  add(text: string): void {
    this.text += text;
    // The lexer drops these too, and lengths must agree with its own.
    const tail = (this.#tail += text.replaceAll('\r', ''));
    if (tail.length > BATCH && tail.length - this.#read < tail.length * GROWTH) return;
    this.open = lex(tail);
    if (tail.length > BATCH && this.open.length > 3) {
      // The last block may yet join the one before it, across a blank line: "2" may become "2. Two".
      const run = this.open.splice(0, this.open.length - 3);
      this.settled.push(run);
      this.#tail = tail.slice(run.map(({ raw }) => raw).join('').length);
    }
    this.#read = this.#tail.length;
  }
}
