import { LRUCache } from 'lru-cache';
import { ambientTransaction } from './ambient';

/** A workspace's configuration as of some revision or later. */
export interface ConfigView {
  accountId: string;
  workspaceId: string;
  revision: number;
}

/** Remembers loads, sharing one that is under way. A load that fails is forgotten. */
export class Cache<T> {
  private readonly entries: LRUCache<string, { revision: number; value: Promise<T> }>;

  constructor(size: number) {
    this.entries = new LRUCache({ max: size });
  }

  /** For what never changes. */
  get(key: string, load: () => Promise<T>): Promise<T> {
    return this.since(0, key, load);
  }

  /** For configuration. Every change makes a new revision, so nothing stale is ever found, and none is kept. */
  at({ workspaceId, revision }: ConfigView, key: string, load: () => Promise<T>): Promise<T> {
    return this.since(revision, `${workspaceId} ${key}`, load);
  }

  private since(revision: number, key: string, load: () => Promise<T>): Promise<T> {
    // What it sees may never be committed, and what is remembered lacks its changes.
    if (ambientTransaction()) return load();
    const known = this.entries.get(key);
    if (known && known.revision >= revision) return known.value;
    const value = load();
    this.entries.set(key, { revision, value });
    value.catch(() => this.entries.peek(key)?.value === value && this.entries.delete(key));
    return value;
  }
}
