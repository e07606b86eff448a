// What one process remembers of its only caller. The server keeps the same in its database.
import { randomUUID } from 'node:crypto';
import { type Attempt, type Ledger, lifetimeOf } from '@cadenya/tools';
import { LRUCache } from 'lru-cache';
import { ANSWER_TIMEOUT_MS, type Tickets } from './backend';

const KEPT = 10_000;

export function ledgerInMemory(): Ledger {
  const open = new LRUCache<string, Attempt>({ max: KEPT });
  return {
    find: async (fingerprint) => open.get(fingerprint),
    async claim(fingerprint, attempt, doubt) {
      if (open.has(fingerprint) && open.get(fingerprint) !== doubt) return false;
      open.set(fingerprint, attempt, { ttl: Math.max(1, attempt.since + lifetimeOf(attempt) - Date.now()) });
      return true;
    },
    async release(fingerprint, attempt) {
      if (open.get(fingerprint) === attempt) open.delete(fingerprint);
    },
  };
}

export function ticketsInMemory(): Tickets {
  const topics = new LRUCache<string, string>({ max: KEPT, ttl: ANSWER_TIMEOUT_MS });
  return {
    async issue(topic) {
      const ticket = randomUUID();
      topics.set(ticket, topic);
      return ticket;
    },
    redeem: async (ticket, topic) => topics.get(ticket) === topic && topics.delete(ticket),
  };
}
