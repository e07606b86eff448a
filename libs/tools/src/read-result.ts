import { isUtf8 } from 'node:buffer';
import { MIMEType } from 'node:util';
import { type OutboundResponse, headerOf, readBody } from '@cadenya/egress';
import { legacyHookDecode, normalizeEncoding } from '@exodus/bytes/encoding.js';
import { type Answer, binaryContent } from './outcome';

export const RESPONSE_LIMIT_BYTES = 25 * 2 ** 20;
const RESULT_LIMIT_CHARACTERS = 100_000;

const TEXTUAL = /^text\/|json|xml|yaml|csv|javascript|urlencoded/i;

function charsetOf(contentType: string): string {
  if (!/^[\w.+-]+\/[\w.+-]+\s*;.*charset/i.test(contentType)) return 'utf-8';
  const encoding = normalizeEncoding(new MIMEType(contentType).params.get('charset') ?? '');
  return encoding && encoding !== 'replacement' ? encoding : 'utf-8';
}

/** An answer's body as text. Binary content is described, never decoded. */
export async function readContent(response: OutboundResponse): Promise<Omit<Answer, 'kind'>> {
  const bytes = await readBody(response, RESPONSE_LIMIT_BYTES);
  const type = headerOf(response, 'content-type');
  const unlabelled = !type || type.startsWith('application/octet-stream');
  if (bytes.length === 0 || TEXTUAL.test(type) || (unlabelled && isUtf8(bytes) && !bytes.includes(0))) {
    return { text: legacyHookDecode(bytes, charsetOf(type)) };
  }
  return { text: '', ...binaryContent(bytes, type) };
}

export function bounded(text: string): string {
  if (text.length <= RESULT_LIMIT_CHARACTERS) return text;
  const kept = text.slice(0, RESULT_LIMIT_CHARACTERS).replace(/[\uD800-\uDBFF]$/, '');
  return (
    `${kept}\n[Cut: this is the first ${kept.length} of ${text.length} characters. ` +
    'To see the rest, ask for a smaller page or fewer fields.]'
  );
}
