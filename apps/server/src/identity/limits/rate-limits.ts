import { type Route, listRoutes } from '@cadenya/contract';
import { rateCounts } from '@cadenya/store';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { sql } from 'drizzle-orm';
import type { FastifyRequest } from 'fastify';
import ipaddr from 'ipaddr.js';
import { LRUCache } from 'lru-cache';
import { Database } from '../../platform/database/database';
import { ApiError } from '../../platform/http/api-error';
import { Logger } from '../../platform/logging/logger';
import { Settings } from '../../platform/settings/settings';
import type { Caller } from '../accounts/caller';

const WINDOW_SECONDS = 60;
/** For what strangers can try, such as signing in. */
const ATTEMPT_WINDOW_SECONDS = 600;
const SHARE_MS = 500;
const INFO_COST = 2;
const TEMPORARY_BUDGETS = { all: 1200, costly: 60 };

const COSTLY_NAMES =
  /^(objectives\.(create|createAndStream|continue|compact|fork)|toolSets\.(create|update|sync)|bundles\.\w+|models\.swap\w*|trustedEndpoints\.verify|evaluations\.create)$/;
const COSTLY = new Set(listRoutes().flatMap(({ names, route }) => (COSTLY_NAMES.test(names.join('.')) ? route : [])));

interface Tally {
  /** The deployment's count when this process last heard, plus its own since. */
  used: number;
  resetsAt: number;
}

function tooMany(what: string, resetsAt: number): ApiError {
  const retryAfter = Math.max(1, Math.ceil((resetsAt - Date.now()) / 1000));
  const message = `Too many ${what}. Try again in ${retryAfter} s.`;
  return new ApiError('resource_exhausted', message, { reason: 'RATE_LIMITED', retryAfter });
}

/** An IPv4 address, or the /56 of an IPv6 one, since one household or office holds that many. */
export function networkOf({ ip }: Pick<FastifyRequest, 'ip'>): string {
  if (!ipaddr.isValid(ip)) return 'unknown';
  const bytes = ipaddr.process(ip).toByteArray();
  return bytes.slice(0, 7).join('.');
}

/**
 * Counts in fixed windows, shared through PostgreSQL. API requests are counted in memory and added to the shared count
 * twice a second, so none waits on a query, and a budget is overshot by at most what other processes admit in between.
 */
@Injectable()
export class RateLimits implements OnModuleDestroy {
  private readonly tallies = new LRUCache<string, Tally>({ max: 20_000 });
  private readonly unshared = new Map<string, number>();
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly database: Database,
    private readonly settings: Settings,
    private readonly logger: Logger,
  ) {}

  admit({ accountId, isTemporary }: Pick<Caller, 'accountId' | 'isTemporary'>, route?: Route, wantsInfo = false): void {
    const { env } = this.settings;
    if (!env.CADENYA_RATE_LIMITS) return;
    const { all, costly } = isTemporary
      ? TEMPORARY_BUDGETS
      : { all: env.CADENYA_REQUESTS_PER_MINUTE, costly: env.CADENYA_COSTLY_REQUESTS_PER_MINUTE };
    this.spend(accountId, wantsInfo ? INFO_COST : 1, all, 'requests from this account');
    if (route && COSTLY.has(route)) this.spend(`${accountId} costly`, 1, costly, 'requests that start work');
  }

  /** An exact limit, at the price of a query. For what strangers can try, such as signing in. */
  async attempt(what: string, who: string, limit: number, seconds = ATTEMPT_WINDOW_SECONDS): Promise<void> {
    if (!this.settings.env.CADENYA_RATE_LIMITS) return;
    const { used, resetsAt } = await this.count(`${what} ${who}`, seconds);
    if (used > limit) throw tooMany(what, resetsAt.getTime());
  }

  /** Counts a try at a password, a code or a link against its network. */
  countGuess(request: FastifyRequest): Promise<void> {
    return this.attempt('attempts from this network', networkOf(request), 100);
  }

  /** Adds to a shared count, whether or not rate limits are on. */
  async count(key: string, seconds: number, added = 1) {
    return (await this.add([[key, added]], seconds))[0]!;
  }

  onModuleDestroy(): void {
    clearTimeout(this.timer);
  }

  private spend(key: string, cost: number, budget: number, what: string): void {
    const now = Date.now();
    let tally = this.tallies.get(key);
    if (!tally || tally.resetsAt <= now)
      this.tallies.set(key, (tally = { used: 0, resetsAt: now + WINDOW_SECONDS * 1000 }));
    if (tally.used >= budget) throw tooMany(what, tally.resetsAt);
    tally.used += cost;
    this.unshared.set(key, (this.unshared.get(key) ?? 0) + cost);
    this.timer ??= setTimeout(() => void this.share(), SHARE_MS).unref();
  }

  private async share(): Promise<void> {
    const spent = [...this.unshared];
    this.unshared.clear();
    this.timer = undefined;
    try {
      for (const { key, used, resetsAt } of await this.add(spent, WINDOW_SECONDS)) {
        this.tallies.set(key, { used: used + (this.unshared.get(key) ?? 0), resetsAt: resetsAt.getTime() });
      }
    } catch (error) {
      this.logger.warn('request counts were not shared', error);
    }
  }

  private add(spent: [key: string, used: number][], seconds: number) {
    const resetsAt = sql`now() + make_interval(secs => ${seconds})`;
    const over = sql`${rateCounts.resetsAt} <= now()`;
    // In one order, so that two processes cannot deadlock.
    const rows = spent.toSorted(([a], [b]) => (a < b ? -1 : 1)).map(([key, used]) => ({ key, used, resetsAt }));
    return this.database.db
      .insert(rateCounts)
      .values(rows)
      .onConflictDoUpdate({
        target: rateCounts.key,
        set: {
          used: sql`excluded.used + case when ${over} then 0 else ${rateCounts.used} end`,
          resetsAt: sql`case when ${over} then excluded.resets_at else ${rateCounts.resetsAt} end`,
        },
      })
      .returning();
  }
}
