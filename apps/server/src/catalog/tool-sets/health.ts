// What may keep a tool set's calls from working, as far as that can be told without making one.
import type { ToolSet, ToolSetEvent } from '@cadenya/contract';
import { type Reach, endpointOf, findEndpoint } from '@cadenya/egress';
import { type Queries, connections, toolSetAuth, toolSetEvents, toolSets } from '@cadenya/store';
import { isTemplated, splitOrigin } from '@cadenya/tools';
import { and, desc, eq, inArray, isNull, sql } from 'drizzle-orm';
import { oauthSpecOf } from '../oauth/sign-ins';
import { SHOP_PATH } from '../sample-shop/sample-shop';
import { baseUrlOf, fieldsIn, isSynced } from './adapter';
import type { ToolSetRow } from './collections';
import { firstNew } from './refuse-move';

type Info = NonNullable<ToolSet['info']>;

export interface Trust extends Pick<Reach, 'trusted' | 'remedy'> {
  always(url: string): boolean;
}

/** `origins` are those of the servers that the set's document names. */
export const lacksServer = ({ adapter }: ToolSetRow['spec'], origins: string[]) =>
  adapter.type === 'openapi' && !baseUrlOf(adapter) && origins.length === 0;

function untrustedHostsOf({ spec, origins }: ToolSetRow, trust: Trust, tokenUrl?: string): string[] {
  if (fieldsIn(spec.adapter).stdioServer) return [];
  const urls = [fieldsIn(spec.adapter).url, tokenUrl].filter((url) => url !== undefined);
  const hosts = [...origins, ...urls.map((url) => splitOrigin(url)[0])].flatMap((origin) => {
    const parsed = isTemplated(origin) || trust.always(origin + SHOP_PATH) ? null : URL.parse(origin);
    return parsed ? endpointOf(parsed) : [];
  });
  return [...new Set(hosts)].filter((host) => trust.trusted && !findEndpoint(host, trust.trusted));
}

/** How the last sync of each set ended. One that only lost a race with an update says nothing about the source. */
async function lastOutcomes(db: Queries, ids: string[]): Promise<Map<string, ToolSetEvent['event']>> {
  const { event, toolSetId } = toolSetEvents;
  const isOutcome = sql`${event} not like '{"type":"syncStarted"%' and ${event} not like '%"errorType":"conflict"%'`;
  const last = db
    .select({ event })
    .from(toolSetEvents)
    .where(and(eq(toolSetId, toolSets.id), isOutcome))
    .orderBy(desc(toolSetEvents.id))
    .limit(1)
    .as('last');
  const rows = await db
    .select({ id: toolSets.id, event: last.event })
    .from(toolSets)
    .crossJoinLateral(last)
    .where(inArray(toolSets.id, ids));
  return new Map(rows.map((row) => [row.id, row.event]));
}

async function signInsOf(db: Queries, ids: string[]) {
  const { toolSetId, spec, client, origins } = toolSetAuth;
  const rows = await db
    .select({ toolSetId, spec, client, origins, ownConnection: connections.id })
    .from(toolSetAuth)
    .leftJoin(connections, and(eq(connections.authId, toolSetAuth.id), isNull(connections.subjectId)))
    .where(inArray(toolSetId, ids));
  return new Map(rows.map((row) => [row.toolSetId, row]));
}

export async function healthOf(db: Queries, ids: string[], trust: Trust) {
  const [outcomes, signIns] = await Promise.all([lastOutcomes(db, ids), signInsOf(db, ids)]);
  return (row: ToolSetRow): Pick<Info, 'syncError' | 'untrustedHosts' | 'needsBaseUrl' | 'signIn'> => {
    const [outcome, signIn] = [outcomes.get(row.id), signIns.get(row.id)];
    const failure = isSynced(row.spec.adapter) && outcome?.type === 'syncFailed' ? outcome.syncFailed : undefined;
    return {
      syncError: failure?.errorType === 'deferred' ? undefined : failure?.message,
      untrustedHosts: untrustedHostsOf(row, trust, signIn?.client?.tokenUrl),
      needsBaseUrl: row.lastSync !== null && lacksServer(row.spec, row.origins),
      signIn: signIn && {
        type: signIn.spec.type,
        isForOtherOrigins: firstNew(row.origins, signIn.origins) !== undefined,
        needsOwnConnection: oauthSpecOf(signIn)?.shared === true && !signIn.ownConnection,
      },
    };
  };
}
