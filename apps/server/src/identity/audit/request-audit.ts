import { type Route, externalIdIn, routes } from '@cadenya/contract';
import { newId } from '@cadenya/contract/ids';
import type { Entry } from '@cadenya/loop';
import { type NewAuditEvent, type ObjectiveRow, type Queries, auditEvents, profiles, subjects } from '@cadenya/store';
import { type SQL, and, eq, inArray, sql } from 'drizzle-orm';
import type { FastifyRequest } from 'fastify';
import { type Audit, type Touched, touchedIn } from '../../platform/database/audited';
import type { Caller } from '../accounts/caller';
import { type Action, actionOf } from './actions';
import { changedFields, valueAt } from './changed-fields';

type Actor = Pick<NewAuditEvent, 'accountId' | 'workspaceId' | 'actorType' | 'actorId' | 'profileId'>;
type Details = Record<string, string>;
type PasswordAction = `sessions.${'signIn' | 'changePassword' | 'resetPassword'}`;

/** The only fields whose values are kept. Each says how much was granted, and none can hold a secret. */
const GRANTS = [
  'role',
  'workspaceId',
  'allow',
  'percent',
  'spec.draft',
  'spec.trafficPercent',
  'spec.host',
  'spec.permissions',
  'spec.allWorkspaces',
  'spec.workspaceAssignments',
];

const grantAt = (body: unknown, path: string) =>
  [valueAt(body, path)]
    .flat()
    .map((one) => valueAt(one, 'workspaceId') ?? one)
    .join(' ');

const OWN_ID = /^[a-z]+_[0-9A-Z]{26}$/;

/** The path's references as ids. An external id is the caller's own text, which may have to be erased later. */
function idsInPath({ params }: FastifyRequest, touched: Touched[], target?: Touched): Details {
  const { workspaceId: _, ...references } = params as Details;
  const ids = Object.entries(references).flatMap(([name, given]) => {
    const named = [target, ...touched].find((row) => row?.externalId === externalIdIn(given));
    const id = OWN_ID.test(given) ? given : (name !== 'id' && valueAt(target, name)) || named?.id;
    return typeof id === 'string' ? [[name, id] as const] : [];
  });
  return Object.fromEntries(ids);
}

export const decisionOf = (approved: boolean) => (approved ? 'toolCalls.approve' : 'toolCalls.deny');

/** Who asked, and from where. It is read early, since a socket that has closed no longer knows its peer. */
export const originOf = (request: FastifyRequest, actor: Actor) => ({
  ...actor,
  address: request.ip ?? '',
  requestId: request.id,
});

type Origin = ReturnType<typeof originOf>;

export const eventOf = (
  origin: Origin,
  action: string,
  target: Partial<Touched>,
  details: Details = {},
  fields: string[] = [],
): NewAuditEvent => ({
  ...origin,
  id: newId('audit'),
  action,
  targetId: target.id,
  targetName: typeof target.name === 'string' ? target.name : undefined,
  fields,
  details,
});

class RequestAudit implements Audit {
  private written = false;

  constructor(
    private readonly request: FastifyRequest,
    private readonly route: Route,
    private readonly action: Action,
    private readonly origin: Origin,
  ) {}

  async around<T>(tx: Queries, change: () => Promise<T>): Promise<T> {
    if (this.written) return change();
    const touched: Touched[] = [];
    touchedIn.set(tx, touched);
    const result = await change();

    const { action, route, request } = this;
    const isTarget = (row?: Partial<Touched>) => row?.id?.startsWith(`${action.target}_`);
    const found = [result as Touched | undefined, ...touched].find(isTarget);
    const { id, ...others } = idsInPath(request, touched, found);
    // A tenant's or a subject's name is among what its erasure removes.
    const isParty = action.target === 'tenant' || action.target === 'subj';
    const target = { id: found?.id ?? id, name: isParty ? undefined : found?.name };
    const before = route.method === 'PATCH' ? touched.find((row) => row.id === target.id) : undefined;
    const fields = this.fields(before);
    const granted = GRANTS.filter((path) => fields.some((field) => `${path}.`.startsWith(`${field}.`)));
    const values = granted.map((path) => [path, grantAt(request.body, path)] as const);
    const holders = { ...others, ...(id && id !== target.id && { id }) };
    const details = { ...holders, ...Object.fromEntries(values.filter(([, value]) => value)) };
    await tx.insert(auditEvents).values(eventOf(this.origin, action.name, target, details, fields));
    this.written = true;
    return result;
  }

  async also(tx: Queries, action: string, target: Touched, details: Details): Promise<void> {
    await tx.insert(auditEvents).values(eventOf(this.origin, action, target, details));
  }

  ofAppend({ id, subjectId }: ObjectiveRow, entries: Entry[]): NewAuditEvent[] {
    const { origin } = this;
    return entries.flatMap((entry) => {
      if (entry.type === 'secretsSet') return eventOf(origin, 'objectives.setSecrets', { id }, {}, this.fields());
      if (entry.type === 'doubtDismissed')
        return eventOf(origin, 'objectives.dismissToolCall', { id: entry.callId }, { objectiveId: id });
      if (entry.type !== 'toolApproved' && entry.type !== 'toolDenied') return [];
      const target = { id: entry.callId, name: entry.name };
      const details = { objectiveId: id, ...(subjectId && { subjectId }) };
      const isApproved = entry.type === 'toolApproved';
      const decision = eventOf(origin, decisionOf(isApproved), target, details, this.fields());
      return isApproved && entry.granted ? [decision, eventOf(origin, 'toolCalls.grant', target, details)] : decision;
    });
  }

  private fields(before?: Touched): string[] {
    return this.route.body ? changedFields(this.route.body, this.request.body, before) : [];
  }
}

function auditOf(request: FastifyRequest, route: Route | undefined, actor: () => Actor): Audit | undefined {
  const action = route && actionOf(route);
  return action && new RequestAudit(request, route, action, originOf(request, actor()));
}

/** Undefined for a route that is not audited. */
export const auditOfCaller = (request: FastifyRequest, route: Route, caller: Caller & { workspaceId?: string }) =>
  auditOf(request, route, () => ({
    accountId: caller.accountId,
    workspaceId: caller.workspaceId,
    actorType: caller.keyId ? 'ACTOR_TYPE_API_KEY' : 'ACTOR_TYPE_PERSON',
    actorId: caller.keyId ?? caller.profileId,
    profileId: caller.profileId,
  }));

export const auditOfVisitor = (
  request: FastifyRequest,
  { session }: { session: { id: string; accountId: string; workspaceId: string } },
) =>
  auditOf(request, request.routeOptions.config.route, () => ({
    accountId: session.accountId,
    workspaceId: session.workspaceId,
    actorType: 'ACTOR_TYPE_VISITOR',
    actorId: session.id,
  }));

export const auditOfOwner = (request: FastifyRequest, accountId: string) =>
  auditOf(request, routes.workspaces.allowHosts, () => ({
    accountId,
    actorType: 'ACTOR_TYPE_SERVER_OWNER',
    actorId: 'owner',
  }));

/** For a request whose account is known only once its link or code has been looked up. */
export async function recordOfPerson(
  tx: Queries,
  request: FastifyRequest,
  action: 'profiles.join' | 'profiles.login' | PasswordAction,
  { id, accountId }: { id: string; accountId: string },
  target: Touched,
  details?: Details,
): Promise<void> {
  const actor = { accountId, actorType: 'ACTOR_TYPE_PERSON', actorId: id, profileId: id } as const;
  await tx.insert(auditEvents).values(eventOf(originOf(request, actor), action, target, details));
}

/** One password opens every account that a person is in, so each is told. */
export async function recordOfPassword(db: Queries, request: FastifyRequest, action: PasswordAction, personId: string) {
  for (const profile of await db.select().from(profiles).where(eq(profiles.personId, personId)))
    await recordOfPerson(db, request, action, profile, profile);
}

/** The decisions of erased subjects stay on record, under ids that no longer lead to anyone. */
export async function forgetAddresses(db: Queries, accountId: string, whose: SQL): Promise<void> {
  const theirs = db.select({ id: subjects.id }).from(subjects).where(whose);
  await db
    .update(auditEvents)
    .set({ address: '' })
    .where(
      and(
        eq(auditEvents.accountId, accountId),
        inArray(auditEvents.actorType, ['ACTOR_TYPE_VISITOR', 'ACTOR_TYPE_MCP_CLIENT']),
        inArray(sql`${auditEvents.details} ->> 'subjectId'`, theirs),
      ),
    );
}
