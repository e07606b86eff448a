// The items of files, as the cases that they will be. Pure.
import { createHash } from 'node:crypto';
import { CASE_LIMIT_BYTES, CaseSpec, type MetaInput, NAME_LIMIT, createBody } from '@cadenya/contract';
import {
  type JsonObject,
  getOwn,
  isContainer,
  isObject,
  listAt,
  objectAt,
  stringifyJson,
} from '@cadenya/contract/json';
import { CliError } from '../terminal';
import { shortened } from '../words';
import { ItemError, type Omission, fromChatCompletions } from './chat-completions';
import type { Item } from './read-items';

export interface DraftOptions {
  writeTools?: string[];
  ignoreArgument?: string[];
  messagesField?: string;
  taskField?: string;
  scoreField?: string;
  goalField?: string;
  keepUnanswered?: boolean;
}

export interface Draft {
  metadata: MetaInput & { externalId: string };
  spec: CaseSpec;
  /** It was written as a case, and is no transcript. */
  isWritten: boolean;
}

const USUAL_FIELDS = {
  messagesField: ['messages', 'traj'],
  taskField: ['task_id'],
  scoreField: ['reward', 'score'],
  goalField: [],
};
type Field = keyof typeof USUAL_FIELDS;

const Body = createBody(CaseSpec);

const digestOf = (value: unknown) => createHash('sha256').update(stringifyJson(value)).digest('hex').slice(0, 20);

const valueAt = (item: JsonObject, path: string) =>
  getOwn(item, path) ??
  path
    .split('.')
    .reduce<unknown>((held, key) => (isContainer(held) ? getOwn(held as JsonObject, key) : undefined), item);

const nameFrom = (text: string) =>
  shortened(
    text
      .replaceAll(/[\s\p{Cc}]+/gu, ' ')
      .trim()
      .toWellFormed(),
    NAME_LIMIT - 1,
  ) || 'Case';

/** A case's own messages have `text` where those of Chat Completions have `content`. */
const isWrittenCase = ({ spec, messages }: JsonObject) =>
  isObject(spec) || listAt(messages).some((one) => isObject(one) && 'text' in one && !('content' in one));

function scoreOf(given: unknown): number | undefined {
  if (given === undefined) return undefined;
  const isNumeric = typeof given === 'string' ? given.trim() !== '' : !isContainer(given);
  const score = isNumeric ? Number(given) : Number.NaN;
  if (score >= 0 && score <= 1) return score;
  const shown = shortened(stringifyJson(given), 40);
  throw new ItemError(`its score, ${shown}, is not from 0 to 1. Name another field with --score-field, or '' for none`);
}

export class Drafter {
  readonly omitted = new Map<Omission, number>();
  private readonly found = new Set<Field>();
  private readonly occurrences = new Map<string, number>();

  constructor(private readonly options: DraftOptions) {}

  draft({ place, value }: Item): Draft {
    try {
      const isWritten = isObject(value) && isWrittenCase(value);
      return { ...checked(isWritten ? this.ofCase(value) : this.ofTranscript(value)), isWritten };
    } catch (error) {
      throw error instanceof ItemError ? new CliError(`${place}: ${error.message}.`, 2) : error;
    }
  }

  /** The fields that an option named and no item has. */
  get missing(): Field[] {
    return (Object.keys(USUAL_FIELDS) as Field[]).filter((field) => this.options[field] && !this.found.has(field));
  }

  private read(item: JsonObject, field: Field): unknown {
    const named = this.options[field];
    const paths: string[] = named === undefined ? USUAL_FIELDS[field] : [named].filter(Boolean);
    const value = paths.map((path) => valueAt(item, path) ?? undefined).find((one) => one !== undefined);
    if (value !== undefined) this.found.add(field);
    return value;
  }

  private ofTranscript(value: unknown) {
    const item = objectAt(value);
    const given = Array.isArray(value) ? value : this.read(item, 'messagesField');
    if (!Array.isArray(given))
      throw new ItemError('it has no list of messages. Say where that is with --messages-field');
    const { writeTools = [], ignoreArgument: ignoredArguments, keepUnanswered } = this.options;
    const omit = (what: Omission) => void this.omitted.set(what, (this.omitted.get(what) ?? 0) + 1);
    const messages = fromChatCompletions(given, { writeTools, keepUnanswered, omit });
    const named = this.read(item, 'taskField');
    const task = named === undefined || typeof named === 'string' ? named : stringifyJson(named);
    const [score, userGoal] = [scoreOf(this.read(item, 'scoreField')), this.read(item, 'goalField')];

    // Two trials may have gone the same way, word for word, and both count.
    const digest = digestOf(
      messages.map(({ text, calls }) => [text, calls?.map((call) => [call.tool, call.arguments, call.result])]),
    );
    const occurrence = (this.occurrences.get(digest) ?? 0) + 1;
    this.occurrences.set(digest, occurrence);
    const name = nameFrom(`${task ? `Task ${task}: ` : ''}${messages[0]!.text}`);
    return {
      metadata: { name, externalId: `import-${digest}${occurrence > 1 ? `-${occurrence}` : ''}` },
      spec: { messages, writeTools, ignoredArguments, task, score, userGoal, checks: item.checks, stubs: item.stubs },
    };
  }

  /** `{metadata, spec}` as the API has it, or a spec with a `name`. Its name identifies it if nothing else does. */
  private ofCase(item: JsonObject) {
    const { name: _name, externalId: _id, labels: _labels, ...flat } = item;
    const { name, externalId, labels } = item.spec ? objectAt(item.metadata) : item;
    const spec = item.spec ? objectAt(item.spec) : flat;
    const { writeTools, ignoreArgument: ignoredArguments } = this.options;
    const [first] = listAt(spec.messages);
    // Cases that were listed from a suite may share a name.
    const identity = objectAt(item.metadata).id ?? name ?? spec;
    return {
      metadata: {
        name: name ?? nameFrom(String(objectAt(first).text as string)),
        externalId: externalId || `import-${digestOf(identity)}`,
        labels,
      },
      spec: { writeTools, ignoredArguments, ...spec },
    };
  }
}

function checked(body: unknown): Omit<Draft, 'isWritten'> {
  const { data, error } = Body.safeParse(body);
  if (error) {
    const { path, message } = error.issues[0]!;
    throw new ItemError([path.slice(1).join('.'), message].filter(Boolean).join(': '));
  }
  if (Buffer.byteLength(stringifyJson(data.spec)) > CASE_LIMIT_BYTES)
    throw new ItemError(`it is over the limit of ${CASE_LIMIT_BYTES / 2 ** 20} MB for a case`);
  return data as Omit<Draft, 'isWritten'>;
}
