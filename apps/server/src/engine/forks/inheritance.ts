// What a fork takes over beside the log, in the commit that makes it.
import { fileIdsIn } from '@cadenya/contract/files';
import { stringifyJson } from '@cadenya/contract/json';
import type { Fact } from '@cadenya/loop';
import {
  type Alongside,
  type Ancestor,
  type ObjectiveRow,
  type Queries,
  files,
  inheritedFiles,
  isAmong,
  rootOf,
} from '@cadenya/store';
import { and, eq, not, sql } from 'drizzle-orm';
import { notFound } from '../../platform/http/api-error';

interface Estate {
  original: ObjectiveRow;
  ancestors: Ancestor[];
  /** The fork's first entries. */
  facts: Fact[];
  /** Files that a replay has yet to come to. */
  laterFileIds?: string[];
}

/** Large results are copied, and files are shared under their ids, which the history names. */
export function inheriting({ original, ancestors, facts, laterFileIds = [] }: Estate): Alongside {
  const rootId = rootOf(original);
  const stored = facts.flatMap((fact) => ('stored' in fact && fact.stored ? fact.callId : []));
  const fileIds = [...facts.flatMap((fact) => fileIdsIn(stringifyJson(fact))), ...laterFileIds];
  return async (tx, id) => {
    // A purge passes over a row that is held.
    const { count } = await tx`
      insert into forks (objective_id, ancestors, widget_session_id)
      select ${id}, ${JSON.stringify(ancestors)}::text, coalesce(o.widget_session_id, f.widget_session_id)
      from objectives o left join forks f on f.objective_id = o.id where o.id = ${rootId} for key share of o`;
    if (count === 0) throw notFound('objective', original.id);
    await tx`
      insert into large_results (objective_id, tool_call_id, text)
      select ${id}, tool_call_id, text from large_results
      where objective_id = ${original.id} and tool_call_id = any(${stored}::text[])`;
    await tx`
      insert into inherited_files (objective_id, file_id)
      select ${id}, id from files
      where id = any(${fileIds}::text[]) and (objective_id = ${rootId}
        or id = any(${original.setup.replay?.fileIds ?? []}::text[])
        or id in (select file_id from inherited_files where objective_id = ${rootId}))`;
  };
}

/** Before these objectives are purged, each of their files that a fork has inherited becomes that fork's. */
export async function handOverFiles(tx: Queries, purgedIds: string[]): Promise<void> {
  const isHeir = and(eq(inheritedFiles.fileId, files.id), not(isAmong(inheritedFiles.objectiveId, purgedIds)));
  await tx
    .update(files)
    .set({ objectiveId: sql`${inheritedFiles.objectiveId}` })
    .from(inheritedFiles)
    .where(and(isAmong(files.objectiveId, purgedIds), isHeir));
}
