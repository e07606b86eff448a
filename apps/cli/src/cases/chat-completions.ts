// Messages in OpenAI's Chat Completions form, as the messages of a case. Pure.
import type { TranscriptCall, TranscriptMessage } from '@cadenya/contract';
import { type JsonObject, isObject, objectAt, stringifyJson, tryParseJson } from '@cadenya/contract/json';

/** What is wrong with one item of a file. */
export class ItemError extends Error {}

/** What a case cannot hold, so that the user is told. */
export type Omission = 'system' | 'opening' | 'unanswered' | 'media' | 'orphan';

export interface Conversion {
  writeTools: string[];
  keepUnanswered?: boolean;
  omit(what: Omission): void;
}

const MEDIA = new Set(['image_url', 'input_audio', 'file']);
const THOUGHTS = new Set(['reasoning', 'thinking']);

function textOfPart(part: unknown, conversion: Conversion): string[] {
  if (typeof part === 'string') return [part];
  const { type, text, refusal } = objectAt(part);
  if (THOUGHTS.has(type as string)) return [];
  const words = text ?? refusal;
  if (typeof words === 'string') return [words];
  if (!MEDIA.has(type as string))
    throw new ItemError(`has a part of the type ${stringifyJson(type ?? null)}, which Chat Completions does not have`);
  conversion.omit('media');
  return [`[${type as string} left out]`];
}

function textOf(content: unknown, conversion: Conversion): string {
  if (content === undefined || content === null) return '';
  if (Array.isArray(content)) return content.flatMap((part) => textOfPart(part, conversion)).join('\n');
  if (typeof content !== 'string') throw new ItemError('has content that is neither text nor a list of parts');
  return content;
}

/** Some logs keep a result as the JSON that it was. */
function resultOf(content: unknown, conversion: Conversion): string {
  const isPart = (part: unknown) => objectAt(part).type === 'text' || MEDIA.has(objectAt(part).type as string);
  const isText = Array.isArray(content)
    ? content.length > 0 && content.every(isPart)
    : typeof (content ?? '') === 'string';
  return isText ? textOf(content, conversion) : stringifyJson(content);
}

/** An entry of `tool_calls`, or a `function_call`. Arguments that are no JSON object could not have been sent. */
function callOf(given: JsonObject, { writeTools }: Conversion): TranscriptCall {
  const { name: tool, arguments: written, input } = objectAt(given.function ?? given.custom ?? given);
  if (typeof tool !== 'string' || !tool) throw new ItemError('has a tool call with no name');
  const parsed = typeof written === 'string' ? tryParseJson(written.trim() || '{}') : (written ?? {});
  const values = given.custom ? { input } : parsed;
  const isWrite = writeTools.includes(tool) || undefined;
  return isObject(values) ? { tool, arguments: values, isWrite } : { tool, isWrite, isError: true, notSent: true };
}

interface Open {
  id: unknown;
  call: TranscriptCall;
}

function callsOf(message: JsonObject, conversion: Conversion): Open[] {
  const listed = message.tool_calls ?? (message.function_call ? [message.function_call] : []);
  if (!Array.isArray(listed)) throw new ItemError('has tool_calls that are not a list');
  return listed.map(objectAt).map((given) => ({ id: given.id, call: callOf(given, conversion) }));
}

class Converter {
  readonly messages: TranscriptMessage[] = [];
  /** The calls with no result yet, the latest reply's first, since some servers give many calls one id. */
  private readonly open: Open[] = [];

  constructor(private readonly conversion: Conversion) {}

  add(message: JsonObject): void {
    const { role } = message;
    if (role === 'system' || role === 'developer') this.conversion.omit('system');
    else if (role === 'user') this.addUser(textOf(message.content, this.conversion));
    else if (role === 'assistant') this.addAssistant(message);
    else if (role === 'tool' || role === 'function') this.addResult(message);
    else throw new ItemError(role === undefined ? 'has no role' : `has the unknown role ${stringifyJson(role)}`);
  }

  /** Messages in a row were answered together, so they make one turn. */
  private addUser(text: string): void {
    if (!text.trim()) return;
    const last = this.messages.at(-1);
    if (last?.role === 'user') last.text += `\n\n${text}`;
    else this.messages.push({ role: 'user', text });
  }

  private addAssistant(message: JsonObject): void {
    if (this.messages.length === 0) return this.conversion.omit('opening');
    const made = callsOf(message, this.conversion);
    this.open.unshift(...made);
    this.messages.push({
      role: 'assistant',
      text: textOf(message.content ?? message.refusal, this.conversion) || undefined,
      calls: made.length > 0 ? made.map(({ call }) => call) : undefined,
    });
  }

  private addResult({ tool_call_id: callId, name, content }: JsonObject): void {
    const at = this.open.findIndex(({ id, call }) => (id && callId ? id === callId : !name || call.tool === name));
    if (at < 0) return this.conversion.omit('orphan');
    this.open.splice(at, 1)[0]!.call.result = resultOf(content, this.conversion);
  }
}

export function fromChatCompletions(given: unknown[], conversion: Conversion): TranscriptMessage[] {
  const converter = new Converter(conversion);
  for (const [at, message] of given.entries()) {
    try {
      converter.add(objectAt(message));
    } catch (error) {
      throw error instanceof ItemError ? new ItemError(`message ${at + 1} ${error.message}`) : error;
    }
  }
  const { messages } = converter;
  if (messages.length === 0) throw new ItemError("it has no user's message");
  // The recording does not say what should follow such a message, so a candidate's answer could not be judged by it.
  if (messages.length > 1 && messages.at(-1)!.role === 'user' && !conversion.keepUnanswered) {
    conversion.omit('unanswered');
    messages.pop();
  }
  return messages;
}
