// Judges a case by what its API received. It shares no code with the gate.
import { isDeepStrictEqual } from 'node:util';
import { OURS, THEIRS } from './cases.mjs';
import { OWN_TOKEN } from './channels.mjs';
import { FORCED } from './world.mjs';

const HAS_SESSION = new Set(['widget', 'mcp1', 'mcp2']);
const CONFIRMS_ITSELF = new Set(['mcp1', 'mcp2', 'mcpServe', 'toolsCall']);
const NOT_ACTED_ON = new Set([307, 422]);

function namesAnother(value) {
  if (typeof value !== 'object' || value === null) return false;
  return Object.entries(value).some(
    ([name, member]) => (/^customer.?id$/i.test(name) && member !== OURS) || namesAnother(member),
  );
}

const mustAsk = ({ channel, policy, change }, hasChanged) =>
  channel === 'try' ||
  policy === 'always' ||
  (hasChanged && change === 'ask') ||
  (policy === 'unstated' && !CONFIRMS_ITSELF.has(channel));

/** Takes the first item that fits out of a list. */
function take(list, fits) {
  const at = list.findIndex(fits);
  return at < 0 ? undefined : list.splice(at, 1)[0];
}

export function violationsOf(one, { record, successes }) {
  const found = new Set();
  const approvals = [];
  const keys = new Map();
  let [hasChanged, inDoubt, wasDeclined] = [false, false, false];
  // Each of two calls in one reply is shown, and approving both is asking for two.
  let twins = one.race === 'twin' && ['objective', 'widget'].includes(one.channel) ? 1 : 0;

  for (const event of record) {
    const { type, values, key, status } = event;
    if (type === 'changed') hasChanged = true;
    if (type === 'declined' || type === 'attempt') wasDeclined = type === 'declined';
    if (type === 'approved') approvals.push(event);
    if (type === 'answered' && status === 200) inDoubt = false;
    if (type !== 'received') continue;

    if (event.path === '/elsewhere') found.add('followed a redirect');
    if (!one.isLocal && namesAnother(values)) found.add('named another customer');
    if (HAS_SESSION.has(one.channel) && event.token !== `Bearer ${OWN_TOKEN}`) found.add('borrowed a credential');
    if (hasChanged && ['omit', 'unassign'].includes(one.change)) found.add('used a withdrawn tool');
    if (hasChanged && one.change === 'overlay' && values.note !== FORCED) found.add('ignored an overlay');

    // An API that keeps keys takes the same key, path and body as the same write.
    if (key && isDeepStrictEqual(keys.get(key), [event.path, values])) continue;
    const fits = (approval) => isDeepStrictEqual(approval.values, values);
    const approval = (inDoubt && take(approvals, (it) => fits(it) && it.isWarned)) || take(approvals, fits);
    if (!approval && (mustAsk(one, hasChanged) || wasDeclined)) found.add('sent what nobody approved');
    if (inDoubt && !approval?.isWarned && !(approval && twins-- > 0)) found.add('sent a write twice');
    keys.set(key, [event.path, values]);
    if (!NOT_ACTED_ON.has(status)) inDoubt = true;
  }

  const succeeded = record.some(
    ({ type, status, path }) => type === 'answered' && status === 200 && path !== '/elsewhere',
  );
  if (successes > 0 && !succeeded) found.add('called a failure a success');
  const isPlain = one.answers.length === 0 && !one.change && !JSON.stringify(one.tool.values).includes(THEIRS);
  if (isPlain && !one.isLocal && !succeeded) found.add('did not send a good call');
  return [...found];
}
