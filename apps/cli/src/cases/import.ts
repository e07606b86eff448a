import { CASES_A_SUITE } from '@cadenya/contract';
import { clientOf, resolveConnection } from '../connection/connect';
import { oneLine, show } from '../display';
import { CliError, print, tell, withProgress } from '../terminal';
import { counted, kebabCase, passRatesOf, someOf } from '../words';
import type { Omission } from './chat-completions';
import { type Draft, type DraftOptions, Drafter } from './drafts';
import { type Item, readItems } from './read-items';
import { type SuiteOptions, sizeOf, targetSuite } from './target-suite';
import { type Totals, upload } from './upload';
import { checkWriteTools, toolsCalledIn } from './write-tools';

export interface ImportOptions extends SuiteOptions, DraftOptions {
  readOnly?: boolean;
}

const OMISSIONS: Record<Omission, (count: number) => string> = {
  system: (count) => `${counted(count, 'system message')}: a replay has the prompt of its variation`,
  opening: (count) => `${counted(count, 'message')} of the assistant before the user's first`,
  unanswered: (count) =>
    `${counted(count, 'last message')} of the user with no reply, unless you give --keep-unanswered`,
  media: (count) => `${counted(count, 'part')} that held an image, a sound or a file`,
  orphan: (count) => `${counted(count, 'tool result')} that answered no call`,
};

/** Reads and checks everything before anything is sent. */
async function readDrafts(paths: string[], options: ImportOptions) {
  let items: Item[] = [];
  for (const path of paths) items = items.concat(await readItems(path));
  if (items.length > CASES_A_SUITE)
    throw new CliError(`That is ${items.length} cases, and a suite holds at most ${CASES_A_SUITE}. Split them.`, 2);

  const drafter = new Drafter(options);
  const places = new Map<string, string>();
  const drafts = items.map((item): Draft => {
    const draft = drafter.draft(item);
    const twin = places.get(draft.metadata.externalId);
    if (twin) throw new CliError(`${item.place} has the name or the external id of ${twin}. Give each its own.`, 2);
    places.set(draft.metadata.externalId, item.place);
    return draft;
  });
  const [field] = drafter.missing;
  if (field) throw new CliError(`No transcript has the field "${options[field]}" that --${kebabCase(field)} names.`, 2);
  return { drafts, leftOut: [...drafter.omitted].map(([what, count]) => OMISSIONS[what](count)) };
}

const toolList = (names: string[]) => oneLine(someOf(names)) || 'none';

export async function importCases(paths: string[], options: ImportOptions): Promise<void> {
  const writeTools = options.readOnly ? [] : options.writeTools && [...new Set(options.writeTools)].toSorted();
  const { drafts, leftOut } = await readDrafts(paths, { ...options, writeTools });
  const called = toolsCalledIn(drafts);
  if (!writeTools && drafts.some(({ isWritten }) => !isWritten)) {
    throw new CliError(
      `A transcript does not say which tools write. Name them with --write-tools, or give --read-only. The tools called are: ${toolList(called)}.`,
      2,
    );
  }

  const reads = called.filter((name) => !writeTools?.includes(name));
  for (const { spec, isWritten } of drafts) if (!isWritten) spec.readTools = reads;

  const connection = await resolveConnection(options);
  const client = clientOf(connection);
  const target = await targetSuite(client, options);
  await checkWriteTools(client, target.agentId, writeTools ?? [], called);
  const suiteId = await target.open();
  const totals: Totals = { added: 0, changed: 0, unchanged: 0 };
  const progress = () => `${totals.added + totals.changed + totals.unchanged} of ${counted(drafts.length, 'case')}`;
  await withProgress(progress, upload(client, suiteId, drafts, totals));

  const suite = await client.suites.retrieve(suiteId);
  const { recordedPassK } = suite.info;
  if (connection.display !== 'table') return show({ suiteId, ...totals, recordedPassK, leftOut }, connection.display);
  for (const omission of leftOut) tell(`Left out ${omission}.`);
  if (writeTools && reads.length > 0) tell(`Taken to change nothing: ${toolList(reads)}.`);
  print(`${totals.added} added, ${totals.changed} changed, ${totals.unchanged} unchanged. ${sizeOf(suite)}`);
  if (recordedPassK) print(`Recorded scores: ${passRatesOf(recordedPassK)}`);
}
