// What the tests of bad input send.

/** Repeated digits do not compress, as one letter would, so they overflow an index. */
const long = (length) => Array.from({ length }, (_, at) => (Math.imul(at, at + 7919) >>> 3) % 10).join('');
const nested = (depth) => (depth ? { a: nested(depth - 1) } : {});

export const TEXTS = [
  '',
  ' ',
  'a\0b',
  'a\uD800',
  'a\r\nb: c',
  'é😀\u202E',
  '__proto__',
  'constructor',
  `%'"\\`,
  '(*[',
  '{{ a',
  '{% a %}',
  '<< secrets.',
  'external_id:',
  '-1',
  '999999999999999',
  '999999999s',
  '0000-01-01T00:00:00Z',
  '9999-12-31T23:59:59-23:59',
  long(60),
  long(20_000),
];
export const NUMBERS = [-1, 0, 0.5, 2 ** 31 - 1, 2 ** 31, Number.MAX_SAFE_INTEGER, 1e308];
export const SHAPES = [
  null,
  true,
  [],
  [null],
  [[]],
  {},
  { 'a\0': '\uD800' },
  { toString: 1 },
  { type: 1, $ref: '#' },
  JSON.parse('{"__proto__": {"a": 1}}'),
  nested(50),
];
export const ENCODINGS = [
  '%00',
  '%',
  '%zz',
  '%FF',
  '%ED%A0%80',
  '%2F..%2F',
  '%0D%0A',
  '%F0%9F%98%80',
  ':',
  'external_id%3A',
  'external_id:%00',
  '__proto__',
  'a'.repeat(1000),
  'a'.repeat(5000),
];
export const BODIES = {
  empty: '',
  null: 'null',
  'a list': '[{}]',
  'a number': '1e999',
  'cut short': '{"metadata": {"name": "a',
  'a form': 'a=1&b=2',
  'with a byte order mark': '\uFEFF{}',
  'UTF-16': Buffer.from('\uFEFF{}', 'utf16le'),
  'Latin-1': Buffer.from('{"é": 1}', 'latin1'),
  'a prototype': '{"__proto__": {"a": 1}, "constructor": {"prototype": 1}}',
  'very deep': '['.repeat(20_000) + ']'.repeat(20_000),
};
export const HEADERS = [
  { 'content-length': String(2 ** 30) },
  { 'content-type': ';;/' },
  { 'content-type': 'multipart/form-data' },
  { 'content-encoding': 'gzip' },
  { authorization: 'Bearer \xFF' },
  { 'cadenya-account': '\xFF' },
  { cookie: 'cadenya.session_token=%; =\xFF' },
  { 'last-event-id': 'objevt_\xFF' },
  { origin: 'null' },
];
