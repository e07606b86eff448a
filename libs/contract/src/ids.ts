import { randomFillSync } from 'node:crypto';

export type IdPrefix =
  | 'account'
  | 'profile'
  | 'workspace'
  | 'apikey'
  | 'te'
  | 'toolset'
  | 'toolsetver'
  | 'tool'
  | 'toolsecret'
  | 'wsecret'
  | 'upload'
  | 'file'
  | 'aipk'
  | 'model'
  | 'agent'
  | 'agentvar'
  | 'obj'
  | 'objwin'
  | 'toolcall'
  | 'toolsetevt'
  | 'objqa'
  | 'objfb'
  | 'whkdlv'
  | 'wh'
  | 'apool'
  | 'as'
  | 'memlyr'
  | 'mementry'
  | 'tenant'
  | 'subj'
  | 'wgt'
  | 'wsess'
  | 'toolauth'
  | 'conn'
  | 'connlink'
  | 'suite'
  | 'case'
  | 'eval'
  | 'trial'
  | 'audit'
  | 'req'
  | 'cmpl'
  | 'dlt'
  | 'hb';

const ALPHABET = '0123456789ABCDEFGHJKMNPQRSTVWXYZ';
const entropy = new Uint8Array(4096);
let entropyUsed = entropy.length;

function encode(value: number, length: number): string {
  let text = '';
  for (let rest = value; text.length < length; rest = Math.floor(rest / 32)) {
    text = ALPHABET.charAt(rest % 32) + text;
  }
  return text;
}

function random(length: number): string {
  if (entropyUsed + length > entropy.length) {
    randomFillSync(entropy);
    entropyUsed = 0;
  }
  let text = '';
  while (text.length < length) text += ALPHABET.charAt(entropy[entropyUsed++]! % 32);
  return text;
}

/** The start of the ULID of any id that is made at this time. */
export const ulidTimeOf = (time: number) => encode(time, 10);

const NONCE_LENGTH = 11;

/** The random end of an id. */
export const newNonce = () => random(NONCE_LENGTH);

/** A ULID whose random part opens with a counter, so that ids of one millisecond keep their order. */
const orderedUlid = (time: number, counter: number, nonce = newNonce()) =>
  ulidTimeOf(time) + encode(counter, 5) + nonce;

let lastTime = 0;
let madeAtLastTime = 0;

/** Ids made by one process sort in the order they were made. */
export function newId(prefix: IdPrefix): string {
  const now = Date.now();
  if (now > lastTime) [lastTime, madeAtLastTime] = [now, 0];
  return `${prefix}_${orderedUlid(lastTime, madeAtLastTime++)}`;
}

/** An event's id carries its log position, so resuming a stream needs no index on ids. */
export const eventIdOf = (time: number, position: number, nonce: string) =>
  `objevt_${orderedUlid(time, position, nonce)}`;

export const nonceOfEventId = (id: string) => id.slice(-NONCE_LENGTH);

export function positionOfEventId(id: string): number | undefined {
  const counter = /^objevt_[0-9A-HJKMNP-TV-Z]{10}([0-9A-HJKMNP-TV-Z]{5})[0-9A-HJKMNP-TV-Z]{11}$/.exec(id)?.[1];
  return counter?.split('').reduce((value, digit) => value * 32 + ALPHABET.indexOf(digit), 0);
}
