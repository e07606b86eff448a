// A case outlives the objective that it was kept from, so it has copies of that one's files.
import type { CaseSpec } from '@cadenya/contract';
import { newId } from '@cadenya/contract/ids';
import { parseJson, stringifyJson } from '@cadenya/contract/json';
import type { Queries } from '@cadenya/store';
import { sql } from 'drizzle-orm';
import { fileIdsOf } from '../../engine/replays/matching';

/** The spec with a new id for each file, wherever it names one, and what copies the files once the case has a row. */
export function withOwnFiles(spec: CaseSpec) {
  const copies = new Map(fileIdsOf(spec.messages).map((id) => [id, newId('file')]));
  const renamed = stringifyJson(spec).replaceAll(/file_[0-9A-Z]{26}/g, (id) => copies.get(id) ?? id);
  async function copyFiles(tx: Queries, caseId: string): Promise<void> {
    for (const [id, copy] of copies) {
      await tx.execute(sql`
        with made as (
          insert into files (id, case_id, name, mime_type, size, sha256)
          select ${copy}, ${caseId}, name, mime_type, size, sha256 from files where id = ${id} returning id
        )
        insert into file_parts (file_id, part, content)
        select made.id, part, content from made, file_parts where file_id = ${id}`);
    }
  }
  return { spec: parseJson(renamed) as CaseSpec, copyFiles };
}
