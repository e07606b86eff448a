import type { SecretSource, ToolSet } from '@cadenya/contract';
import { type Queries, assignments, toolSetSecrets, tools, variations, workspaceSecrets } from '@cadenya/store';
import { countDistinct, eq, inArray } from 'drizzle-orm';
import { makersOf } from '../../identity/accounts/makers';
import { countsBy, countsOf } from '../../platform/resources/collection';
import { metaOf } from '../../platform/resources/metadata';
import { perUserOf, secretsOf } from './adapter';
import type { ToolRow, ToolSetRow } from './collections';
import { type Trust, healthOf } from './health';

export const countTools = (db: Queries, toolSetIds: string[], state: ToolRow['state']) =>
  countsBy(db, tools.toolSetId, toolSetIds, eq(tools.state, state));

/** In the order in which `SetCredentials` looks for a value. */
function secretSourcesOf({ spec }: ToolSetRow, own: string[], shared: string[]): SecretSource[] {
  const levels = [
    ['LEVEL_USER', perUserOf(spec)],
    ['LEVEL_TOOL_SET', own],
    ['LEVEL_WORKSPACE', shared],
  ] as const;
  return [...new Set([...secretsOf(spec.adapter), ...own, ...perUserOf(spec)])].map((name) => {
    const level = levels.find(([, names]) => names.includes(name))?.[0];
    return { name, level, overridesWorkspace: level !== 'LEVEL_WORKSPACE' && shared.includes(name) };
  });
}

async function infoOf(db: Queries, rows: ToolSetRow[], ownSecrets: (row: ToolSetRow) => string[], trust: Trust) {
  const ids = rows.map(({ id }) => id);
  const [makerOf, health, available, omitted, agents, shared] = await Promise.all([
    makersOf(db, rows),
    healthOf(db, ids, trust),
    countTools(db, ids, 'STATE_AVAILABLE'),
    countTools(db, ids, 'STATE_OMITTED'),
    db
      .select({ id: assignments.toolSetId, count: countDistinct(variations.agentId) })
      .from(assignments)
      .innerJoin(variations, eq(variations.id, assignments.variationId))
      .where(inArray(assignments.toolSetId, ids))
      .groupBy(assignments.toolSetId)
      .then(countsOf),
    db
      .select({ key: workspaceSecrets.key })
      .from(workspaceSecrets)
      .where(eq(workspaceSecrets.workspaceId, rows[0]?.workspaceId ?? '')),
  ]);
  const sharedKeys = shared.map(({ key }) => key);
  return (row: ToolSetRow): ToolSet['info'] => {
    const [status, secretSources] = [health(row), secretSourcesOf(row, ownSecrets(row), sharedKeys)];
    // A sign-in stands in for the document's security schemes.
    const unmet = status.signIn ? [] : (row.source?.unmet ?? []);
    return {
      toolCount: available(row.id) + omitted(row.id),
      availableTools: available(row.id),
      omittedTools: omitted(row.id),
      agentCount: agents(row.id),
      lastSync: row.lastSync?.toISOString(),
      skippedOperations: row.skipped,
      warnings: row.source?.warnings,
      credentialsNeeded: [...unmet, ...secretSources.flatMap(({ name, level }) => (level ? [] : { secret: name }))],
      syncDeferred: row.deferred ?? undefined,
      ...status,
      secretSources,
      createdBy: makerOf(row),
    };
  };
}

/** `withInfo` says which hosts the sets may reach. */
export async function presentToolSets(db: Queries, rows: ToolSetRow[], withInfo?: Trust | false): Promise<ToolSet[]> {
  const { toolSetId, key } = toolSetSecrets;
  const secrets = await db
    .select({ toolSetId, key })
    .from(toolSetSecrets)
    .where(
      inArray(
        toolSetId,
        rows.map(({ id }) => id),
      ),
    )
    .orderBy(toolSetSecrets.id);
  const ownSecrets = ({ id }: ToolSetRow) => secrets.flatMap((secret) => (secret.toolSetId === id ? secret.key : []));
  const info = withInfo ? await infoOf(db, rows, ownSecrets, withInfo) : undefined;
  return rows.map((row) => ({
    metadata: metaOf(row),
    spec: { ...row.spec, secrets: ownSecrets(row).map((name) => ({ name })) },
    info: info?.(row),
    state: row.state,
    clientToolsAgentId: row.clientToolsAgentId ?? undefined,
  }));
}
