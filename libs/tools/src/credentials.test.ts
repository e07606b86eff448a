import { redact } from '@cadenya/egress';
import { describe, expect, it } from 'vitest';
import { addCredentials } from './index';

const KEY = 'made_up_key_ABCDEF123456';
const SECRET = { secret: 'S' };

function echoed(text, request, secret) {
  const target = { declaredOrigin: '', origin: [], basePath: [], headers: {}, ...request };
  return redact(text, addCredentials(target, { find: () => secret }).hidden);
}

describe.each([
  ['a security scheme', (value) => [{ basic: [SECRET] }, { value }]],
  ['a template', (pair) => [{ headers: { authorization: ['Basic ', SECRET] } }, { value: btoa(pair) }]],
  [
    'a literal',
    (pair) => [{ headers: { authorization: [SECRET] } }, { value: `Basic ${btoa(pair)}`, isLiteral: true }],
  ],
])('Basic credentials from %s', (_, given) => {
  it.each([
    [`${KEY}:`, `Bad ${KEY}`, 'Bad [redacted]'],
    [`${KEY}:X`, `X: ${KEY}`, 'X: [redacted]'],
    [`${KEY}:x-oauth-basic`, `Bad ${KEY}`, 'Bad [redacted]'],
    [`${KEY}:api_token`, `Bad api_token ${KEY}`, 'Bad api_token [redacted]'],
    [`${KEY}:whatever`, `Bad ${KEY}`, 'Bad [redacted]'],
    [KEY, `Bad ${KEY}`, 'Bad [redacted]'],
    ['k3y9:X', 'Bad k3y9', 'Bad [redacted]'],
    ['admin:longpassword', 'admin has longpassword', 'admin has [redacted]'],
    ['margaret:abc', 'margaret', 'margaret'],
    ['margaret:pass:word', 'margaret has pass:word', 'margaret has [redacted]'],
    [`AC0123456789abcdef:${KEY}`, `/AC0123456789abcdef/calls ${KEY}`, '/AC0123456789abcdef/calls [redacted]'],
  ])('hide what is secret in %s', (pair, text, expected) => {
    expect(echoed(text, ...given(pair))).toBe(expected);
    expect(echoed(btoa(pair), ...given(pair))).toContain('[redacted]');
  });
});

it.each([
  ['x-auth-user', 'admin', true, 'admin', 'admin'],
  ['x-session-keep', 'true', true, 'true', 'true'],
  ['x-use-token', 'false', true, 'false', 'false'],
  ['cookie', 'language=en; sid=0a1b2c3d4e', true, 'language 0a1b2c3d4e', 'language [redacted]'],
  ['x-auth-user', KEY, true, KEY, '[redacted]'],
  ['x-secret-client', 's3cr3t-value', true, 's3cr3t-value', '[redacted]'],
  ['x-secret-client', 'hunter', true, 'hunter', '[redacted]'],
  ['x-auth-login', 'bob@corp.com:hunter2pass', true, 'bob@corp.com:hunter2pass', '[redacted]'],
  ['x-api-key-app', 'kqzvmwpxrtbnhdfg', true, 'kqzvmwpxrtbnhdfg', '[redacted]'],
  ['x-auth-token-user', '9f8e7d6c5b4a', true, '9f8e7d6c5b4a', '[redacted]'],
  ['x-auth-password', 'admin', true, 'admin', '[redacted]'],
  ['x-api-key', 'abcd', true, 'abcd', '[redacted]'],
  ['authorization', 'Bearer abc123', true, 'abc123', '[redacted]'],
  ['x-auth-user', 'admin', false, 'admin', '[redacted]'],
])('hides of the header %s: %s (literal: %s) only what is secret', (name, value, isLiteral, text, expected) => {
  expect(echoed(text, { headers: { [name]: [SECRET] } }, { value, isLiteral })).toBe(expected);
});

it('reads a cookie with a long gap quickly', () => {
  const started = performance.now();
  const value = `a=b;${' '.repeat(100_000)}sid=0a1b2c3d4e`;
  const target = { declaredOrigin: '', origin: [], basePath: [], headers: { cookie: [SECRET] } };
  expect(addCredentials(target, { find: () => ({ value }) }).hidden).toContain('0a1b2c3d4e');
  expect(performance.now() - started).toBeLessThan(1000);
});
