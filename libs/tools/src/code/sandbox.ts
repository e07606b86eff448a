import { randomUUID } from 'node:crypto';
import { cleanText } from '@cadenya/contract/json';
import type { Piscina } from 'piscina';
import {
  type CallResult,
  type Script,
  type ScriptCall,
  type ScriptStep,
  OUT_OF_MEMORY,
  SCRIPT_LIMITS as LIMITS,
  failed,
  outOfTime,
} from './script';

const THREADS = 4;
/** A script stops itself in time. The thread is ended only if it is stuck where QuickJS does not look at the clock. */
const GRACE = 1.4;

/** Tells the model what a failed script has already done, so that it does not do it again. */
function withCallsMade(text: string, recorded: Script['recorded']): string {
  if (recorded.length === 0) return text;
  const lines = recorded.map(({ name, argumentsText, isError, text: answer }, index) => {
    return `${index + 1}. ${name}(${argumentsText.slice(0, 100)}) ${isError ? `failed: ${answer.slice(0, 100)}` : 'succeeded'}`;
  });
  return `${text}\nThese calls had been made, and are not undone:\n${lines.join('\n')}`;
}

/** Runs what a model wrote, scripts and jq filters, on other threads and under limits. Threads start on first use. */
export class Sandbox {
  /** A pool of one thread each, so that a task's clock starts only once its thread is free and running. */
  private readonly threads: (Piscina | undefined)[] = [];
  private readonly free = Array.from({ length: THREADS }, (_, slot) => THREADS - 1 - slot);
  private readonly queue: ((slot: number) => void)[] = [];

  /** `milliseconds` is how long a script or a filter may compute. */
  constructor(
    private readonly workerFile = new URL('sandbox-worker.js', import.meta.url).href,
    private readonly milliseconds = LIMITS.milliseconds,
  ) {}

  /** Takes a script as far as its recorded results go. It has no effect, so it is always safe to do again. */
  async step(script: Script, signal?: AbortSignal): Promise<ScriptStep> {
    const step = await this.advance(script, signal);
    if (step.kind === 'calls') return step;
    return { ...step, text: cleanText(step.isError ? withCallsMade(step.text, script.recorded) : step.text) };
  }

  /** Runs a script to its end, for a caller that keeps no record of its own. */
  async run(code: string, call: (call: ScriptCall) => Promise<CallResult>, signal?: AbortSignal): Promise<CallResult> {
    const script: Script = { id: randomUUID(), code, now: Date.now(), recorded: [] };
    for (;;) {
      const step = await this.step(script, signal);
      if (step.kind === 'done') return { text: step.text, isError: step.isError };
      const made = await Promise.all(step.calls.map(async (asked) => ({ asked, result: await call(asked) })));
      script.recorded.push(...made.map(({ asked, result: { text, isError } }) => ({ ...asked, text, isError })));
    }
  }

  /** Runs a jq filter on a result. */
  async filter(text: string, filter: string, signal?: AbortSignal): Promise<CallResult> {
    const result = await this.task<CallResult>('filter', { text, filter }, this.milliseconds, signal);
    if (typeof result === 'object') return { ...result, text: cleanText(result.text) };
    return failed(
      `The filter was stopped: it needs ${result === 'time' ? `over ${this.milliseconds / 1000} seconds` : 'too much memory'}.`,
    );
  }

  /** `previewOf`, without holding up this thread while a large result is parsed. */
  async preview(text: string): Promise<string> {
    const result = await this.task<string>('preview', text, this.milliseconds);
    return result === 'time' || result === 'memory' ? `It starts:\n${cleanText(text.slice(0, 4000))}` : result;
  }

  async close(): Promise<void> {
    await Promise.all(this.threads.splice(0).flatMap((thread) => thread?.destroy() ?? []));
  }

  private async advance(script: Script, signal?: AbortSignal): Promise<ScriptStep> {
    const stopped = (text: string) => ({ kind: 'done', ...failed(text) }) as const;
    if (script.code.length > LIMITS.codeCharacters)
      return stopped(`A script may be at most ${LIMITS.codeCharacters} characters long.`);
    if (script.recorded.reduce((sum, { text }) => sum + text.length, 0) > LIMITS.resultCharacters)
      return stopped("The answers to the script's calls come to more than 50 MB. Ask for less.");
    const { milliseconds } = this;
    const step = await this.task<ScriptStep>('script', { ...script, milliseconds }, milliseconds * GRACE, signal);
    return typeof step === 'object' ? step : stopped(step === 'time' ? outOfTime(milliseconds) : OUT_OF_MEMORY);
  }

  /** Rejects when `signal` aborts. */
  private async task<T>(name: string, task: unknown, ms: number, signal?: AbortSignal): Promise<T | 'time' | 'memory'> {
    // The slot freed last is taken first: its thread is warm, and likely holds the script that is going on.
    const slot = this.free.pop() ?? (await new Promise<number>((resolve) => this.queue.push(resolve)));
    const stop = new AbortController();
    const abort = () => stop.abort();
    let timer: NodeJS.Timeout | undefined;
    try {
      const thread = (this.threads[slot] ??= await this.startThread(slot));
      await thread.run(undefined);
      signal?.throwIfAborted();
      signal?.addEventListener('abort', abort);
      timer = setTimeout(abort, ms);
      return (await thread.run(task, { name, signal: stop.signal })) as T;
    } catch (error) {
      signal?.throwIfAborted();
      if (stop.signal.aborted) return 'time';
      if ((error as NodeJS.ErrnoException).code === 'ERR_WORKER_OUT_OF_MEMORY') return 'memory';
      throw error;
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
      const next = this.queue.shift();
      if (next) next(slot);
      else this.free.push(slot);
    }
  }

  private async startThread(slot: number): Promise<Piscina> {
    const { Piscina } = await import('piscina');
    const thread = new Piscina({
      filename: this.workerFile,
      minThreads: 0,
      maxThreads: 1,
      idleTimeout: 30_000,
      // Otherwise an idle thread blocks, and the timers that drop waiting scripts never fire.
      atomics: 'disabled',
      // Neither the process's secrets nor the modules that it preloads belong in here.
      env: {},
      execArgv: [],
      resourceLimits: { maxOldGenerationSizeMb: 512 },
    });
    // A thread that fails outside a task would otherwise end the process. Tasks that wait for it are rejected.
    return thread.on('error', () => {
      if (this.threads[slot] === thread) this.threads[slot] = undefined;
      void thread.destroy();
    });
  }
}
