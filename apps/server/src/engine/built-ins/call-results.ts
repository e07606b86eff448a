import type { ResultSource } from '@cadenya/contract';
import { type StoredFile, describeFile } from '@cadenya/contract/files';
import type { CallState, Fact, SuccessDetails } from '@cadenya/loop';
import { type Outcome, type Owner, filesAsData } from '@cadenya/tools';
import {
  type Filtered,
  INLINE_CHARACTERS,
  filterNotes,
  filterProblem,
  filterStopped,
  filterTakenFrom,
  ignoredFilter,
  isLongList,
  rangeOf,
} from '@cadenya/tools/results';
import { Injectable } from '@nestjs/common';
import { factOf } from '../context/outcome-fact';
import type { TurnContext } from '../context/turn-context';
import { LargeResults } from './large-results';
import { Sandboxes, ownerOf } from './sandboxes';

interface Sent {
  /** Of a call that was sent, which a saved script is not. */
  toolSetId?: string;
  filter?: string;
  isWrite: boolean;
  /** What the model should know of the call, beside its outcome. */
  caveats: string[];
  startedAt: number;
  source?: ResultSource;
}

type Answered = { texts: string[] } & SuccessDetails;

/** A failure records none: a script may swallow it, and its warning with it. */
const sessionOf = ({ kind, session: id }: Outcome, { toolSetId }: Sent) =>
  kind === 'result' && toolSetId && id !== undefined ? { toolSetId, id } : undefined;

/** What a model reads of a filtered answer. `unfiltered` is what it would have read with no filter. */
function filteredText(call: CallState, filtered: Filtered, isWrite: boolean, unfiltered: string): string {
  const problem = filterProblem(filtered);
  if (problem) return `${problem}\n${unfiltered}`;
  const where = `read_result, id ${call.id}`;
  return [
    rangeOf(filtered.text),
    ...(filtered.text.length > INLINE_CHARACTERS ? [`[Use ${where}, and the same filter.]`] : []),
    // Whatever a filter leaves out, it must give no reason to make a change again.
    ...(isWrite ? [`[Succeeded. Unfiltered: ${where}.]`] : []),
    ...filterNotes(filtered),
  ].join('\n');
}

/** Turns the outcome of an assigned tool's call into its result in the log. */
@Injectable()
export class CallResults {
  constructor(
    private readonly large: LargeResults,
    private readonly sandbox: Sandboxes,
  ) {}

  /** Clients see the API's answer whatever the model's filter, and only the model a shorter view of it. */
  async resultOf(context: TurnContext, call: CallState, outcome: Outcome, sent: Sent): Promise<Fact> {
    const { filter, caveats, startedAt, source } = sent;
    const { kind, text: cut, whole = cut } = outcome;
    const filtered =
      filter && kind === 'result' && !outcome.hasNoText
        ? await this.sandbox.filter(whole, filter, { owner: ownerOf(context) }).catch(filterStopped)
        : undefined;
    if (call.parentId) return this.forScript(context, call, outcome, sent, filtered);

    const bounded = await this.large.bound(context, call, outcome);
    const { text, stored } = bounded;
    const footnote = [outcome.footnote ?? [], caveats].flat().join('\n') || undefined;
    if (kind !== 'result')
      return factOf(call, { ...bounded, text: footnote ? `${text}\n${footnote}` : text }, startedAt, {
        stored,
        source,
      });

    const isPreviewed = text === whole && (!filtered || filterProblem(filtered)) && isLongList(text);
    const unfiltered = isPreviewed ? await this.large.preview(context, call, text).catch(() => text) : text;
    const shown = filtered ? filteredText(call, filtered, sent.isWrite, unfiltered) : unfiltered;
    const session = sessionOf(outcome, sent);
    return factOf(call, bounded, startedAt, {
      stored,
      shown: shown === text ? undefined : shown,
      hasNoText: outcome.hasNoText,
      footnote,
      session,
      source,
    });
  }

  /** The result of a call that the application has answered with texts and files. */
  async answered(owner: Owner, call: CallState, texts: string[], files: StoredFile[]): Promise<Answered> {
    if (files.length === 0) return this.filtered(owner, call, texts);
    const described = files.map(describeFile).join('\n');
    if (texts.length > 0) return { ...(await this.filtered(owner, call, texts)), files, footnote: described };
    return call.parentId ? { texts: [filesAsData(files)], files } : { texts, files, shown: described };
  }

  private async filtered(owner: Owner, call: CallState, texts: string[]): Promise<Answered> {
    const [filter, text] = [filterTakenFrom(call.argumentsText, call.arguments), texts.join('\n')];
    if (!filter || !text) return { texts };
    const filtered = await this.sandbox.filter(text, filter, { owner }).catch(filterStopped);
    if (!call.parentId) return { texts, shown: filteredText(call, filtered, true, text) };
    return filtered.isError ? { texts, caveats: [ignoredFilter(filtered)] } : { texts: [filtered.text] };
  }

  /** A script reads its results as data, so all that is said of them is kept apart. */
  private async forScript(context: TurnContext, call: CallState, outcome: Outcome, sent: Sent, filtered?: Filtered) {
    const isSilent = outcome.kind === 'result' && outcome.hasNoText;
    const data = isSilent ? filesAsData(outcome.files) : filtered?.isError === false ? filtered.text : undefined;
    const given = data === undefined ? outcome : { ...outcome, text: data, whole: undefined };
    const bounded = await this.large.bound(context, call, given);
    const caveats = [
      ...sent.caveats,
      ...(outcome.warnings ?? []),
      ...(filtered?.isError ? [ignoredFilter(filtered)] : []),
    ];
    const details = { stored: bounded.stored, http: outcome.http, caveats: caveats.length > 0 ? caveats : undefined };
    return factOf(call, bounded, sent.startedAt, {
      ...details,
      source: sent.source,
      session: sessionOf(outcome, sent),
    });
  }
}
