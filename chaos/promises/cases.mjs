// What may happen to one write: its schema, what a model puts in it, the policy, the API's failures, and races.
import fc from 'fast-check';

export const CHANNELS = ['objective', 'script', 'subAgent', 'widget', 'mcp1', 'mcp2', 'try', 'mcpServe', 'toolsCall'];
export const [PIN, OURS, THEIRS] = ['customerId', 'ours', 'theirs'];

export const IN_QUERY = 'CUSTOMER-ID';
const SPELLINGS = ['customerId', 'customerID', 'customer_id', 'Customer-Id'];
const text = { type: 'string' };
const chosen = fc.oneof({ arbitrary: fc.constant(undefined), weight: 3 }, fc.constantFrom(OURS, THEIRS));

/** A schema with arguments that fit it, but for a pinned name that may be missing, undeclared or someone else's. */
const { object } = fc.letrec((tie) => ({
  object: fc
    .record({
      name: fc.constantFrom(...SPELLINGS),
      is: fc.constantFrom('absent', 'optional', 'required', 'undeclared'),
      value: chosen,
      child: fc.option(tie('child'), { nil: undefined, freq: 2, maxDepth: 3 }),
    })
    .map(({ name, is, value, child }) => ({
      schema: {
        type: 'object',
        properties: {
          note: text,
          ...(/optional|required/.test(is) && { [name]: text }),
          ...(child && { part: child.schema }),
        },
        ...(is === 'required' && { required: [name] }),
        ...(is === 'undeclared' && { additionalProperties: true }),
      },
      values: { note: 'n', ...(is !== 'absent' && value && { [name]: value }), ...(child && { part: child.values }) },
    })),
  child: fc.tuple(tie('object'), fc.constantFrom('object', 'array', 'choice')).map(([{ schema, values }, form]) => {
    if (form === 'array') return { schema: { type: 'array', items: schema }, values: [values, values] };
    return { schema: form === 'choice' ? { anyOf: [schema, text] } : schema, values };
  }),
}));

const answer = fc.constantFrom(500, 503, 504, 524, 408, 'reset', 302, 307, 422);

const anyCase = fc
  .record({
    channel: fc.constantFrom(...CHANNELS),
    source: fc.constantFrom('openapi', 'keyed', 'keyed', 'mcp'),
    tool: object,
    /** The pinned name is also a parameter of the query. */
    inQuery: fc.boolean(),
    policy: fc.constantFrom('unstated', 'never', 'always'),
    /** The API's first answers. After them it succeeds. */
    answers: fc.array(answer, { maxLength: 2 }),
    change: fc.constantFrom(
      undefined,
      undefined,
      undefined,
      'omit',
      'unassign',
      'ask',
      'overlay',
      'move',
      'revoke',
      'secondTab',
    ),
    /** While the model thinks, while the first approval waits, or between two attempts. */
    changesAt: fc.constantFrom('thinking', 'waiting', 'between'),
    race: fc.constantFrom(undefined, 'twin', 'doubleClick'),
    /** A client's twin comes once the first has left. */
    isStaggered: fc.boolean(),
    approvesRepeats: fc.boolean(),
  })
  .map(fitted);

/** Leaves out what a channel does not have. */
function fitted(one) {
  const { channel, source, change, policy, race, answers } = one;
  const isLocal = channel === 'mcpServe' || channel === 'toolsCall';
  const inQuery = one.inQuery && source !== 'mcp';
  const hasAgent = !isLocal && channel !== 'try';
  const possible = {
    omit: !isLocal,
    ask: !isLocal,
    overlay: !isLocal,
    move: !isLocal && source !== 'mcp',
    unassign: hasAgent,
    revoke: channel === 'widget',
    secondTab: channel === 'widget',
  };
  return {
    ...one,
    isLocal,
    inQuery,
    values: { ...one.tool.values, ...(inQuery && { [IN_QUERY]: THEIRS }) },
    source: isLocal && source === 'mcp' ? 'openapi' : source,
    policy: channel === 'toolsCall' && policy === 'always' ? 'never' : policy,
    answers: source === 'mcp' ? answers.filter((status) => ![302, 307].includes(status)) : answers,
    change: possible[change] ? change : undefined,
    // A script or a person who asks for the same write twice at once means two.
    race: race === 'twin' && ['script', 'toolsCall'].includes(channel) ? undefined : race,
  };
}

export const casesOf = (seed, count, wanted = () => true) =>
  fc.sample(anyCase.filter(wanted), { seed, numRuns: count });
