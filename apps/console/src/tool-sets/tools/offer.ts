import type { PreviewedTool } from '@cadenya/sdk';
import { amount, counted } from '../../ui/format';

/** A model is given a search tool in place of definitions that would fill more than this share of its window. */
const WINDOW_SHARE = 0.1;
const USUAL_WINDOW = 128_000;
/** Several providers take no more. */
const USUAL_TOOL_LIMIT = 128;

function costOf(count: number, tokens: number, isSearched?: boolean): string {
  const search = 'one search tool, and loads only the tools that it needs';
  if (isSearched) return `The model gets ${search}.`;
  if (tokens > USUAL_WINDOW * WINDOW_SHARE)
    return `They are not all sent: a model with a window under ${amount(tokens / WINDOW_SHARE)} tokens gets ${search}.`;
  const cost = `Sent whole, they take about ${amount(tokens)} tokens of each request.`;
  return count > USUAL_TOOL_LIMIT ? `${cost} A model that cannot take so many gets ${search}.` : cost;
}

/** How many tools agents can use, and what of them a model is really sent. */
export function offerOf(tools: PreviewedTool[], isSearched?: boolean): string {
  const offered = tools.filter((tool) => tool.offered);
  const tokens = offered.reduce((sum, tool) => sum + tool.tokens, 0);
  const share = `The policy offers ${amount(offered.length)} of ${counted(tools.length, 'tool')}.`;
  return offered.length > 0 ? `${share} ${costOf(offered.length, tokens, isSearched)}` : share;
}
