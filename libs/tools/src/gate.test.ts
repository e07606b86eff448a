import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { KEY_LIFETIME_MS, defineTool, fingerprintOf, judge, prepare, requestHashOf, resemble } from './index';

const callOf = (method, idempotencyHeader, path = '/things') => {
  const operation = { method, path, serverUrl: 'http://api.test', parameters: [], idempotencyHeader };
  return prepare(defineTool('', { name: 'act' }, { type: 'openapi', operation }), { headers: {} }, '{}');
};
const CALLS = { read: callOf('GET'), write: callOf('POST'), keyed: callOf('POST', 'idempotency-key') };
const [hash, keyedHash] = [CALLS.write, CALLS.keyed].map(requestHashOf);
const other = requestHashOf(callOf('POST', undefined, '/others'));

const NOW = 2 * KEY_LIFETIME_MS;
const doubt = { callId: 'first', since: NOW - 5 };
const keyed = { ...doubt, key: 'first' };
const [stated, byDefault] = [{ approval: 'stated' }, { approval: 'default' }];
const grantable = { ...stated, toolVersion: 'v1' };
const grants = [{ callId: 'granting', toolVersion: 'v1' }];

const verdictOf = (kind, policy, history) =>
  judge(
    CALLS[kind],
    { offered: true, approval: 'none', channel: 'objective', ...policy },
    { callId: 'this', now: NOW, ...history },
  );

describe('the gate', () => {
  it.each([
    ['read', {}, {}, 'send allowed'],
    ['write', {}, {}, 'send allowed'],
    ['read', { offered: false }, {}, 'refuse withdrawn'],
    ['write', { ...stated, offered: false }, { approved: hash }, 'refuse withdrawn'],

    ['read', stated, {}, 'ask POLICY'],
    ['write', { ...stated, channel: 'client' }, {}, 'ask POLICY'],
    ['write', byDefault, {}, 'ask WRITE'],
    ['write', { ...byDefault, channel: 'client' }, {}, 'send allowed'],
    ['write', { channel: 'trial' }, {}, 'ask WRITE'],
    ['read', { channel: 'trial' }, {}, 'send allowed'],
    ['write', { ...stated, cannotAsk: 'nobody is there' }, {}, 'refuse cannot_ask'],
    ['write', { cannotAsk: 'nobody is there' }, {}, 'send allowed'],

    ['write', stated, { approved: hash }, 'send approved'],
    ['write', stated, { approved: other }, 'ask REQUEST_CHANGED'],
    ['write', {}, { approved: other }, 'ask REQUEST_CHANGED'],
    ['write', stated, { denials: 1 }, 'ask POLICY'],
    ['write', stated, { denials: 2 }, 'refuse denied'],
    ['write', {}, { isTwin: true }, 'refuse twin'],
    ['keyed', {}, { isTwin: true }, 'refuse twin'],
    ['write', stated, { isTwin: true }, 'ask POLICY'],

    ['write', {}, { doubt }, 'ask OUTCOME_UNKNOWN'],
    ['write', { channel: 'client', cannotAsk: 'nobody is there' }, { doubt }, 'refuse cannot_ask'],
    ['write', stated, { doubt, approved: hash }, 'ask OUTCOME_UNKNOWN'],
    ['write', {}, { doubt, approved: `${hash} first` }, 'send approved'],
    ['write', {}, { doubt, approved: `${hash} earlier` }, 'ask OUTCOME_UNKNOWN'],
    ['write', stated, { approved: `${hash} dismissed` }, 'send approved'],
    ['write', {}, { doubt: keyed }, 'ask OUTCOME_UNKNOWN'],

    ['keyed', {}, { doubt: keyed }, 'send same_key'],
    ['keyed', {}, { doubt }, 'ask OUTCOME_UNKNOWN'],
    ['keyed', {}, { doubt: { ...keyed, since: NOW - KEY_LIFETIME_MS } }, 'ask OUTCOME_UNKNOWN'],
    ['keyed', stated, { doubt: { ...keyed, approved: keyedHash } }, 'send same_key'],
    ['keyed', stated, { doubt: { ...keyed, approved: other } }, 'ask POLICY'],
    ['keyed', stated, { doubt: keyed }, 'ask POLICY'],
    ['keyed', { channel: 'trial' }, { doubt: { ...keyed, approved: keyedHash } }, 'ask WRITE'],

    ['read', {}, { wasRestored: true }, 'send allowed'],
    ['write', {}, { wasRestored: true }, 'ask RESTORED'],
    ['keyed', {}, { wasRestored: true, doubt: { ...keyed, approved: keyedHash } }, 'ask RESTORED'],
    ['write', {}, { wasRestored: true, approved: hash }, 'send approved'],

    ['read', {}, { original: 'theirs' }, 'send allowed'],
    ['write', {}, { original: 'theirs' }, 'ask MADE_BY_ORIGINAL'],
    ['write', stated, { original: 'theirs', approved: hash }, 'ask MADE_BY_ORIGINAL'],
    ['write', {}, { original: 'theirs', approved: `${hash} theirs` }, 'send approved'],
    ['keyed', {}, { original: 'theirs', doubt: { ...keyed, approved: keyedHash } }, 'ask OUTCOME_UNKNOWN'],
    ['write', grantable, { original: 'theirs', grants }, 'ask MADE_BY_ORIGINAL'],

    ['write', grantable, { grants }, 'send granted'],
    ['read', grantable, { grants }, 'send granted'],
    ['write', { ...grantable, ...byDefault }, { grants }, 'send granted'],
    ['write', stated, { grants }, 'ask POLICY'],
    ['write', { ...grantable, toolVersion: 'v2' }, { grants }, 'ask POLICY'],
    ['write', { ...grantable, offered: false }, { grants }, 'refuse withdrawn'],
    ['write', grantable, { grants, doubt }, 'ask OUTCOME_UNKNOWN'],
    ['keyed', grantable, { grants, doubt: keyed }, 'ask POLICY'],
    ['write', grantable, { grants, wasRestored: true }, 'ask RESTORED'],
    ['write', grantable, { grants, denials: 1 }, 'ask POLICY'],
    ['write', grantable, { grants, isTwin: true }, 'refuse twin'],
    ['write', grantable, { grants, approved: other }, 'ask REQUEST_CHANGED'],
  ])('given a %s under %j after %j, says %s', (kind, policy, history, expected) => {
    const { action, reason } = verdictOf(kind, policy, history);
    expect(`${action} ${reason.replace('APPROVAL_REASON_', '')}`).toBe(expected);
  });

  it('offers a grant only with a request that cannot have taken effect', () => {
    const offered = [{}, { doubt }, { wasRestored: true }].map((history) => verdictOf('write', grantable, history));
    expect(offered.map(({ toolVersion }) => toolVersion)).toEqual(['v1', undefined, undefined]);
  });

  it("sends a write of a fork's original only once that very repeat is approved, whatever else holds", () => {
    const sometimes = (...values) => fc.constantFrom(undefined, ...values);
    const histories = fc.record({
      original: fc.constant('theirs'),
      approved: sometimes(hash, keyedHash, `${hash} first`, `${keyedHash} another`),
      doubt: sometimes(doubt, keyed, { ...keyed, approved: keyedHash }, { ...keyed, approved: `${keyedHash} theirs` }),
      grants: sometimes(grants),
      isTwin: sometimes(true),
      wasRestored: sometimes(true),
      denials: sometimes(1),
    });
    const property = fc.property(
      fc.constantFrom('write', 'keyed'),
      sometimes(byDefault, grantable),
      histories,
      (kind, policy, history) => {
        const { action, topic, toolVersion } = verdictOf(kind, policy, history);
        expect([action, toolVersion]).toEqual(['ask', undefined]);
        expect(verdictOf(kind, policy, { ...history, approved: topic }).action).toBe('send');
      },
    );
    fc.assert(property, { numRuns: 500, seed: 1 });
  });

  it('gives a write one key until its outcome is known, and hands its approval on', () => {
    expect(verdictOf('read').attempt).toBeUndefined();
    expect(verdictOf('write').attempt).toEqual({ callId: 'this', since: NOW });
    expect(verdictOf('keyed').attempt).toEqual({ callId: 'this', key: 'this', since: NOW });
    const approved = { ...keyed, approved: keyedHash };
    expect(verdictOf('keyed', stated, { doubt: approved }).attempt).toEqual({ ...approved, callId: 'this' });
  });
});

it('tells apart the operations of one path', () => {
  const calls = ['/vm', '/vm?action=charge', '/vm?action=notify', '/vm#notify'].map((path) =>
    callOf('POST', undefined, path),
  );
  expect(new Set(calls.map(fingerprintOf)).size).toBe(4);
});

it.each([
  ['{"a": 1}', '{"b": [], "a": 1}', true],
  ['{"a": {"x": 1, "y": ""}, "b": null}', '{"a": {"x": 1}}', true],
  ['{"a": 1}', '{"a": 2}', false],
  ['{"a": 1, "b": 1}', '{"a": 1, "c": 1}', false],
])('takes %s for a retry of %s: %s', (a, b, expected) => {
  expect([resemble(a, b), resemble(b, a)]).toEqual([expected, expected]);
});
