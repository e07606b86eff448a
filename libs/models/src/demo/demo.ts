import { capabilities } from '../capabilities';
import { broughtBy } from '../deferred-tools';
import { type Message, type ToolOffer, textOf } from '../message';
import type { CompletionRequest, ModelFacts, Provider } from '../provider';
import { hasDoubt, instructedTool, mayPropose } from './instruction';
import { TOOL_SEARCH, nextRead, relevance } from './reads';
import { reportRead, reportWrite } from './replies';
import { wordsOf } from './words';
import { NEEDS_MORE, type Step, nextWrite } from './writes';

const DISCLOSURE = 'I am the scripted demo model, not a language model. Add a provider key for real answers.';
const NOT_UNDERSTOOD = 'My script does not cover that, so I only looked something up.';
const PROMPT_CHARACTERS = 500;
const ANSWER_WORDS = 4;
const THANKS = /^(?:ok,? )?(?:thanks|thank you)\W*$/i;
const LOOK_UP = /\?|^(?:show|list|what|which|where|cancel|stop|forget)\b/i;

export const DEMO_MODEL: ModelFacts = {
  providerModelId: 'demo',
  name: 'Demo (scripted)',
  maxInputTokens: 0,
  maxOutputTokens: 0,
  capabilities: capabilities('streaming'),
  prices: { input: 0, output: 0, cachedInput: 0 },
};

const isAnswer = (text: string) =>
  /^["“]/.test(text) || (wordsOf(text).length <= ANSWER_WORDS && !LOOK_UP.test(text) && !hasDoubt(text));

/** The user's last message. If that answers the script's question, the instruction that led to it comes first. */
function promptOf(messages: readonly Message[], tools: readonly ToolOffer[]): string {
  const start = messages.findLastIndex(({ role }) => role === 'user');
  const [before, message] = [messages[start - 1], messages[start]];
  const text = message ? textOf(message).slice(0, PROMPT_CHARACTERS).toWellFormed().trim() : '';
  const wasAsked = before?.role === 'assistant' && textOf(before).includes(NEEDS_MORE);
  if (!wasAsked || !isAnswer(text) || THANKS.test(text)) return text || 'list';
  const instruction = promptOf(messages.slice(0, start), tools);
  const own = instructedTool(tools, text);
  return own && own !== instructedTool(tools, instruction) ? text : `${instruction} ${text}`;
}

function nextStep(request: CompletionRequest): Step {
  const { messages, tools } = request;
  const prompt = promptOf(messages, tools);
  if (THANKS.test(prompt)) return 'You are welcome.';
  const turn = messages.slice(messages.findLastIndex(({ role }) => role === 'user') + 1);
  const results = turn.filter((message) => message.role === 'tool');

  const write = instructedTool(tools, prompt);
  if (write) {
    const outcome = results.find(({ name }) => name === write.name);
    return outcome ? reportWrite(outcome) : nextWrite(write, { prompt, tools, results });
  }

  const answer = results.find(({ name }) => name !== TOOL_SEARCH);
  if (!answer) return nextRead(request, prompt, results) ?? 'I found no read-only tool to try.';
  const read = [...tools, ...broughtBy(messages)].find(({ name }) => name === answer.name);
  const isGuess = read?.harmless && relevance(read, prompt) === 0;
  return isGuess ? `${NOT_UNDERSTOOD} ${reportRead(answer)}` : reportRead(answer);
}

/**
 * Needs no key. It matches a request's words to one tool and puts the result into sentences. It reads, unless it is
 * plainly told to make a write that a person must approve.
 */
export const demo: Provider = {
  maxTools: Number.POSITIVE_INFINITY,
  listModels: () => Promise.resolve([DEMO_MODEL]),
  complete(request) {
    const step = nextStep(request);
    const isIntroduced = request.messages.some((one) => one.role === 'assistant' && textOf(one).includes(DISCLOSURE));
    const [reply, toolCalls] = typeof step === 'string' ? [step, []] : ['', [step]];
    // It says what it is before the first answer, and before anyone is asked to approve what it proposes.
    const isDue = reply !== '' || request.tools.some((tool) => tool.name === toolCalls[0]?.name && mayPropose(tool));
    const text = [isDue && !isIntroduced && DISCLOSURE, reply].filter(Boolean).join('\n\n');
    for (const word of text.match(/\S+\s*/g) ?? []) request.onDelta?.('text', word);
    return Promise.resolve({ text, toolCalls, reasoning: '', truncated: false, incomplete: false });
  },
};
