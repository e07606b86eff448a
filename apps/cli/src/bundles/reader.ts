import { hash } from 'node:crypto';
import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { BUNDLE_STATES, BundleKind, BundleResource, ToolScript, childKindsOf, parentKindOf } from '@cadenya/contract';
import { listAt, objectAt } from '@cadenya/contract/json';
import { z } from 'zod';
import { parseExactly } from '../cases/read-items';
import { type Fields, readBytes, readFields, readText } from '../input';
import { CliError } from '../terminal';
import { FOLDERS, createBodyOf } from './kinds';
import { parseMarkdown, placeInMarkdown } from './markdown';
import { problemsInScripts, scriptIn } from './scripts';

/** A resource as its file describes it. */
export interface Wanted {
  resource: BundleResource;
  file: string;
  /** The path of the document that it names by digest. */
  document?: string;
}

const fields = z.record(z.string(), z.unknown());
const Envelope = z.strictObject({
  externalId: z.string().optional(),
  metadata: fields.default({}),
  spec: fields.default({}),
  state: z.string().optional(),
  toolEdits: BundleResource.shape.toolEdits,
});

const YAML = /\.ya?ml$/i;
const MARKDOWN = /(?<!^readme)\.md$/i;

export function problemIn(file: string, field: string, message: string): string {
  const place = MARKDOWN.test(file) ? placeInMarkdown(field) : field;
  return `${file}: ${place && `${place}: `}${message}`;
}

export const explain = (file: string, { issues }: z.ZodError) =>
  issues.map(({ path, message }) => problemIn(file, path.join('.'), message));

/** The same text whichever way git has checked it out. */
const readLines = async (path: string) => (await readText(path)).replaceAll(/\r\n?/g, '\n');

const takesMarkdown = (kind?: BundleKind) => kind === 'agents' || kind === 'agents.variations';
const stemOf = (name: string) => name.replace(/\.\w+$/, '');

function entriesOf(folder: string, withMarkdown: boolean) {
  const isFolder = (name: string) => statSync(join(folder, name), { throwIfNoEntry: false })?.isDirectory();
  const names = isFolder('.') ? readdirSync(folder).filter((name) => !name.startsWith('.')) : [];
  const isResource = (name: string) => !isFolder(name) && (YAML.test(name) || (withMarkdown && MARKDOWN.test(name)));
  return { folders: names.filter(isFolder).toSorted(), files: names.filter(isResource).toSorted() };
}

/** The API takes only ids for a pool's members. The server looks their names up, and until then any id will do. */
function withStandInIds(kind: BundleKind, spec: Fields): Fields {
  if (kind !== 'agentPools' || !Array.isArray(spec.assignments)) return spec;
  const standIn = (member: Fields) => ({ ...member, agentId: `agent_${String(member.agentId)}` });
  const members = listAt(spec.assignments).map(objectAt);
  return { ...spec, assignments: members.map((one) => (typeof one.agentId === 'string' ? standIn(one) : one)) };
}

/** Reads every file, so that one run reports every mistake. */
export class Reader {
  readonly wanted: Wanted[] = [];
  readonly problems: string[] = [];
  private readonly scripts: { file: string; script: ToolScript }[] = [];
  private readonly files = new Map<string, string>();

  constructor(private readonly root: string) {}

  async readAll(folder: string): Promise<void> {
    const kinds = BundleKind.options.filter((kind) => !parentKindOf(kind));
    for (const kind of kinds) await this.readKind(kind, join(folder, FOLDERS[kind]), []);
    const expected = kinds.map((kind) => FOLDERS[kind]);
    this.refuseStrays(folder, expected, `is not one of ${expected.join(', ')}`);
    this.problems.push(...(await problemsInScripts(this.scripts)));
  }

  private async readKind(kind: BundleKind, folder: string, above: string[]): Promise<void> {
    const { files } = entriesOf(folder, takesMarkdown(kind));
    const [parent, children] = [parentKindOf(kind), childKindsOf(kind)];
    for (const name of files) {
      const names = await this.readFile(kind, join(folder, name), stemOf(name), above).catch((error: unknown) => {
        if (!(error instanceof CliError)) throw error;
        this.problems.push(error.message);
      });
      for (const child of children)
        await this.readKind(child, join(folder, stemOf(name), FOLDERS[child]), names ?? [stemOf(name)]);
    }
    const expected = parent ? childKindsOf(parent).map((one) => FOLDERS[one]) : files.map(stemOf);
    if (parent || children.length > 0)
      this.refuseStrays(folder, expected, 'is not the folder of a file beside it', kind);
    else this.refuseStrays(folder, [], 'is not read, since these resources have no children');
  }

  /** A resource whose file is overlooked would be deleted. */
  private refuseStrays(folder: string, expected: string[], problem: string, kind?: BundleKind): void {
    for (const name of entriesOf(folder, false).folders.filter((one) => !expected.includes(one))) {
      const withMarkdown = takesMarkdown(kind) || (!kind && /^agent/i.test(name));
      if (entriesOf(join(folder, name), withMarkdown).files.length > 0)
        this.problems.push(`${join(folder, name)}: ${problem}`);
    }
  }

  /** Gives the names of the file's resource. */
  private async readFile(kind: BundleKind, file: string, stem: string, above: string[]) {
    if (YAML.test(file)) {
      // A rounded id in a case would match no call.
      const content = kind === 'suites.cases' ? await parseExactly(await readText(file), file) : await readFields(file);
      return this.add(kind, file, content, [...above, stem]);
    }
    const { own, variation } = await parseMarkdown(await readLines(file), file, kind === 'agents');
    const names = await this.add(kind, file, own, [...above, stem]);
    if (names && variation) await this.add('agents.variations', file, variation, [...names, '']);
    return names;
  }

  private async add(kind: BundleKind, file: string, content: unknown, byPath: string[]): Promise<string[] | undefined> {
    const envelope = Envelope.safeParse(content);
    if (!envelope.success) return void this.problems.push(...explain(file, envelope.error));
    const { spec, state, toolEdits, externalId: outer } = envelope.data;
    const { externalId: inner, ...given } = envelope.data.metadata;
    const externalId = (outer || inner || byPath.at(-1)) as string;
    const [names, metadata] = [[...byPath.slice(0, -1), externalId], { name: externalId, ...given }];
    const refuse = (problem: string) => this.problems.push(`${file}: ${problem}`);

    const [key, states] = [`${kind} ${names.join('/')}`, BUNDLE_STATES[kind]];
    if (this.files.has(key)) refuse(`has the same external id as ${this.files.get(key)}`);
    this.files.set(key, file);
    if (outer && inner && outer !== inner) refuse('externalId and metadata.externalId differ');
    if (state !== undefined && !states?.includes(state))
      refuse(`state: ${states ? `must be one of ${states.join(', ')}` : 'is not a field of this kind'}`);
    const document = await this.readLocalFiles(kind, spec, file);
    const body = { metadata: { ...metadata, externalId }, spec: withStandInIds(kind, spec) };
    const checked = createBodyOf(kind).safeParse(body);
    if (!checked.success) this.problems.push(...explain(file, checked.error));
    this.wanted.push({ resource: { kind, names, metadata, spec, state, toolEdits }, file, document });
    return names;
  }

  /** Replaces each `file:<path>`: with a script's code, an entry's text or a document's digest. Gives that one's path. */
  private async readLocalFiles(kind: BundleKind, spec: Fields, file: string): Promise<string | undefined> {
    const script = scriptIn(spec);
    const code = this.pathIn(script?.code, file);
    if (code) script!.code = await readLines(code);
    const parsed = ToolScript.safeParse(script).data;
    if (parsed) this.scripts.push({ file: code ? relative('.', code) : `${file}: script.code`, script: parsed });

    const text = kind === 'memoryLayers.entries' && this.pathIn(spec.uploadId, file);
    if (text) {
      delete spec.uploadId;
      Object.assign(spec, { type: 'content', content: await readLines(text) });
    }

    const openapi = objectAt(objectAt(spec.adapter).openapi);
    const document = this.pathIn(openapi.uploadId, file);
    if (document) openapi.uploadId = `sha256:${hash('sha256', await readBytes(document))}`;
    return document;
  }

  private pathIn(value: unknown, file: string): string | undefined {
    if (typeof value !== 'string' || !value.startsWith('file:')) return undefined;
    const path = resolve(dirname(file), value.slice('file:'.length));
    if (existsSync(path) && realpathSync(path).startsWith(realpathSync(this.root) + sep) && statSync(path).isFile())
      return path;
    throw new CliError(`${file}: ${path} is not a file inside ${resolve(this.root)}`, 2);
  }
}
