// No index holds a conversation's words, since one would cost every run more room than the words do.
import type { ListQuery, Page } from '@cadenya/contract';
import type { Entry } from '@cadenya/loop';
import { type ObjectiveLog, type ObjectiveRow, objectives } from '@cadenya/store';
import { type SQL, eq, sql } from 'drizzle-orm';
import { DEFAULT_PAGE_SIZE, holdsText } from '../../platform/resources/collection';

/** What one request may read, and one statement of it. Between statements the process does other work. */
const ENTRIES_A_REQUEST = 20_000;
const ENTRIES_A_READ = 500;
const ROWS_A_PAGE = 100;

/** `setup` is JSON that PostgreSQL may refuse to parse, so the message is cut out of it as it is written there. */
const FIRST_MESSAGE = String.raw`"firstUserMessage":"((?:[^"\\]|\\.)*)"`;

/** A match in an objective's row: its id, its external id or its first message. */
export function opensWith(text: string): SQL {
  if (/^obj_\w{26}$/.test(text)) return eq(objectives.id, text);
  const [{ externalId, setup }, written] = [objectives, JSON.stringify(text).slice(1, -1)];
  const message = sql`substring(${setup} from ${FIRST_MESSAGE}::text)`;
  return sql`(${holdsText(externalId, text)} or (${holdsText(setup, written)} and ${holdsText(message, written)}))`;
}

function textsOf(entry: Entry): string[] {
  switch (entry.type) {
    case 'userMessage':
      return [entry.text];
    case 'assistantMessage':
      return [entry.text, ...entry.calls.map(({ argumentsText }) => argumentsText)];
    case 'innerCalls':
      return entry.calls.map(({ argumentsText }) => argumentsText);
    case 'queued':
      return entry.action.type === 'userMessage' ? [entry.action.userMessage.content] : [];
    case 'toolResult':
      return entry.texts;
    case 'toolError':
    case 'notice':
    case 'error':
      return [entry.message];
    default:
      return [];
  }
}

function* inReads(rows: ObjectiveRow[]): Generator<ObjectiveRow[]> {
  let [start, entries] = [0, 0];
  for (const [index, { position }] of rows.entries()) {
    if ((entries += position) < ENTRIES_A_READ && index < rows.length - 1) continue;
    yield rows.slice(start, index + 1);
    [start, entries] = [index + 1, 0];
  }
}

/** Reads the logs of a list in its order, until the page is full or enough was read. The cursor says where that was. */
export async function searchLogs(
  log: ObjectiveLog,
  pageOf: (position: ListQuery) => Promise<Page<ObjectiveRow>>,
  text: string,
  { cursor, limit = DEFAULT_PAGE_SIZE }: ListQuery,
): Promise<Page<ObjectiveRow>> {
  const wanted = text.toLowerCase();
  const items: ObjectiveRow[] = [];
  let [next, read] = [cursor, 0];
  do {
    const page = await pageOf({ cursor: next, limit: ROWS_A_PAGE });
    for (const rows of inReads(page.items)) {
      const logs = await log.skim(rows.map(({ id }) => id));
      for (const row of rows) {
        const texts = [row.id, row.externalId ?? '', ...logs.get(row.id)!.flatMap(textsOf)];
        if (texts.some((one) => one.toLowerCase().includes(wanted))) items.push(row);
        if (items.length === limit || (read += row.position) >= ENTRIES_A_REQUEST)
          return { items, pagination: { nextCursor: row.id } };
      }
    }
    next = page.pagination?.nextCursor;
  } while (next);
  return { items, pagination: { nextCursor: '' } };
}
