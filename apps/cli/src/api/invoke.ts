import { type Cadenya, type Pages, endpoints } from '@cadenya/sdk';
import { checkId, clientAt, clientOf, resolveConnection } from '../connection/connect';
import type { ConnectionOptions } from '../connection/options';
import { show } from '../display';
import { type Fields, isFields, readBytes, readFields } from '../input';
import { CliError, print, withProgress } from '../terminal';
import type { ApiCommand, Flag } from './command';
import { bodyOf, checkRequired, maskOf, queryOf } from './request';
import { uploadFile } from './upload';
import { valueOf } from './values';
import { VIEWS } from './views';

/** The text of each flag, each time that it was given. */
export type Given = Map<Flag, string[]>;

interface Options extends ConnectionOptions {
  file?: string;
  output?: string;
  all?: boolean;
  lastEventId?: string;
  idempotencyKey?: string;
  dryRun?: boolean;
}

/** Runs the command of a route. */
export async function invoke(api: ApiCommand, ids: string[], given: Given, options: Options): Promise<void> {
  const { method, path, takes, gives } = endpoints[api.id]!;
  const file = options.file && takes !== 'bytes' ? await readFields(options.file) : {};
  const values = new Map<Flag, unknown>();
  for (const [flag, texts] of given)
    values.set(flag, flag.kind !== 'upload' ? await valueOf(flag, texts) : flag.list ? texts : texts.at(-1));

  const flags = api.flags();
  const isMasked = method === 'PATCH' && flags.some((flag) => flag.path[0] === 'updateMask');
  const compose = (): Fields => {
    const fields = bodyOf(file, values);
    if (isMasked) return { updateMask: maskOf(file, [...values.keys()]) || undefined, ...fields };
    // A create needs a `spec`, even one with nothing in it.
    return flags.some((flag) => flag.path[0] === 'spec') ? { spec: {}, ...fields } : fields;
  };
  const query = queryOf(values);
  checkRequired(flags, compose(), query);
  if (isMasked && values.size === 0 && !options.file) throw new CliError('Nothing to update. Give an option or -f.', 2);
  if (takes === 'bytes' && !options.file) throw new CliError('Missing --file.', 2);
  if (options.dryRun) return show(takes === 'query' ? query : compose(), options.display === 'yaml' ? 'yaml' : 'json');

  const connection = await resolveConnection(options);
  const client = api.isPublic
    ? clientAt(connection.baseUrl)
    : clientOf(connection, { inWorkspace: path.startsWith('/v1/workspaces/') });
  for (const id of ids) checkId(id);
  if (gives === 'bytes') return (await import('./files')).download(client, api.id, ids, query, options.output);
  for (const [flag, value] of values) if (flag.kind === 'upload') values.set(flag, await upload(client, flag, value));

  const body = compose();
  if (isMasked && isFields(body.metadata) && body.metadata.name === undefined) {
    // The API wants a name in any `metadata`, even one that the mask leaves alone.
    const current = (await client.call(api.id.replace(/\w+$/, 'retrieve'), ids)) as { metadata: Fields };
    body.metadata.name = current.metadata.name;
  }
  if (options.all && flags.some((flag) => flag.name === 'limit')) query.limit ??= 100;
  const params = takes === 'bytes' ? await readBytes(options.file!) : takes === 'query' ? {} : body;
  const { lastEventId, idempotencyKey } = options;
  const result = client.call(api.id, ids, params, { query, lastEventId, idempotencyKey });

  if (gives === 'stream') {
    for await (const frame of result as AsyncIterable<unknown>) print(JSON.stringify(frame));
    return;
  }
  const answer = gives === 'page' ? pageOf(result as Pages<unknown>, options.all) : (result as Promise<unknown>);
  const [shown, view] = [await withProgress(api.summary, answer), VIEWS[api.id]];
  if (view && connection.display === 'table') print(view(shown as never));
  else await show(shown, connection.display);
}

async function upload(client: Cadenya, { list, path }: Flag, given: unknown) {
  if (list) return (await import('./files')).attachFiles(client, given as string[]);
  return uploadFile(client, given as string, { isOpenApi: path.includes('openapi') });
}

async function pageOf(pages: Pages<unknown>, all = false) {
  if (all) return { items: await pages.all(), nextCursor: '' };
  const { items, pagination } = await pages;
  return { items, nextCursor: pagination?.nextCursor ?? '' };
}
