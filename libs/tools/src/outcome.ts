import type { ResolvedSecret } from '@cadenya/contract';
import { unknownText } from '@cadenya/contract/attempt';
import { type StoredFile, referenceTo } from '@cadenya/contract/files';
import type { HttpFacts } from '@cadenya/contract/http-facts';
import type { Bytes } from '@cadenya/egress';

/** A file as an API gave it, before it is searched for secrets and stored. */
export interface AnswerFile extends Bytes, Pick<StoredFile, 'name' | 'mimeType'> {
  /** It came as text. If the answer has a text, that is this file, decoded. */
  isText?: true;
}

/** A file that is handed over whole, where nothing stores it. */
export interface InlineFile extends Pick<AnswerFile, 'name' | 'mimeType'> {
  bytes: Buffer;
  /** The outcome's text is this file, decoded. */
  isCopy?: boolean;
}

export interface Outcome {
  /** `unknown` is a write that may or may not have happened. */
  kind: 'result' | 'error' | 'unknown';
  /** Redacted and bounded. */
  text: string;
  /** The uncut text, when `text` had to be cut. */
  whole?: string;
  /** In place of `files`, outside an objective. */
  inlineFiles?: InlineFile[];
  /** The files that `text` or `footnote` names. */
  files?: StoredFile[];
  secrets?: ResolvedSecret[];
  /** Present if an HTTP request was answered. */
  http?: HttpFacts;
  /** What a model is told of headers, files and warnings. It is kept apart, so that `text` stays the API's JSON. */
  footnote?: string;
  /** What is missing from the answer. The text or the footnote says so too, but a script reads neither. */
  warnings?: string[];
  /** The API said nothing, so `text` is our own words. */
  hasNoText?: true;
  /** For an error: the API carried out the call, and what failed came after. */
  wasMade?: true;
  /** For an error: nothing was sent, since a secret is not set. */
  lacksSecret?: true;
  /** A saved script has made only some of its writes, so a repeat asks even if it returned a result. */
  isHalfDone?: true;
  /** Names the MCP session that answered, if that is not the caller's `lastSession`. */
  session?: string;
}

/** What an API said, before redaction. */
export interface Answer extends Pick<Outcome, 'kind' | 'text' | 'http' | 'footnote' | 'warnings' | 'session'> {
  /** Our own words, when nothing was said or for why an outcome is unknown. No transform sees them. */
  note?: string;
  /** `send` stores and describes them. */
  files?: AnswerFile[];
  /** Lets go of the files' bytes. */
  close?: () => void;
}

/** `said` is what the API answered, if it did. */
export const outcomeUnknown = (cause: string, said = ''): Answer => ({ kind: 'unknown', note: cause, text: said });

/** The outcome of a write that repeats one of unknown outcome. That this attempt failed says nothing of the first. */
export function amidDoubt(outcome: Outcome, repeatable: boolean): Outcome {
  if (outcome.kind !== 'error') return outcome;
  const told = (said: string) =>
    unknownText('This attempt failed, but an earlier one had no clear answer.', said, repeatable);
  return { ...outcome, kind: 'unknown', text: told(outcome.text), whole: outcome.whole && told(outcome.whole) };
}

/** What a script reads of a result with no text: its file, a list of its files, or nothing. */
export function filesAsData(files: StoredFile[] = []): string {
  const references = files.map(referenceTo);
  return references.length > 0 ? JSON.stringify(references.length > 1 ? references : references[0]) : '';
}

/** After these a server may have acted, and failed only to say so. */
export const leavesDoubt = (status: number) => status >= 500 || status === 408;
