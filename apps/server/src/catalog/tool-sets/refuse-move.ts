import type { Adapter, UpdateBody } from '@cadenya/contract';
import { type Queries, tools } from '@cadenya/store';
import { secretsNamedIn, sourceOf, splitOrigin } from '@cadenya/tools';
import { ne } from 'drizzle-orm';
import { invalid } from '../../platform/http/api-error';
import type { OpenSecrets } from '../secrets/secrets.service';
import { type AdapterFields, HEADER_FIELDS, MASK, adapterField, fieldsIn } from './adapter';
import { type ToolSetRow, briefRowsOf } from './collections';
import { type Literals, ofTools } from './literal-headers';
import { definitionsOf } from './stored-definitions';

export const firstNew = (origins: string[], known: string[]) => origins.find((origin) => !known.includes(origin));

const originOf = (url: string | undefined) => (url ? [splitOrigin(url)[0]] : []);

/** The first origin that would get credentials which it has not had. A document's host and its API are kept apart. */
function newOrigin(current: ToolSetRow, adapter: Adapter, servers: string[]): string | undefined {
  const [was, now] = [fieldsIn(current.spec.adapter), fieldsIn(adapter)];
  const ofApi = [...current.origins, ...originOf(was.baseUrl || was.url)];
  const ofDocument = [...originOf(was.url), ...(was.specHeaders ? [] : ofApi)];
  return firstNew([...originOf(now.baseUrl || now.url), ...servers], ofApi) ?? firstNew(originOf(now.url), ofDocument);
}

/**
 * Stored credentials go to a new origin only if the request that moves them shows that its sender has them.
 * `servers` are those that the set's document names.
 */
export function refuseMove(
  current: ToolSetRow,
  { unmasked: adapter, secrets, literals }: { unmasked: Adapter; secrets: OpenSecrets; literals: Literals },
  body: UpdateBody,
  servers: string[] = [],
): void {
  const moved = newOrigin(current, adapter, servers);
  if (!moved) return;
  const again = `must be given again, with their values, to send credentials to ${moved}`;
  const cause = { reason: 'ORIGIN_CHANGED', metadata: { origin: moved } };
  const given = (body.spec as { adapter?: Record<string, AdapterFields> } | undefined)?.adapter?.[adapter.type] ?? {};
  for (const field of HEADER_FIELDS) {
    const values = Object.values(fieldsIn(adapter)[field] ?? {});
    const keeps = values.includes(MASK) || (!given[field] && values.some((text) => secretsNamedIn(text).length > 0));
    if (keeps) throw invalid(adapterField(adapter, field), again, cause);
  }
  if (Object.keys(fieldsIn(adapter).securitySecrets ?? {}).length > 0 && !given.securitySecrets)
    throw invalid(adapterField(adapter, 'securitySecrets'), again, cause);
  if ([...secrets.values()].some(({ id }) => id)) throw invalid('spec.secrets', again, cause);
  if (Object.keys(ofTools(literals)).length > 0) {
    const fix = `Take the headers that read ${MASK} out of its tools, move the set, then give them again`;
    throw invalid(
      adapterField(adapter, 'baseUrl'),
      `would send the credentials of the set's tools to ${moved}. ${fix}`,
    );
  }
}

/** A written tool can name a workspace's or a user's secret, which no update of its set gives again. */
export async function refuseMoveOfToolSecrets(
  db: Queries,
  current: ToolSetRow,
  { unmasked: adapter, secrets }: { unmasked: Adapter; secrets: OpenSecrets },
): Promise<void> {
  const moved = adapter.type === 'http' && current.spec.adapter.type === 'http' && newOrigin(current, adapter, []);
  if (!moved) return;
  const hashes = (await briefRowsOf(db, current.id, ne(tools.state, 'STATE_ARCHIVED'))).map(
    (row) => row.definitionHash,
  );
  for (const { name, binding } of (await definitionsOf(db, current.id, hashes)).values()) {
    const named = secretsNamedIn(JSON.stringify(sourceOf(binding).templatesOf?.(binding) ?? ''));
    const secret = named.find((one) => !secrets.has(one));
    if (!secret) continue;
    const fix = 'Take it out of the tool, move the set, then name it again';
    throw invalid(
      adapterField(adapter, 'baseUrl'),
      `would send the secret ${secret} of the tool "${name}" to ${moved}. ${fix}`,
    );
  }
}
