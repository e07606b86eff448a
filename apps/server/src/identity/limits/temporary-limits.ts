import { type ApiKeySpec, type Route, holdsScope, routes } from '@cadenya/contract';
import {
  agents,
  evaluations,
  objectives,
  providerKeys,
  temporaryWorkspaces,
  toolSets,
  uploads,
  variations,
  workspaceSecrets,
} from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { and, eq, isNull } from 'drizzle-orm';
import type { PgColumn, PgTable } from 'drizzle-orm/pg-core';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Database } from '../../platform/database/database';
import { ApiError } from '../../platform/http/api-error';
import type { Caller } from '../accounts/caller';
import { RateLimits } from './rate-limits';

export const TEMPORARY_SCOPES: ApiKeySpec['permissions'] = [
  'agents:manage',
  'models:manage',
  'objectives:manage',
  'tools:manage',
  'secrets:manage',
  'account:manage',
  'workspaces:read',
];

interface Cap {
  feature: string;
  most: number;
  table: PgTable & { workspaceId: PgColumn };
}

const OBJECTIVES = { feature: 'objectives', most: 100, table: objectives };
const CAPS = new Map<Route, Cap>([
  [routes.agents.create, { feature: 'agents', most: 5, table: agents }],
  [routes.agents.variations.create, { feature: 'variations', most: 15, table: variations }],
  [routes.toolSets.create, { feature: 'tool_sets', most: 5, table: toolSets }],
  // The demo model's key is one of them.
  [routes.aiProviderKeys.create, { feature: 'provider_keys', most: 4, table: providerKeys }],
  [routes.workspaceSecrets.create, { feature: 'secrets', most: 20, table: workspaceSecrets }],
  [routes.uploads.create, { feature: 'uploads', most: 10, table: uploads }],
  [routes.evaluations.create, { feature: 'evaluations', most: 20, table: evaluations }],
  [routes.objectives.create, OBJECTIVES],
  [routes.objectives.createAndStream, OBJECTIVES],
  [routes.objectives.fork, OBJECTIVES],
]);
const MOST_FOLLOW_UPS = 500;
const MOST_UPLOAD_BYTES = 25 * 2 ** 20;

const requiresClaim = (feature: string, limit: string) =>
  new ApiError('failed_precondition', `A temporary workspace ${limit}. Open its claim link to lift the limit.`, {
    reason: 'REQUIRES_CLAIM',
    metadata: { feature },
  });

const tooManyFollowUps = () => requiresClaim('loops', `takes at most ${MOST_FOLLOW_UPS} follow-up messages`);

/** Whatever the temporary key has no scope for needs a claim, so a new kind of resource starts out closed. */
export function refuseUntilClaimed(caller: Caller, { scope, path }: Route): void {
  if (!scope || scope === 'authenticated' || scope.startsWith('endpoints:')) return;
  if (scope === 'admin') throw requiresClaim('workspaces', 'has no settings, no members and no other workspaces');
  // A schedule would start objectives without passing the routes that are capped.
  const feature = path.includes('/schedules')
    ? 'schedules'
    : holdsScope(caller.scopes, scope)
      ? ''
      : scope.split(':')[0];
  if (feature) throw requiresClaim(feature, `cannot use ${feature.replace('_', ' ')}`);
}

/** The caps on a workspace that nobody has claimed. */
@Injectable()
export class TemporaryLimits {
  /** Creations that this process has admitted and not yet answered, which a count of rows would miss. */
  private readonly underWay = new Map<string, number>();

  constructor(
    private readonly database: Database,
    private readonly rateLimits: RateLimits,
  ) {}

  async check(caller: Caller, route: Route, request: FastifyRequest, reply: FastifyReply): Promise<void> {
    const workspaceId = caller.workspaces[0]!;
    if (route === routes.objectives.continue) await this.countFollowUps(workspaceId, 1);
    if (route === routes.uploads.create) {
      const size = Number((request.body as { spec?: { sizeBytes?: unknown } } | undefined)?.spec?.sizeBytes);
      if (size > MOST_UPLOAD_BYTES) throw requiresClaim('uploads', 'takes uploads of at most 25 MB');
    }
    const cap = CAPS.get(route);
    if (!cap) return;
    const key = `${workspaceId} ${cap.feature}`;
    const ahead = this.underWay.get(key) ?? 0;
    if (!reply.raw.closed) {
      this.underWay.set(key, ahead + 1);
      reply.raw.once('close', () => this.release(key));
    }
    await this.checkCap(workspaceId, cap, ahead);
  }

  /** For a creation within another request, which holds the workspace's lock. */
  async checkRoom(workspaceId: string, route: Route): Promise<void> {
    const cap = CAPS.get(route);
    if (cap) await this.checkCap(workspaceId, cap, 0);
  }

  /** For objectives that no request starts. `ahead` counts those that are decided on and have no row yet. */
  async checkObjectives(workspaceId: string, ahead: number): Promise<void> {
    const unclaimed = and(eq(temporaryWorkspaces.workspaceId, workspaceId), isNull(temporaryWorkspaces.claimedAt));
    if (await this.database.db.$count(temporaryWorkspaces, unclaimed))
      await this.checkCap(workspaceId, OBJECTIVES, ahead);
  }

  /** Each replay is an objective. Every message of one counts as a follow-up, so that deleting it gives none back. */
  async checkReplays(workspaceId: string, replays: number, messages: number): Promise<void> {
    await this.checkCap(workspaceId, OBJECTIVES, replays - 1);
    if (messages > MOST_FOLLOW_UPS) throw tooManyFollowUps();
    await this.countFollowUps(workspaceId, messages);
  }

  private async countFollowUps(workspaceId: string, added: number): Promise<void> {
    const { used } = await this.rateLimits.count(`follow-ups ${workspaceId}`, 86_400, added);
    if (used > MOST_FOLLOW_UPS) throw tooManyFollowUps();
  }

  private async checkCap(workspaceId: string, { feature, most, table }: Cap, ahead: number): Promise<void> {
    if (ahead + (await this.database.db.$count(table, eq(table.workspaceId, workspaceId))) >= most) {
      throw requiresClaim(feature, `holds at most ${most} ${feature.replace('_', ' ')}`);
    }
  }

  private release(key: string): void {
    const left = this.underWay.get(key)! - 1;
    if (left > 0) this.underWay.set(key, left);
    else this.underWay.delete(key);
  }
}
