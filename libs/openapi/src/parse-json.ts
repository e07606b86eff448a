import { isAscii } from 'node:buffer';

const BLOCK_BYTES = 1024;
const BACKSLASH = 0x5c;

const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/**
 * JSON in UTF-8 as text that means the same, with all but ASCII escaped. One curly quote would otherwise double the
 * size of the whole text, which then takes several times as long to decode. Undefined where there is much to escape.
 */
function asAscii(bytes: Buffer): string | undefined {
  if (isAscii(bytes)) return bytes.toString('latin1');
  const parts: Buffer[] = [];
  let [taken, allowance] = [0, bytes.length / 8 + BLOCK_BYTES];
  for (let start = 0, end = 0; start < bytes.length; start = end) {
    // A block ends within no character, and parts no backslash from what it escapes.
    for (end = start + BLOCK_BYTES; bytes[end - 1]! > 0x7f || bytes[end - 1] === BACKSLASH;) end++;
    const block = bytes.subarray(start, end);
    if (isAscii(block)) continue;
    if ((allowance -= block.length) < 0) return undefined;
    const text = block.toString();
    // An escape after a backslash would make JSON of what was not.
    if (/\\[^\0-\x7f]/.test(text)) return undefined;
    parts.push(bytes.subarray(taken, start), Buffer.from(text.replaceAll(/[^\0-\x7f]/g, escaped), 'latin1'));
    taken = end;
  }
  return Buffer.concat([...parts, bytes.subarray(taken)]).toString('latin1');
}

/** The quick way to read the usual document, an object in JSON and UTF-8. Undefined for any other. */
export function parseUsualJson(bytes: Uint8Array): unknown {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const text = /^\s*\{/.test(buffer.toString('latin1', 0, 64)) ? asAscii(buffer) : undefined;
  try {
    return text && JSON.parse(text);
  } catch {
    return undefined;
  }
}
