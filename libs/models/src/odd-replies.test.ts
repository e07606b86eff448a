import { Usage } from '@cadenya/contract';
import { sseFrame } from '@cadenya/testing';
import { expect, it } from 'vitest';
import { HELLO, chat, claude, gemini, responses, serving } from '../../testing/src/provider-stand-in';
import { ProviderError } from './index';

const chatEnding = (...choices) => [
  ...chat({ content: 'Th' }).slice(0, -1),
  ...choices.map((one) => ({ choices: [one] })),
];
const claudeEnding = (stop_reason) => claude().with(-1, { type: 'message_delta', delta: { stop_reason } });
const geminiEnding = (...reasons) => reasons.map((finishReason) => ({ candidates: [{ finishReason }] }));
const incomplete = (reason) => [{ type: 'response.incomplete', response: { incomplete_details: { reason } } }];

it.each([
  ['openaiCompatible', chatEnding({ finish_reason: 'length' }), true],
  ['openaiCompatible', chatEnding({ finish_reason: 'null' }, { finish_reason: 'MAX_TOKENS' }), true],
  ['openaiCompatible', chatEnding({ finish_reason: 'length' }, { finish_reason: 'stop' }), true],
  ['openaiCompatible', chatEnding({ finish_reason: 'content_filter' }), false],
  ['openaiCompatible', chat({ refusal: 'No.' }), false],
  ['openrouter', chatEnding({ finish_reason: 'stop', native_finish_reason: 'max_output_tokens' }), true],
  ['anthropic', claudeEnding('max_tokens'), true],
  ['anthropic', claudeEnding('model_context_window_exceeded'), true],
  ['anthropic', claudeEnding('refusal'), false],
  ['anthropic', claudeEnding('pause_turn'), false],
  ['gemini', geminiEnding('MAX_TOKENS', 'STOP'), true],
  ['gemini', geminiEnding('RECITATION'), false],
  ['openai', incomplete('max_output_tokens'), true],
  ['openai', incomplete(undefined), false],
  ['openai', responses({ type: 'message', content: [{ type: 'refusal', refusal: 'No.' }] }), false],
])('sees that a reply of %s is incomplete: %j', async (kind, frames, truncated) => {
  const { ask } = await serving(kind, [frames]);
  expect(await ask()).toMatchObject({ incomplete: true, truncated });
});

const WHOLE = {
  openaiCompatible: [
    ...chat({ reasoning: 'Hm', content: 'Hi', tool_calls: [{ index: 0, function: { name: 'f', arguments: '{}' } }] }),
    { usage: { prompt_tokens: 9, completion_tokens: 2, prompt_tokens_details: { cached_tokens: 1 } } },
  ],
  anthropic: claude(
    [
      { type: 'text', text: '' },
      { type: 'text_delta', text: 'Hi' },
    ],
    [
      { type: 'tool_use', name: 'f', input: {} },
      { type: 'input_json_delta', partial_json: '{}' },
    ],
  ),
  gemini: [
    ...gemini({ text: 'Hi' }, { functionCall: { name: 'f', args: {} } }),
    { usageMetadata: { promptTokenCount: 9, candidatesTokenCount: 2, thoughtsTokenCount: 1 } },
  ],
  openai: [
    { type: 'response.output_text.delta', delta: 'Hi' },
    {
      type: 'response.completed',
      response: {
        output: [
          { type: 'message', content: [{ text: 'Hi' }] },
          { type: 'function_call', name: 'f', arguments: '{}' },
        ],
        usage: { input_tokens: 9, output_tokens: 2, input_tokens_details: { cached_tokens: 1 } },
      },
    },
  ],
};

/** Each copy of a value in which one scalar is replaced. */
const withOneReplaced = (value, odd) =>
  typeof value === 'object'
    ? Object.entries(value).flatMap(([key, member]) =>
        withOneReplaced(member, odd).map((changed) => Object.assign(structuredClone(value), { [key]: changed })),
      )
    : [odd];

it.each(Object.keys(WHOLE))('gives a well-typed reply whatever %s puts in a field', async (kind) => {
  const answers = [WHOLE[kind]];
  const { ask } = await serving(kind, answers);
  expect(await ask()).toMatchObject({ text: 'Hi', incomplete: false });
  for (const odd of [10.5, -3, 4e9, 1e300, '7', null, { a: 1 }]) {
    for (answers[0] of withOneReplaced(WHOLE[kind], odd)) {
      const deltas = [];
      const reply = await ask([HELLO], { onDelta: (_, text) => deltas.push(text) }).catch((error) => error);
      if (reply instanceof ProviderError) continue;
      const texts = [reply.text, reply.reasoning, ...deltas, ...reply.toolCalls.flatMap(Object.values)];
      expect(texts.filter((text) => typeof text !== 'string' || text.includes('[object'))).toEqual([]);
      Usage.parse(reply.usage);
    }
  }
});

it('rounds usage up, reads it from text, and estimates what is no count', async () => {
  const using = (prompt_tokens, completion_tokens) => [
    ...chat({ content: 'Twelve bytes' }),
    { usage: { prompt_tokens, completion_tokens } },
  ];
  const { ask } = await serving('openaiCompatible', [using(10.5, '2'), using(20, -1)]);
  expect((await ask()).usage).toMatchObject({ inputTokens: 11, outputTokens: 2 });
  expect((await ask()).usage).toMatchObject({ inputTokens: 20, outputTokens: 4 });
});

it.each([
  ['gemini', gemini({ functionCall: { name: 'f', args: 'ARGUMENTS' } })],
  ['openaiCompatible', chat({ tool_calls: [{ function: { name: 'f', arguments: 'ARGUMENTS' } }] })],
  ['anthropic', claude([{ type: 'tool_use', name: 'f', input: 'ARGUMENTS' }])],
  ['openai', responses({ type: 'function_call', name: 'f', arguments: 'ARGUMENTS' })],
])('keeps the digits of arguments that %s streams as a value', async (kind, frames) => {
  const text = '{"id":9007199254740993,"sum":0.10000000000000000001}';
  const stream = frames.map(sseFrame).join('').replace('"ARGUMENTS"', text);
  const { ask } = await serving(kind, [(response) => response.end(stream)]);
  expect((await ask()).toolCalls).toEqual([{ name: 'f', arguments: text }]);
});
