// Runs one evaluation to its end. It lives on the server, so this only watches.
import { setTimeout as sleep } from 'node:timers/promises';
import { ApiError, type Cadenya, ConnectionError, type Evaluation, type EvaluationsCreateParams } from '@cadenya/sdk';
import { exactly } from '../cases/target-suite';
import { oneLine } from '../display';
import { failureOf } from '../failure';
import { exit, tell, withProgress } from '../terminal';
import { counted } from '../words';
import { type Report, dollars, titleOf } from './report';

const OUTAGE_LIMIT_MS = 300_000;
const [FIRST_PAUSE_MS, LONGEST_PAUSE_MS] = [100, 1000];
const SIGNALS = { SIGINT: 130, SIGTERM: 143 };

const isOutage = (error: unknown) =>
  error instanceof ConnectionError || (error instanceof ApiError && error.status >= 500);

/** Repeats a read for as long as a server's restart may take. */
async function patiently<T>(read: () => Promise<T>): Promise<T> {
  const deadline = Date.now() + OUTAGE_LIMIT_MS;
  for (let failures = 0; ; failures++) {
    try {
      return await read();
    } catch (error) {
      if (!isOutage(error) || Date.now() > deadline) throw error;
      if (failures === 0)
        tell('The server does not answer. Waiting for it, since the evaluation goes on once it is back.');
      await sleep(LONGEST_PAUSE_MS);
    }
  }
}

/** A signal cancels the evaluation, and a second one leaves at once. Gives the function that ends this. */
function cancelOnSignal(client: Cadenya, starting: Promise<Evaluation>): () => Promise<void> {
  let leaving: Promise<never> | undefined;
  async function cancel(code: number): Promise<never> {
    const { id } = (await starting.catch(() => exit(code))).metadata;
    await client.evaluations.cancel(id).then(
      () => tell(`Cancelled ${id}.`),
      (error: unknown) =>
        tell(`Could not cancel it: ${failureOf(error)?.message} Run \`cadenya evaluations cancel ${id}\`.`),
    );
    return exit(code);
  }
  const listener = (signal: keyof typeof SIGNALS) => {
    leaving = (leaving ? exit : cancel)(SIGNALS[signal]);
  };
  for (const signal of Object.keys(SIGNALS)) process.on(signal, listener);
  return async () => {
    await leaving;
    for (const signal of Object.keys(SIGNALS)) process.off(signal, listener);
  };
}

function progressOf({ info }: Evaluation): string {
  const { finishedTrials, totalTrials, candidate, costCents, costUnknown } = info;
  const cost = costUnknown ? '' : `, ${dollars(costCents)}`;
  return `${finishedTrials} of ${counted(totalTrials, 'trial')}, ${candidate.failed + candidate.errored} failed${cost}`;
}

export async function follow(client: Cadenya, request: EvaluationsCreateParams): Promise<Report> {
  const starting = client.evaluations.create(exactly(request));
  const release = cancelOnSignal(client, starting);
  try {
    let evaluation = await starting;
    const { id } = evaluation.metadata;
    tell(`Replaying ${counted(evaluation.info.caseCount, 'case')} of ${oneLine(titleOf(evaluation))}, as ${id}.`);
    const watch = async () => {
      for (let pause = FIRST_PAUSE_MS; evaluation.state === 'EVALUATION_STATE_RUNNING'; pause *= 1.5) {
        await sleep(Math.min(pause, LONGEST_PAUSE_MS));
        evaluation = await patiently(() => client.evaluations.retrieve(id));
      }
    };
    await withProgress(() => progressOf(evaluation), watch());
    const trials = await patiently(() => client.evaluations.listTrials(id, { limit: 100, sortOrder: 'asc' }).all());
    return { evaluation, trials };
  } finally {
    await release();
  }
}
