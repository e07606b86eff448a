import { describe, expect, it } from 'vitest';
import { userMessage } from '../message';
import { demo } from './demo';

const offer = (name, harmless = false, required = []) => ({
  name,
  description: '',
  harmless,
  parameters: { required },
});

/** Plays a turn in which each call gets the next of these results. Gives the calls and the last reply. */
async function play(tools, results = []) {
  const [messages, calls] = [[userMessage('Cancel my order')], []];
  for (;;) {
    const { text, toolCalls } = await demo.complete({ messages, tools });
    if (toolCalls.length === 0) return { calls, text };
    const [{ name, arguments: values }] = toolCalls;
    const { said = 'Nothing', brings } = results[calls.length] ?? {};
    calls.push(`${name} ${values}`);
    messages.push({ role: 'tool', name, isError: false, parts: [{ type: 'text', text: said }], tools: brings });
  }
}

it('loads the other matches when the best is a write, and calls the read that needs least', async () => {
  const { calls, text } = await play(
    [offer('tool_search')],
    [
      { said: 'Loaded: cancelOrder\n- getOrder: One\n- listOrders: All', brings: [offer('cancelOrder')] },
      { brings: [offer('getOrder', true, ['id']), offer('listOrders', true)] },
      { said: '[]' },
    ],
  );
  expect(calls).toEqual([
    'tool_search {"query":"Cancel my order"}',
    'tool_search {"names":["getOrder","listOrders"]}',
    'listOrders {}',
  ]);
  expect(text).toContain('I found no orders.');
});

it('gives up when no search finds a read', async () => {
  const { calls, text } = await play([offer('tool_search')]);
  expect([calls.length, text]).toEqual([4, expect.stringContaining('no read-only tool')]);
});

it.each(['search_memory', 'search_api'])('tries %s when it has no other read', async (name) => {
  expect((await play([offer('run_script'), offer(name)])).calls).toEqual([`${name} {"query":"Cancel my order"}`]);
});

describe('in a shop', () => {
  const [string, integer] = [{ type: 'string' }, { type: 'integer' }];
  const tool = (name, description, properties = {}, required = Object.keys(properties)) => ({
    name,
    description,
    harmless: /^(list|get)/.test(name),
    parameters: { properties, required },
  });
  const TOOLS = [
    tool('listProducts', 'List the products on sale'),
    tool('listOrders', 'List orders', { status: { enum: ['placed', 'shipped'] } }, []),
    tool('getOrder', 'Get one order', { orderId: string }),
    tool('placeOrder', '[Needs approval] Place an order', { product: string, quantity: integer }),
    tool('refundOrder', '[Needs approval] Refund', { orderId: string, amountCents: integer }),
    tool('createTicket', '[Needs approval] Ask staff', {
      title: string,
      urgency: { ...string, enum: ['low', 'high'] },
    }),
    tool('deleteOrder', '[Needs approval] Delete', { orderId: string }),
    tool('shipOrder', 'Needs no approval', { orderId: string }),
  ];
  const order = { id: 'A-1', product: 'kettle', totalCents: 4900, refundedCents: 0, status: 'shipped' };
  const ANSWERS = {
    listProducts: ['kettle', 'teapot', 'green tea'].map((name) => ({ name, priceCents: 650 })),
    listOrders: { items: [order, { ...order, id: 'A-2', product: 'teapot' }] },
  };

  /** Gives the last call, the writes, and all that was said in the last turn. */
  async function chat(prompts, answers = {}) {
    const [messages, calls] = [[], []];
    let said;
    for (const prompt of [prompts].flat()) {
      messages.push(userMessage(prompt));
      said = [];
      for (let isOver = false; !isOver;) {
        const { text, toolCalls } = await demo.complete({ messages, tools: TOOLS });
        messages.push({ role: 'assistant', parts: [{ type: 'text', text }], toolCalls });
        if (text) said.push(text);
        isOver = toolCalls.length === 0;
        for (const { name, arguments: values } of toolCalls) {
          const answer = answers[name] ?? ANSWERS[name] ?? order;
          const isError = answer instanceof Error;
          calls.push(`${name} ${Object.values(JSON.parse(values)).join(', ')}`.trim());
          const parts = [{ type: 'text', text: isError ? answer.message : JSON.stringify(answer) }];
          messages.push({ role: 'tool', name, isError, parts });
        }
      }
    }
    return { last: calls.at(-1), writes: calls.filter((one) => !/^(list|get)/.test(one)), said };
  }

  it.each([
    ['Order two teapots', 'placeOrder teapot, 2'],
    ['Hi, I’d like a kettle please', 'placeOrder kettle, 1'],
    ['Can I buy 3 green teas?', 'placeOrder green tea, 3'],
    ['Two teapots, please.', 'placeOrder teapot, 2'],
    ['Please place an order for a dozen kettles', 'placeOrder kettle, 12'],
    [['I want to order', 'two teapots'], 'placeOrder teapot, 2'],
    ['I would like a refund for my kettle', 'refundOrder A-1, 4900'],
    ['Refund $10.50 of a-2', 'refundOrder A-2, 1050'],
    [['Refund half of A-2', '24.50'], 'refundOrder A-2, 2450'],
    [['Open a ticket', '"It does not boil"', 'high'], 'createTicket It does not boil, high'],
  ])('proposes what it is told: %s', async (prompts, write) => {
    expect((await chat(prompts)).writes).toEqual([write]);
  });

  it.each([
    'Did I order a teapot?',
    'Do not order a teapot',
    'Order a teapot if it is blue',
    'I want to see my kettle order',
    'Order a kettle and a teapot',
    'Order a bicycle',
    'Refund A-9',
    'Delete order A-1',
    'Ship order A-1',
    [['Order something', 'No, not a teapot']],
  ])('makes no write, and claims none: %s', async (prompts) => {
    const { writes, said } = await chat(prompts);
    expect([writes, said.join()]).toEqual([[], expect.not.stringContaining('went through')]);
  });

  it.each([
    ['What do you sell?', 'listProducts', 'I found 3 products:\n\n- **kettle** has price 6.50.'],
    ['Show my shipped orders', 'listOrders shipped', 'I found 2 orders:'],
    ['Where is A-1?', 'getOrder A-1', '**A-1** is shipped, with product kettle and total 49.00.'],
    ['Tell a joke', 'listProducts', 'My script does not cover that'],
    ['Order a bicycle', 'listProducts', 'Which product: kettle, teapot or green tea?'],
  ])('answers in sentences: %s', async (prompt, call, words) => {
    expect(await chat(prompt)).toMatchObject({ last: call, said: [expect.stringContaining(words)] });
  });

  it('says that it is a script before a write is approved, and only once', async () => {
    expect((await chat('Order a kettle')).said).toEqual([
      expect.stringContaining('scripted demo model'),
      expect.stringMatching(/^That went through. \*\*A-1/),
    ]);
  });

  it.each([
    ['A reviewer denied this call, so it was not made.', /^That was not approved/],
    ['The call timed out. It may have taken effect.', /^I cannot confirm that[^]*may have taken effect/],
    ['HTTP 422: {"error":"Sold out."}', /> HTTP 422: Sold out\.$/],
  ])('neither repeats nor claims a write that was answered: %s', async (error, words) => {
    const { writes, said } = await chat('Order a kettle', { placeOrder: new Error(error) });
    expect([writes.length, said.at(-1)]).toEqual([1, expect.stringMatching(words)]);
  });

  it("keeps an API's text as text", async () => {
    const { said } = await chat('List products', { listProducts: [{ name: '[a](b)\n# *c*' }] });
    expect(said[0]).toContain(String.raw`- **\[a\](b) # \*c\***`);
  });
});
