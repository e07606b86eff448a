import type { Attempt } from '@cadenya/contract/attempt';
import { sql } from 'drizzle-orm';
import { index, pgTable, primaryKey } from 'drizzle-orm/pg-core';
import { document, id, owner } from './envelope';
import { files } from './files';
import { objectives } from './objectives';

/** The values among a call's arguments that are not free text, hashed, by their paths. */
export type Gist = Record<string, string>;

/** A write that was made, or may have been. */
export interface PastWrite {
  callId: string;
  name: string;
  toolId?: string;
  fingerprint?: string;
  /** Of its arguments as they were written, and as they were sent. */
  gists: Gist[];
  /** Present while its outcome is unknown. */
  doubt?: Attempt;
}

/** What a fork knows of an objective that it descends from, with all its sub-agents. */
export interface Ancestor {
  id: string;
  writes: PastWrite[];
  /** It had ended, so it makes no more. */
  hasEnded: boolean;
  /** It may have made writes that are not on record. */
  hasGaps: boolean;
}

export const forks = pgTable(
  'forks',
  {
    objectiveId: owner(() => objectives.id).primaryKey(),
    /** As they were when it was forked. Empty for a replay, which sends no write. */
    ancestors: document<Ancestor[]>().notNull(),
    /** Of the conversation that it descends from. It is erased with those of the session's tenant. */
    widgetSessionId: id(),
  },
  (table) => [
    index('forks_by_session')
      .on(table.widgetSessionId)
      .where(sql`${table.widgetSessionId} is not null`),
  ],
);

/** Other objectives' files that a fork has too. A purge hands each of them to one of its heirs. */
export const inheritedFiles = pgTable(
  'inherited_files',
  { objectiveId: owner(() => objectives.id), fileId: owner(() => files.id) },
  (table) => [
    primaryKey({ columns: [table.objectiveId, table.fileId] }),
    index('inherited_files_by_file').on(table.fileId),
  ],
);
