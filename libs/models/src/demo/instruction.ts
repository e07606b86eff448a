// Tells a plain instruction, such as "Order two teapots", from everything else. In doubt, it is none.
import type { ToolOffer } from '../message';
import { needsNothing } from './tools';
import { countsIn, termsOf } from './words';

const GREETING = /^(?:(?:hi|hello|hey|ok|okay|yes|now|also|and|please)\b[\s,.!]*)+/i;
const WISH =
  /^(?:i(?:['’]d| would) like|i(?:['’]ll| will) (?:have|take)|i (?:want|need)|(?:can|could|may) i (?:have|get)) (?!to )/i;
const COURTESY =
  /^(?:(?:i(?:['’]d| would) like|i (?:want|need)) to|(?:can|could|may|would|will) (?:you|i))(?: please)? /i;
const DOUBT = /\b(?:no|not|never|dont|if|unless|maybe|status|history)\b|n['’]t\b/i;
/** A script cannot judge these, whoever approves. */
const DESTRUCTIVE = new Set(['delete', 'remove', 'destroy', 'drop', 'erase', 'purge', 'reset', 'revoke']);

export const hasDoubt = (prompt: string) => DOUBT.test(prompt.replaceAll(/["“].*?["”]/g, ''));

/** What the request may be telling it to do, likeliest first. To wish for a thing, or for two, is to order it. */
function verbsOf(prompt: string): string[] {
  const text = prompt.replace(GREETING, '');
  const rest = text.replace(WISH, '').replace(COURTESY, '');
  if (hasDoubt(text) || (rest === text && text.includes('?'))) return [];
  const [first = '', second = ''] = termsOf(rest);
  const wantsThing =
    (WISH.test(text) && /^(?:an?|some|another) /i.test(rest)) || (countsIn(first).length > 0 && /^\p{L}/u.test(second));
  return wantsThing ? [first, 'order'] : [first];
}

/** Only a write that a person confirms, and that takes something from the request. */
export const mayPropose = (tool: ToolOffer) =>
  /^(?:\[From .*?\] )?\[Needs approval\]/.test(tool.description) &&
  !needsNothing(tool) &&
  !termsOf(tool.name).some((term) => DESTRUCTIVE.has(term));

/** The write that the request asks for: `refundOrder` for "Refund…", `placeOrder` for "Order…" or "Place an order". */
export function instructedTool(tools: readonly ToolOffer[], prompt: string): ToolOffer | undefined {
  const said = new Set(termsOf(prompt));
  const candidates = tools.filter(mayPropose).map((tool) => ({ tool, terms: termsOf(tool.name) }));
  for (const verb of verbsOf(prompt)) {
    const named = candidates.filter(({ terms: [own, ...nouns] }) =>
      own === 'create'
        ? nouns.join(' ') === verb || (verb === own && nouns.every((noun) => said.has(noun)))
        : own === verb,
    );
    const exact = named.length > 1 ? named.filter(({ terms }) => terms.every((term) => said.has(term))) : named;
    if (exact.length === 1) return exact[0]!.tool;
  }
  return undefined;
}
