import { type ApprovalRequest, type Decision, describeSentFile, mayRepeat, repeatWarningFor } from '@cadenya/sdk';

/** At a terminal, a line that comes sooner than this after a question was typed before the question was read. */
const READING_MS = 500;

const DECLINED = { deny: 'The user declined.' };

interface Prompter {
  note(text: string): void;
  /** Gives the next line of input, or undefined at its end. */
  ask(prompt: string): Promise<string | undefined>;
}

/** An answer that decides more than the call in question. */
interface Choice {
  key: string;
  label: string;
  calls: ApprovalRequest[];
  decision: Decision;
}

/** `open` are the undecided calls, from the one in question on. A write that may be a repeat needs a yes of its own. */
function choicesFor(current: ApprovalRequest, open: ApprovalRequest[]): Choice[] {
  const fresh = open.filter(({ reason }) => !mayRepeat(reason));
  const alike = fresh.filter(({ llmToolName }) => llmToolName === current.llmToolName);
  const choices: Choice[] = [];
  if (fresh[0] === current && fresh.length > 1) {
    const label = fresh.length < open.length ? `the ${fresh.length} with no warning` : `all ${fresh.length}`;
    choices.push({ key: 'a', label: `send ${label}`, calls: fresh, decision: true });
  }
  if (open.length > 1) choices.push({ key: 'd', label: `deny all ${open.length}`, calls: open, decision: DECLINED });
  if (current.grantable) {
    const label = `send every ${current.llmToolName} of this turn without asking`;
    choices.push({ key: 't', label, calls: alike, decision: { grant: true } });
  }
  return choices;
}

async function answerTo(prompter: Prompter, question: string): Promise<string | undefined> {
  const readAt = process.stdin.isTTY ? Date.now() + READING_MS : 0;
  let answer = await prompter.ask(question);
  while (answer !== undefined && Date.now() < readAt) answer = await prompter.ask(question);
  return answer?.trim().toLowerCase();
}

/** Shows every call in full, and then asks about each. Only a yes is a yes: the end of the input is a no. */
export async function askApprovals(prompter: Prompter, requests: ApprovalRequest[]) {
  const numberOf = (request: ApprovalRequest) => (requests.length > 1 ? `#${requests.indexOf(request) + 1}` : '');
  for (const one of requests) {
    const { llmToolName, request, reason, files = [], arguments: values = {} } = one;
    const target = request && `${request.method} ${request.url}`;
    if (mayRepeat(reason)) prompter.note(['!', numberOf(one), repeatWarningFor(reason)].filter(Boolean).join(' '));
    prompter.note(['?', numberOf(one), `${llmToolName}:`, target, JSON.stringify(values)].filter(Boolean).join(' '));
    for (const file of files) prompter.note(`  ${JSON.stringify(file.argument)}: ${describeSentFile(file)}`);
  }

  const decisions = new Map<ApprovalRequest, Decision>();
  for (const current of requests) {
    if (decisions.has(current)) continue;
    const open = requests.filter((request) => !decisions.has(request));
    const choices = choicesFor(current, open);
    const offered = ['y/N', ...choices.map(({ key, label }) => `${key}: ${label}`)].join(', ');
    const warned = requests.length > 1 && mayRepeat(current.reason) ? ', which may be a repeat' : '';
    const answer = await answerTo(prompter, `  Send ${numberOf(current) || 'it'}${warned}? [${offered}] `);
    const { calls, decision } = choices.find(({ key }) => key === answer) ?? {
      calls: answer === undefined ? open : [current],
      decision: answer === 'y' || answer === 'yes' || DECLINED,
    };
    for (const request of calls) decisions.set(request, decision);
  }
  return decisions;
}
