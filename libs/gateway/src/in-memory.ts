// What one process remembers of its only caller. The server keeps the same in its database.
import { randomUUID } from 'node:crypto';
import { type Attempt, type Ledger, lifetimeOf, withoutKey } from '@cadenya/tools';
import { LRUCache } from 'lru-cache';
import { ANSWER_TIMEOUT_MS, type Tickets } from './backend';

const KEPT = 10_000;

export function ledgerInMemory(): Ledger {
  const open = new LRUCache<string, { attempt: Attempt; alias: string }>({ max: KEPT });
  return {
    async find({ fingerprint, alias }) {
      const same = open.get(fingerprint);
      const like = same ?? open.find((one) => one.alias === alias);
      return same?.attempt ?? (like && withoutKey(like.attempt));
    },
    async claim({ fingerprint, alias }, attempt, doubt) {
      if (open.has(fingerprint) && open.get(fingerprint)?.attempt !== doubt) return false;
      open.set(fingerprint, { attempt, alias }, { ttl: Math.max(1, attempt.since + lifetimeOf(attempt) - Date.now()) });
      return true;
    },
    async release({ fingerprint }, attempt, succeeded) {
      const held = open.get(fingerprint)?.attempt;
      if (held === attempt || (succeeded && attempt.key && held?.key === attempt.key)) open.delete(fingerprint);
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
