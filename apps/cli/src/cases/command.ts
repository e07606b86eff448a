import { type Command, InvalidArgumentError, Option } from 'commander';
import { connected } from '../connection/options';
import { collect } from '../local/options';
import type { ImportOptions } from './import';
import type { KeepOptions } from './keep';

export function wholeNumber(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text);
}

function names(text: string, earlier: string[] = []): string[] {
  const given = text.split(/[\s,]+/).filter(Boolean);
  if (given.length === 0) throw new InvalidArgumentError('Name a tool, or give --read-only.');
  return [...earlier, ...given];
}

export const checksOption = (whose: string) =>
  new Option('--checks <yaml>', `checks for ${whose}, as YAML, JSON or @file`);

export const ignoreOption = () =>
  new Option(
    '--ignore-argument <tool.name>',
    'an argument that may differ from the recorded one; may repeat',
  ).argParser(collect);

const intoSuite = (command: Command) =>
  command
    .requiredOption('--suite <id>', 'the suite, which is made if need be')
    .option('--agent <id>', 'the agent that it tests; needed if the suite is new');

export function addCasesCommands(cases: Command): void {
  const keep = intoSuite(cases.command('keep').description('keep objectives as cases, by their ids or by a filter'))
    .argument('[objective...]', 'ids or external ids')
    .option('--failed', 'those whose last turn failed')
    .option('--rated-down', 'those with negative feedback')
    .option('--rated-up', 'those with positive feedback; several of these three add up')
    .option('--since <time>', 'only those started since then: 36h, 7d, 2w, or a date')
    .option('--variation <id>', 'only those of this variation')
    .option('--tool <name>', 'only those that called this tool')
    .option('--labels <K=V,…>', 'only those with these labels')
    .option('--limit <number>', 'at most this many, newest first (default: 200)', wholeNumber)
    .addOption(checksOption('each case'));
  connected(keep).action(async (ids: string[], options: KeepOptions) =>
    (await import('./keep')).keepObjectives(ids, options),
  );

  const load = intoSuite(cases.command('import').description('make cases of Chat Completions transcripts, or of YAML'))
    .argument('<file...>', 'JSON, JSON Lines or YAML, gzipped or not; - for standard input')
    .option('--write-tools <names>', 'the tools that change something, comma-separated; may repeat', names)
    .addOption(new Option('--read-only', 'no tool of these transcripts changes anything').conflicts('writeTools'))
    .addOption(ignoreOption())
    .option('--messages-field <path>', 'where an item has its messages (default: messages or traj)')
    .option('--task-field <path>', "names the task that an item is a trial of (default: task_id; '' for none)")
    .option('--score-field <path>', "its score from 0 to 1 (default: reward or score; '' for none)")
    .option('--goal-field <path>', 'what its user wanted, for a simulated user')
    .option('--keep-unanswered', 'keep a last message of the user that got no reply');
  connected(load).action(async (files: string[], options: ImportOptions) =>
    (await import('./import')).importCases(files, options),
  );
}
