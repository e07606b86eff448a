import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { RESOURCES_A_BUNDLE, bundleKey as BundleKey } from '@cadenya/contract';
import { z } from 'zod';
import { setting } from '../connection/files';
import { readFields } from '../input';
import { CliError } from '../terminal';
import { MANIFEST, RESOURCE_DIR } from './kinds';
import { Reader, type Wanted, explain } from './reader';

const Manifest = z.strictObject({
  bundleKey: z.string().optional(),
  workspaceId: z.string().optional(),
  baseUrl: z.string().optional(),
  resourceDir: z.string().default(RESOURCE_DIR),
  adopt: z.boolean().optional(),
});

export interface LocalBundle extends z.output<typeof Manifest> {
  bundleKey: string;
  wanted: Wanted[];
}

export function checkBundleKey(key: string): string {
  const { error } = BundleKey.safeParse(key);
  if (error) throw new CliError(`The bundle key ${error.issues[0]!.message}.`, 2);
  return key;
}

export async function loadBundle(options: {
  directory: string;
  bundleKey?: string;
  allowEmpty?: boolean;
}): Promise<LocalBundle> {
  const file = join(options.directory, MANIFEST);
  const manifest = Manifest.safeParse(existsSync(file) ? await readFields(file) : {});
  if (!manifest.success) throw new CliError(explain(file, manifest.error).join('\n'), 2);
  const bundleKey = options.bundleKey ?? setting('BUNDLE_KEY') ?? manifest.data.bundleKey;
  if (!bundleKey) {
    const fix = `Put bundleKey in ${file}, give --bundle-key, or start one with \`cadenya init\``;
    throw new CliError(`The bundle has no key. ${fix}.`, 2);
  }
  checkBundleKey(bundleKey);

  const { resourceDir } = manifest.data;
  const folder = isAbsolute(resourceDir) ? resourceDir : join(options.directory, resourceDir);
  const reader = new Reader(options.directory);
  await reader.readAll(folder);
  const { problems, wanted } = reader;
  if (problems.length > 0) throw new CliError(`The bundle is not valid:\n${problems.join('\n')}`, 2);
  if (wanted.length === 0 && !options.allowEmpty)
    throw new CliError(`${folder} has no resource files. To delete all that the bundle owns, add --allow-empty.`, 2);
  if (wanted.length > RESOURCES_A_BUNDLE)
    throw new CliError(`A bundle holds at most ${RESOURCES_A_BUNDLE} resources. Split it into several.`, 2);
  return { ...manifest.data, bundleKey, wanted };
}
