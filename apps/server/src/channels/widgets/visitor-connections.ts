import { type CallState, awaited, childThatMade } from '@cadenya/loop';
import { tools } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { eq } from 'drizzle-orm';
import { ConnectLinks } from '../../catalog/oauth/connect-links';
import { SignIns } from '../../catalog/oauth/sign-ins';
import { callIn, hasCall } from '../../engine/objectives/find-calls';
import { ObjectivesService } from '../../engine/objectives/objectives.service';
import { RateLimits } from '../../identity/limits/rate-limits';
import { Database } from '../../platform/database/database';
import { invalid, wrongState } from '../../platform/http/api-error';
import { ConnectionsService } from '../connections/connections.service';
import type { Visitor } from './visitors';

/** In ten minutes. */
const LINKS_PER_SUBJECT = 30;

/** Connects a visitor's account. A link works once, so each attempt gets its own. */
@Injectable()
export class VisitorConnections {
  constructor(
    private readonly connections: ConnectionsService,
    private readonly database: Database,
    private readonly links: ConnectLinks,
    private readonly objectives: ObjectivesService,
    private readonly rateLimits: RateLimits,
    private readonly signIns: SignIns,
  ) {}

  /** `objectiveId` must be the visitor's own. */
  async linkFor(visitor: Visitor, objectiveId: string, callId: string): Promise<{ url: string }> {
    const { caller, session } = visitor;
    const { state } = await this.objectives.loadState(caller, objectiveId, hasCall(callId));
    const call = callIn(state, callId);
    // Consent must wake the sub-agent that waits, and not the parent that repeats its call.
    const child = childThatMade(state, call);
    if (child) return this.linkFor(visitor, child.id, callId);

    const signIn = awaited(call) === 'connection' && (await this.signInOf(visitor, call));
    if (!signIn) throw wrongState('This call does not wait for an account to be connected.');
    await this.rateLimits.attempt('connect links for this visitor', session.subjectId, LINKS_PER_SUBJECT);
    return { url: (await this.links.issue(signIn, session.subjectId, objectiveId)).url };
  }

  async confirm({ session }: Visitor, code: string): Promise<void> {
    if (!(await this.connections.connect(session.workspaceId, session.subjectId, code)))
      throw invalid('code', 'is wrong or has expired; connect again');
  }

  private async signInOf({ caller }: Visitor, { tool }: CallState) {
    if (tool?.type !== 'tool') return undefined;
    const [row] = await this.database.db
      .select({ toolSetId: tools.toolSetId })
      .from(tools)
      .where(eq(tools.id, tool.tool.id));
    const signIn = row && (await this.signIns.of(caller, row.toolSetId));
    return signIn?.spec.type === 'authorizationCode' ? signIn : undefined;
  }
}
