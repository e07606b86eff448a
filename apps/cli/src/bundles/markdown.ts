// An agent or a variation as Markdown: its fields in front matter, and then its system prompt.
import { z } from 'zod';
import { type Fields, parseData } from '../input';
import { CliError } from '../terminal';
import { specFieldsOf } from './kinds';

const FRONT_MATTER = /^---[ \t]*\n((?:[^\n]*\n)*?)---[ \t]*(?:\n|$)/;
const PROMPT = 'systemPromptTemplate';

const names = z.array(z.string().min(1)).default([]);
const fields = z.record(z.string(), z.unknown()).default({});

/** Any other key is a field of the spec. */
const FrontMatter = z.looseObject({
  externalId: z.unknown().optional(),
  name: z.unknown().optional(),
  labels: z.unknown().optional(),
  state: z.unknown().optional(),
  metadata: fields,
  spec: fields,
  variation: z.string().optional(),
  model: z.string().optional(),
  toolSets: names,
  tools: names,
  subAgents: names,
  memoryLayers: names,
});

const defined = (all: Fields) => Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));

/** The prompt that a file's body gives. */
export const promptIn = (body: string) => body.replace(/^\s*\n/, '').trimEnd();

/** What a YAML file would say of the variation and, with `isAgent`, of its agent. `text` has plain line ends. */
export async function parseMarkdown(text: string, file: string, isAgent: boolean) {
  const [head, yaml] = FRONT_MATTER.exec(text) ?? [];
  const refuse = (problem: string) => new CliError(`${file}: ${problem}`, 2);
  if (!head) throw refuse('must start with front matter between two lines of ---. Only a README.md is passed over');
  // The opening line stays, so that an error's line is the file's.
  const parsed = FrontMatter.safeParse((await parseData(`---\n${yaml}`, file)) ?? {});
  if (!parsed.success)
    throw refuse(parsed.error.issues.map(({ path, message }) => [...path, message].join(': ')).join('; '));
  const { externalId, name, labels, state, metadata, spec: nested, variation, ...rest } = parsed.data;
  const { model, toolSets, tools, subAgents, memoryLayers, ...flat } = rest;
  const spec: Fields = { ...nested, ...flat };
  const twice = Object.keys(flat).find((key) => key in nested);
  if (twice) throw refuse(`${twice}: is also given under spec`);
  if (PROMPT in spec) throw refuse(`${PROMPT}: is the text below the front matter`);
  if (variation && !isAgent) throw refuse("variation: is for an agent's file");
  if (model && (spec.modelConfig as Fields | undefined)?.modelId)
    throw refuse('model: is also given as modelConfig.modelId');

  const append = (field: string, items: Fields[]) => {
    if (items.length > 0) spec[field] = [spec[field] ?? [], items].flat();
  };
  for (const [type, list] of Object.entries({ toolSetId: toolSets, toolId: tools, subAgentId: subAgents })) {
    const assignments = list.map((one) => ({ type, [type]: `external_id:${one}` }));
    append('assignments', assignments);
  }
  const layers = memoryLayers.map((one) => ({ memoryLayerId: `external_id:${one}` }));
  append('memoryLayerAssignments', layers);
  if (model) spec.modelConfig = { ...(spec.modelConfig as Fields), modelId: model };
  spec[PROMPT] = promptIn(text.slice(head.length)) || undefined;

  const own = defined({ externalId, state, metadata: { ...metadata, ...defined({ name, labels }) } });
  if (!isAgent) return { own: { ...own, spec: defined(spec) } };
  const part = (ofAgent: boolean) =>
    Object.fromEntries(
      Object.entries(defined(spec)).filter(([key]) => specFieldsOf('agents').includes(key) === ofAgent),
    );
  return { own: { ...own, spec: part(true) }, variation: { externalId: variation ?? 'main', spec: part(false) } };
}

/** A field of a spec, as a Markdown file has it. */
export const placeInMarkdown = (field: string) =>
  field
    .replace(/^spec(\.|$)/, '')
    .replace(PROMPT, 'the prompt')
    .replace('modelConfig.modelId', 'model');
