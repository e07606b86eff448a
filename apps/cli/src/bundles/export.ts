import { posix } from 'node:path';
import { type BundleExport, type BundleResource, parentKindOf } from '@cadenya/contract';
import { objectAt, parseJson, stringifyJson } from '@cadenya/contract/json';
import { dump } from 'js-yaml';
import { clientOf, resolveConnection } from '../connection/connect';
import type { ConnectionOptions } from '../connection/options';
import { oneLine, show } from '../display';
import { CliError, print, tell, withProgress } from '../terminal';
import { counted } from '../words';
import { FOLDERS, MANIFEST, RESOURCE_DIR } from './kinds';
import { checkBundleKey } from './load';
import { promptIn } from './markdown';
import { scriptIn } from './scripts';
import { writeNewFiles } from './write-files';

export interface ExportOptions extends ConnectionOptions {
  directory: string;
  bundleKey?: string;
  includeSubjectData?: boolean;
}

const ADOPT = `# The first apply takes over the exported resources. Remove this line after it.\nadopt: true\n`;
/** Windows has no such files, and a README is passed over. */
const RESERVED = /^(con|prn|aux|nul|com\d|lpt\d|readme)$/i;

/** Or JSON, which is YAML too, where only that keeps every digit of a number. */
function yamlOf(data: object): string {
  const json = stringifyJson(data, 2);
  const rounded: unknown = JSON.parse(json);
  return JSON.stringify(rounded, null, 2) === json ? dump(rounded, { lineWidth: -1 }) : `${json}\n`;
}

/** Reading a file changes its line ends, and a prompt's margins. */
const survivesAsFile = (text: unknown): text is string =>
  typeof text === 'string' && text.isWellFormed() && !/^\uFEFF|\r/.test(text);

/** Lays a bundle out as the files that give it back. */
class Layout {
  readonly files = new Map<string, string | Buffer>();
  /** By resource, its path less the extension. */
  private readonly stems = new Map<string, string>();
  private readonly taken = new Set<string>();

  /** A server or a workspace that a flag chose is written down, so that the next command means the same one. */
  constructor(
    private readonly bundle: BundleExport,
    { baseUrl, workspaceId }: ConnectionOptions,
  ) {
    const manifest = yamlOf({ bundleKey: bundle.bundleKey, baseUrl, workspaceId });
    this.files.set(MANIFEST, `${manifest}${bundle.adopt ? ADOPT : ''}`);
    for (const resource of bundle.resources) this.add(resource);
  }

  /** A name that every file system takes, and tells from the others. */
  private stemFor({ kind, names }: BundleResource): string {
    const parent = parentKindOf(kind);
    const folder = posix.join(parent ? this.stems.get(`${parent}/${names[0]}`)! : RESOURCE_DIR, FOLDERS[kind]);
    const safe = names.at(-1)!.replaceAll(/[^\w-]/g, '_');
    let stem = posix.join(folder, RESERVED.test(safe) ? `${safe}_` : safe);
    for (let number = 2; this.taken.has(stem.toLowerCase()); number++) stem = posix.join(folder, `${safe}-${number}`);
    this.taken.add(stem.toLowerCase());
    this.stems.set([kind, ...names].join('/'), stem);
    return stem;
  }

  private add(resource: BundleResource): void {
    const { names, metadata, spec, state, toolEdits } = resource;
    const stem = this.stemFor(resource);
    const externalId = posix.basename(stem) === names.at(-1) ? undefined : names.at(-1);
    const own = { name: metadata.name === names.at(-1) ? undefined : metadata.name, labels: metadata.labels };
    this.splitOff(resource, stem);
    const { systemPromptTemplate: prompt, ...others } = spec;
    if (survivesAsFile(prompt) && prompt && promptIn(prompt) === prompt) {
      this.files.set(`${stem}.md`, `---\n${yamlOf({ externalId, ...own, ...others })}---\n\n${prompt}\n`);
    } else {
      const isPlain = !own.name && !own.labels;
      this.files.set(
        `${stem}.yaml`,
        yamlOf({ externalId, state, metadata: isPlain ? undefined : own, spec, toolEdits }),
      );
    }
  }

  /** Moves a script's code and a set's document to files of their own. */
  private splitOff({ spec }: BundleResource, stem: string): void {
    const script = scriptIn(spec);
    if (script && survivesAsFile(script.code)) {
      this.files.set(`${stem}.ts`, script.code);
      script.code = `file:${posix.basename(stem)}.ts`;
    }
    const openapi = objectAt(objectAt(spec.adapter).openapi);
    const document = this.bundle.documents.find(({ digest }) => digest === openapi.uploadId);
    if (!document) return;
    const content = Buffer.from(document.content, 'base64');
    const extension = /^\s*\{/.test(content.toString('utf8', 0, 100)) ? 'json' : 'yaml';
    const path = `documents/${posix.basename(stem)}.${extension}`;
    this.files.set(path, content);
    openapi.uploadId = `file:../../${path}`;
  }
}

export async function exportBundle(options: ExportOptions): Promise<void> {
  const { directory, includeSubjectData } = options;
  const connection = await resolveConnection(options);
  const asked = { bundleKey: options.bundleKey && checkBundleKey(options.bundleKey), includeSubjectData };
  const bundle = await withProgress('Reading the workspace', clientOf(connection).bundles.export(asked, { parseJson }));
  const { bundleKey, resources, notes, adopt } = bundle;
  for (const note of notes) tell(oneLine(note));
  if (resources.length === 0) throw new CliError(`The workspace at ${connection.baseUrl} has nothing to export.`);
  const { files } = new Layout(bundle, options);
  writeNewFiles(directory, files);
  if (connection.display !== 'table')
    return show({ bundleKey, resources: resources.length, adopt, files: [...files.keys()], notes }, connection.display);
  print(`Wrote the bundle ${bundleKey} to ${directory}: ${counted(resources.length, 'resource')}.`);
  if (adopt) tell('`cadenya config apply` makes the bundle their owner, and changes nothing else.');
}
