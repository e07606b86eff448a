import { hash } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { type StoredFile, describeFile, fileIdsIn } from '@cadenya/contract/files';
import { type CallState, type Fact, failed, fold, isPerceived, succeeded } from '@cadenya/loop';
import { ObjectiveLog, largeResults, untilAvailable } from '@cadenya/store';
import { CallError, type Outcome } from '@cadenya/tools';
import { FILTER_CHARACTERS, FILTER_GUIDE, INLINE_CHARACTERS, filterNameOf, rangeOf } from '@cadenya/tools/results';
import { Injectable } from '@nestjs/common';
import { and, eq } from 'drizzle-orm';
import { Files } from '../../catalog/files/files';
import { Readings } from '../../catalog/files/readings';
import { Database } from '../../platform/database/database';
import { Logger } from '../../platform/logging/logger';
import type { TurnContext } from '../context/turn-context';
import type { BuiltIn, BuiltInSource } from './built-in';
import { repeatable } from './repeatable';
import { Sandboxes, ownerOf } from './sandboxes';

type Bounded = Outcome & { stored?: true };

interface ReadRequest {
  id?: string;
  filter?: string;
  offset?: number;
  length?: number;
}

const READ_RESULT = {
  description: `Reads an earlier result, or a file such as a PDF: whole, through a jq filter, or as a range of its or the filter's characters. ${FILTER_GUIDE} To give the user a file, name its id in your reply.`,
  parameters: {
    type: 'object',
    properties: {
      id: { type: 'string', description: 'The id that came with the preview, or a file_… id.' },
      filter: { type: 'string', maxLength: FILTER_CHARACTERS, description: 'Text that is not JSON is one string.' },
      offset: { type: 'integer', minimum: 0 },
      length: { type: 'integer', minimum: 1, description: `At most ${INLINE_CHARACTERS} are given.` },
    },
    required: ['id'],
  },
};

/** A download of UTF-8 is already stored, as its file. */
function isItsFile({ kind, files: [file] = [] }: Outcome, text: string): boolean {
  return kind === 'result' && file?.size === Buffer.byteLength(text) && file.sha256 === hash('sha256', text);
}

/** Keeps a large result whole, gives the model a preview in its place, and lets the model read on. */
@Injectable()
export class LargeResults implements BuiltInSource {
  readonly tools = [this.readResult()];
  /** Lives as long as a turn's state, so that a script's answers are read once a turn and not at each replay. */
  private readonly texts = new WeakMap<CallState, string>();

  constructor(
    private readonly database: Database,
    private readonly files: Files,
    private readonly readings: Readings,
    private readonly log: ObjectiveLog,
    private readonly logger: Logger,
    private readonly sandbox: Sandboxes,
  ) {}

  /** A small outcome is left as it is, at no cost. A large one is stored before the entry that points to it. */
  async bound(context: TurnContext, call: CallState, outcome: Outcome): Promise<Bounded> {
    const text = outcome.whole ?? outcome.text;
    return text.length > INLINE_CHARACTERS ? this.store(context, call, outcome, text) : outcome;
  }

  /** The whole text of a call's result. */
  async textOf({ objective }: Pick<TurnContext, 'objective'>, call: CallState): Promise<string> {
    if (!call.result?.stored) return call.result?.answer ?? call.result?.text ?? '';
    let text = this.texts.get(call);
    if (text === undefined) {
      const where = and(eq(largeResults.objectiveId, objective.id), eq(largeResults.toolCallId, call.id));
      const [row] = await this.database.db.select().from(largeResults).where(where);
      const [file] = call.result.files ?? [];
      text = row?.text ?? (file ? String(await buffer(this.files.of(objective).read(file))) : call.result.text);
      if (call.parentId) this.texts.set(call, text);
    }
    return text;
  }

  /** What a model is shown in place of a text that it can read under this call's id. */
  async preview(context: TurnContext, call: CallState, text: string): Promise<string> {
    const preview = await this.sandbox.preview(text, { owner: ownerOf(context) });
    const how = `Read them with read_result, id ${call.id}, and a jq filter.`;
    const tool = context.toolbox.byName.get(call.name);
    const tip = tool ? ` Next time, give the filter as ${filterNameOf(tool.definition)}.` : '';
    return `[This is a preview of ${text.length} characters. ${how}${tip}]\n${preview}`;
  }

  private async store(context: TurnContext, call: CallState, outcome: Outcome, text: string): Promise<Bounded> {
    const { objective } = context;
    const save = () =>
      this.database.db
        .insert(largeResults)
        .values({ objectiveId: objective.id, toolCallId: call.id, text })
        .onConflictDoUpdate({ target: [largeResults.objectiveId, largeResults.toolCallId], set: { text } });
    // The whole text is dropped here, or the turn would hold it until its commit.
    const { whole: _, ...rest } = outcome;
    try {
      const [preview] = await Promise.all([
        this.preview(context, call, text),
        isItsFile(outcome, text) || untilAvailable(save),
      ]);
      return { ...rest, text: preview, stored: true };
    } catch (error) {
      // The call has been made, so its outcome must reach the log even if only in part.
      this.logger.warn('A large result could not be stored.', error, { objectiveId: objective.id });
      return { ...rest, text: `${text.slice(0, INLINE_CHARACTERS).toWellFormed()}\n[The rest could not be kept.]` };
    }
  }

  private async findEarlierCall({ objective }: TurnContext, id: string): Promise<CallState | undefined> {
    return fold(await this.log.read(objective.id)).calls.get(id);
  }

  private async readFile(
    context: TurnContext,
    call: CallState,
    file: StoredFile,
    request: ReadRequest,
    signal: AbortSignal,
  ) {
    if (isPerceived(file)) return succeeded(call, describeFile(file), { files: [file] });
    const reader = { store: this.files.of(context.objective), owner: ownerOf(context) };
    const { text, problem } = await this.readings.text(reader, file);
    if (text === undefined) return failed(call, `${describeFile(file)} cannot be read. ${problem}`);
    return this.excerpt(context, call, text, request, signal);
  }

  private async excerpt(
    context: TurnContext,
    call: CallState,
    whole: string,
    { filter, offset, length }: ReadRequest,
    signal: AbortSignal,
  ): Promise<Fact> {
    const { text, isError } = filter
      ? await this.sandbox.filter(whole, filter, { owner: ownerOf(context), signal })
      : { text: whole, isError: false };
    return isError ? failed(call, text) : succeeded(call, rangeOf(text, offset, length));
  }

  private readResult(): BuiltIn {
    return {
      name: 'read_result',
      describe: () => READ_RESULT,
      isCompanion: true,
      run: async (context, state, call, request: ReadRequest) => {
        const { id = '' } = request;
        if (id.startsWith('file_')) {
          const [file] = await this.files.of(context.objective).find(fileIdsIn(id));
          if (!file) throw new CallError('INVALID_ARGUMENTS', 'No file of this conversation has that id.');
          return repeatable(context, call, (signal) => this.readFile(context, call, file, request, signal));
        }
        const source = state.calls.get(id) ?? (state.isPartial ? await this.findEarlierCall(context, id) : undefined);
        if (!source?.result)
          throw new CallError('INVALID_ARGUMENTS', 'No result has that id. Use the id that came with a preview.');
        return repeatable(context, call, async (signal) =>
          this.excerpt(context, call, await this.textOf(context, source), request, signal),
        );
      },
    };
  }
}
