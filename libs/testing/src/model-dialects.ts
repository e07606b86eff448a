// How each provider's API spells a conversation and a streamed reply of `{chunks, calls}`.

const textOf = (content) => (typeof content === 'string' ? content : content.map((block) => block.text ?? '').join(''));

const chatCompletions = {
  firstMessage: (body) => textOf(body.messages.find(({ role }) => role === 'user').content),
  replies: (body) => body.messages.filter(({ role }) => role === 'assistant').length,
  *frames({ chunks, calls, finish = calls.length > 0 ? 'tool_calls' : 'stop' }) {
    const frame = (delta, finish_reason = null) => ({
      id: 'c',
      object: 'chat.completion.chunk',
      choices: [{ index: 0, delta, finish_reason }],
    });
    yield frame({ role: 'assistant', content: '' });
    for (const content of chunks) yield frame({ content });
    for (const [index, { id, name, text }] of calls.entries()) {
      yield frame({ tool_calls: [{ index, id, type: 'function', function: { name, arguments: text.slice(0, 3) } }] });
      yield frame({ tool_calls: [{ index, function: { arguments: text.slice(3) } }] });
    }
    yield frame({}, finish);
    yield { id: 'c', choices: [], usage: { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 } };
    yield '[DONE]';
  },
};

const fromModel = (item) => item?.role === 'assistant' || ['function_call', 'reasoning'].includes(item?.type);

const responses = {
  firstMessage: (body) => textOf(body.input.find(({ role }) => role === 'user').content),
  replies: ({ input }) => input.filter((item, index) => fromModel(item) && !fromModel(input[index - 1])).length,
  *frames({ chunks, calls }) {
    for (const delta of chunks) yield { type: 'response.output_text.delta', delta };
    const message = { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: chunks.join('') }] };
    const output = calls.map(({ id, name, text }) => ({ type: 'function_call', call_id: id, name, arguments: text }));
    const usage = { input_tokens: 10, output_tokens: 5 };
    yield {
      type: 'response.completed',
      response: { status: 'completed', output: chunks.length > 0 ? [message, ...output] : output, usage },
    };
  },
};

const anthropic = {
  ...chatCompletions,
  // User messages that follow each other arrive as blocks of one.
  firstMessage: ({ messages: [{ content }] }) => (typeof content === 'string' ? content : content[0].text),
  *frames({ chunks, calls }) {
    yield {
      type: 'message_start',
      message: { role: 'assistant', content: [], usage: { input_tokens: 10, output_tokens: 0 } },
    };
    const blocks = calls.map(({ id, name, text }) => [
      { type: 'tool_use', id, name, input: {} },
      [{ type: 'input_json_delta', partial_json: text }],
    ]);
    if (chunks.length > 0)
      blocks.unshift([{ type: 'text', text: '' }, chunks.map((text) => ({ type: 'text_delta', text }))]);
    for (const [index, [content_block, deltas]] of blocks.entries()) {
      yield { type: 'content_block_start', index, content_block };
      for (const delta of deltas) yield { type: 'content_block_delta', index, delta };
      yield { type: 'content_block_stop', index };
    }
    yield {
      type: 'message_delta',
      delta: { stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn' },
      usage: { output_tokens: 5 },
    };
    yield { type: 'message_stop' };
  },
};

const gemini = {
  firstMessage: ({ contents }) => contents[0].parts[0].text,
  replies: ({ contents }) => contents.filter(({ role }) => role === 'model').length,
  *frames({ chunks, calls }) {
    const frame = (parts, finishReason) => ({ candidates: [{ content: { role: 'model', parts }, finishReason }] });
    for (const text of chunks) yield frame([{ text }]);
    // Of parallel calls, only the first is signed.
    const parts = calls.map(({ name, text }, index) => ({
      functionCall: { name, args: JSON.parse(text) },
      thoughtSignature: index === 0 ? 'c2lnbmVk' : undefined,
    }));
    yield { ...frame(parts, 'STOP'), usageMetadata: { promptTokenCount: 10, candidatesTokenCount: 5 } };
  },
};

export const GEMINI_MODEL = 'gemini-3-flash';

export const DIALECTS = {
  [`/v1beta/models/${GEMINI_MODEL}:streamGenerateContent`]: gemini,
  '/v1/chat/completions': chatCompletions,
  '/v1/responses': responses,
  '/v1/messages': anthropic,
};

export const sseFrame = (frame) =>
  `${frame.type ? `event: ${frame.type}\n` : ''}data: ${typeof frame === 'string' ? frame : JSON.stringify(frame)}\n\n`;
