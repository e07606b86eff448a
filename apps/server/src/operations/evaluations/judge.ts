import type { CheckResult, Transcript } from '@cadenya/contract';
import { cleanText } from '@cadenya/contract/json';
import { clip } from '@cadenya/loop';
import { type Completion, ProviderError, userMessage } from '@cadenya/models';
import { costOf } from '../../catalog/models/cost';
import type { ReadyModel } from '../../catalog/models/providers';
import { windowOf } from '../../catalog/models/window';
import { retryCompletion } from '../../engine/context/retry-completion';
import { REMINDER, instructionsFor, linesOf, readRuling } from './judge-prompt';

/** Bounds what a ruling can cost, and leaves room to think. */
const MOST_OUTPUT_TOKENS = 4096;

/** Some servers cut a prompt that is too long without a word, so its size is estimated first, on the safe side. */
const BYTES_PER_TOKEN = 3;

/** Only the results of tools give way to a small window. What was said and what was called is never cut. */
const RESULT_LENGTHS = [Number.POSITIVE_INFINITY, 16_000, 4000, 1000, 250];

const LONGEST_QUOTE = 2000;

/** The judge gave no verdict. */
export class NotJudged extends Error {}

const quoted = (text: string) => cleanText(clip(text.trim(), LONGEST_QUOTE));

/** Judges one trial's rubrics, and keeps count of what that costs. */
export class Judge {
  costCents = 0;
  costUnknown = false;
  private readonly maxOutputTokens: number;

  constructor(
    private readonly model: ReadyModel,
    private readonly signal: AbortSignal,
  ) {
    const most = Math.min(MOST_OUTPUT_TOKENS, Math.ceil(windowOf(model.row) / 4));
    this.maxOutputTokens = Math.min(model.row.spec.maxOutputTokens || most, most);
  }

  /** Throws `NotJudged` unless the model gives a verdict. */
  async check(rubric: string, run: Transcript): Promise<CheckResult> {
    const system = instructionsFor(rubric);
    const room = (windowOf(this.model.row) - this.maxOutputTokens) * BYTES_PER_TOKEN;
    let [tried, isWhole] = ['', true];
    for (const length of RESULT_LENGTHS) {
      const lines = linesOf(run, length);
      if (lines === tried) continue;
      const ruling = Buffer.byteLength(system + lines) <= room ? await this.rule(system, lines) : undefined;
      if (ruling) {
        const note = isWhole ? '' : ` (To fit the judge's window, results were cut to ${length} characters.)`;
        const message = quoted(ruling.reason) + note;
        if (ruling.verdict === 'unknown') throw new NotJudged(`The judge could not tell. ${message}`);
        return { check: 'rubric', passed: ruling.verdict === 'pass', message };
      }
      [tried, isWhole] = [lines, false];
    }
    throw new NotJudged(
      `The transcript does not fit the window of ${this.model.row.name}, even with its results cut. Name a judge with a larger one.`,
    );
  }

  /** Undefined if the provider says that it is too long. An answer that cannot be read is asked for once more. */
  private async rule(system: string, lines: string) {
    let answer = '';
    for (const instructions of [system, system + REMINDER]) {
      const reply = await this.ask(instructions, lines);
      if (reply instanceof ProviderError) {
        if (reply.failure === 'context_too_long') return undefined;
        throw new NotJudged(`The call of the judge failed. ${quoted(reply.message)}`);
      }
      const ruling = reply.incomplete ? undefined : readRuling(reply.text);
      if (ruling) return ruling;
      answer = reply.text;
    }
    throw new NotJudged(`The judge's answer could not be read: ${JSON.stringify(quoted(answer))}`);
  }

  private async ask(system: string, lines: string): Promise<Completion | ProviderError> {
    const { model, signal, maxOutputTokens } = this;
    const settings = { maxOutputTokens, cachingEnabled: false };
    const request = { model: model.row.spec, settings, system, messages: [userMessage(lines)], tools: [], signal };
    const reply = await retryCompletion(() => model.provider.complete(request), signal);
    if (reply instanceof ProviderError) return reply;
    const costCents = costOf(model.row, reply.usage);
    this.costCents += costCents ?? 0;
    this.costUnknown ||= costCents === undefined;
    return reply;
  }
}
