import type { ConversationSummary, Page } from '../types';
import type { Context } from './context';

const PAGE_SIZE = 50;

/** The visitor's conversations, the latest first, a page at a time. */
export class History {
  items: ConversationSummary[] = [];
  isLoading = false;
  #cursor?: string;
  #reads = 0;

  constructor(private readonly context: Context) {}

  get hasMore(): boolean {
    return Boolean(this.#cursor);
  }

  /** The one to offer a visitor who comes back. */
  get latestOpen(): ConversationSummary | undefined {
    return this.items.find(({ state }) => state !== 'STATE_CLOSED');
  }

  refresh(): Promise<void> {
    return this.#read();
  }

  async showMore(): Promise<void> {
    if (this.hasMore && !this.isLoading)
      await this.context.attempt('Listing conversations', () => this.#read(this.#cursor));
  }

  async #read(cursor?: string): Promise<void> {
    const read = ++this.#reads;
    this.isLoading = true;
    try {
      const query = { limit: PAGE_SIZE, cursor };
      const { items, pagination } = await this.context.api.get<Page<ConversationSummary>>('/v1/conversations', {
        query,
      });
      if (read !== this.#reads) return;
      this.items = cursor ? [...this.items, ...items] : items;
      this.#cursor = pagination?.nextCursor;
    } finally {
      if (read === this.#reads) this.isLoading = false;
      this.context.changed();
    }
  }
}
