import { type Command, InvalidArgumentError } from 'commander';
import { checksOption, ignoreOption, wholeNumber } from '../cases/command';
import { connected } from '../connection/options';
import { collect } from '../local/options';
import type { EvalOptions } from './eval';

function cents(dollars: string): number {
  const amount = /^\$?(\d+\.?\d*|\.\d+)$/.test(dollars) ? Number(`${dollars.replace('$', '')}e2`) : 0;
  if (amount === 0) throw new InvalidArgumentError('Give US dollars above 0, such as 2.50.');
  return amount;
}

export function addEvalCommand(program: Command): void {
  const command = program
    .command('eval')
    .description('replay cases on a variation, with no call to your APIs; exits 1 unless it passes')
    .argument('<agent>', 'an id or an external id')
    .requiredOption('--variation <id>', 'the candidate, which may be a draft')
    .option('--suite <id>', "may repeat; with no --suite and no --objective, all of the agent's suites", collect)
    .option('--case <id>', 'only this case of the one --suite; may repeat', collect)
    .option('--objective <id>', 'replay this objective; may repeat', collect)
    .option('--baseline <id>', 'run this variation too, and fail only on a case that got worse')
    .option('--trials <number>', 'run each case this often, for pass^k', wholeNumber)
    .addOption(checksOption('every case, besides its own'))
    .addOption(ignoreOption())
    .option('--max-cost <dollars>', 'stop once this much is spent', cents)
    .option('--judge <model>', "judges rubrics, in place of the suite's model")
    .option('--simulated-user <model>', "writes the user's messages once a run has left its recording")
    .option('--live-reads', 'send a read that matches no recorded call to its API')
    .option('--secret <NAME=VALUE>', "a user's secret for live reads; the value may be @file; may repeat", collect)
    .option('--concurrency <number>', 'trials at once', wholeNumber)
    .option('--json <file>', 'write the evaluations and their trials; - for standard output')
    .option('--junit <file>', 'write JUnit XML; - for standard output');
  connected(command).action(async (agent: string, options: EvalOptions) =>
    (await import('./eval')).evaluate(agent, options),
  );
}
