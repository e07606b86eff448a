import { sseFrame } from '@cadenya/testing';
import { describe, expect, it } from 'vitest';
import { EMPTY, chat, refusal, serving } from '../../testing/src/provider-stand-in';

describe('failures', () => {
  const inStream = (error) => [{ type: 'error', error }];
  const ended = (finish_reason) => ({ choices: [{ finish_reason }] });
  const busy = (headers) => ({ ...refusal('Slow down', 429), headers });

  it.each([
    ['anthropic', refusal('prompt is too long: 210000 tokens > 200000 maximum'), { failure: 'context_too_long' }],
    ['openai', inStream({ code: 'context_length_exceeded', message: 'Too much' }), { failure: 'context_too_long' }],
    ['gemini', refusal('The input token count (9) exceeds the maximum'), { failure: 'context_too_long' }],
    [
      'openaiCompatible',
      refusal("This model's maximum context length is 8192 tokens"),
      { failure: 'context_too_long' },
    ],
    [
      'openaiCompatible',
      { status: 400, body: { object: 'error', message: 'Over the maximum context length' } },
      { failure: 'context_too_long' },
    ],
    [
      'openaiCompatible',
      { status: 400, body: [refusal('The input token count (9) is too high').body] },
      { failure: 'context_too_long' },
    ],
    ['openai', inStream({ type: 'invalid_request_error', code: 'rate_limit_exceeded' }), { retryable: true }],
    ['gemini', refusal('Not valid', 400, { details: [{ reason: 'API_KEY_INVALID' }] }), { failure: 'credentials' }],
    ['openai', refusal('No money', 429, { code: 'insufficient_quota' }), { retryable: false }],
    ['anthropic', inStream({ type: 'overloaded_error', message: 'Overloaded' }), { retryable: true }],
    ['anthropic', inStream({ type: 'billing_error', message: 'No credit' }), { retryable: false }],
    ['openrouter', [{ error: { code: 502, message: 'Gone' } }], { retryable: true }],
    ['anthropic', busy({ 'retry-after': '7' }), { retryable: true, retryAfterMs: 7000 }],
    ['openai', busy({ 'retry-after-ms': '250' }), { retryAfterMs: 250 }],
    ['openrouter', busy({ 'retry-after': 'Fri, 01 Jan 2100 00:00:00 GMT' }), { retryAfterMs: expect.any(Number) }],
    ['gemini', refusal('Quota', 429, { details: [{ retryDelay: '1.5s' }] }), { retryAfterMs: 1500 }],
    ['gemini', refusal('Bad key secret-key', 403), { failure: 'credentials' }],
    ['openai', refusal('Spent', 429, { code: 'project_spend_limit_exceeded' }), { failure: 'credentials' }],
    [
      'anthropic',
      refusal('Spent', 429, { details: { error_code: 'enforced_spend_limit_reached' } }),
      { failure: 'credentials' },
    ],
    ['anthropic', refusal('Too fast', 429, { details: { error_code: 'ramp_limit_exceeded' } }), { retryable: true }],
    ['openai', refusal('Request too large for gpt-4.1 on tokens per min', 429), { failure: 'context_too_long' }],
    ['openai', inStream({ code: 'rate_limit_exceeded', message: 'Please try again in 8.5s.' }), { retryAfterMs: 8500 }],
    ['openai', inStream({ code: 'data_residency_mismatch' }), { retryable: false }],
    ['openai', [{ error: { code: 'invalid_prompt', message: 'No' } }], { message: 'The model failed: No' }],
    ['openrouter', refusal('No credits', 402), { failure: 'credentials' }],
    ['openrouter', { ...busy({ 'retry-after': '2' }), status: 402 }, { retryable: true, retryAfterMs: 2000 }],
    ['openrouter', refusal('Flagged', 403, { metadata: { flagged_input: 'x' } }), { failure: 'refused' }],
    ['anthropic', busy({ 'x-should-retry': 'false' }), { retryable: false }],
    ['openai', { ...busy({ 'x-should-retry': 'true' }), status: 400 }, { retryable: true }],
    ['openaiCompatible', chat({ content: 'Ha' }).with(-1, ended('abort')), { retryable: true }],
    ['openaiCompatible', chat({ content: 'Ha' }).with(-1, ended('insufficient_system_resource')), { retryable: true }],
  ])('reads %s: %j', async (kind, answer, expected) => {
    const { ask } = await serving(kind, [answer]);
    await expect(ask()).rejects.toMatchObject(expected);
  });

  it.each(Object.keys(EMPTY))('takes a stream of %s that ends inside an event for a passing failure', async (kind) => {
    const { ask } = await serving(kind, [(response) => response.end('data: {"type":"resp')]);
    await expect(ask()).rejects.toMatchObject({ retryable: true });
  });

  function keepAlive(response) {
    const timer = setInterval(() => response.write(': still here\n\n'), 20);
    response.on('close', () => clearInterval(timer));
  }

  it.each([
    ['goes silent', (response) => response.write(sseFrame(chat({ content: 'Hel' })[0]))],
    ['sends only keep-alives', keepAlive],
  ])('gives up on a stream that %s', async (_, answer) => {
    const { ask } = await serving('openrouter', [answer], { stallTimeoutMs: 100 });
    await expect(ask()).rejects.toMatchObject({ retryable: true });
  });
});
