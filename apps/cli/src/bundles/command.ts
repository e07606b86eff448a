import { clientOf, resolveConnection } from '../connection/connect';
import type { ConnectionOptions } from '../connection/options';
import { show } from '../display';
import { failureOf } from '../failure';
import { CliError, print, tell, withProgress } from '../terminal';
import { counted } from '../words';
import { loadBundle } from './load';
import { type Step, planOf } from './plan';
import { Workspace } from './workspace';

export interface BundleOptions extends ConnectionOptions {
  directory: string;
  bundleKey?: string;
  allowEmpty?: boolean;
}

const COUNTED = ['create', 'update', 'delete', 'detach'] as const;

const lineOf = ({ action, resource }: Step) => `${action.padEnd(9)} ${resource}`;

export async function validate(options: BundleOptions): Promise<void> {
  const { bundleKey, resources } = await loadBundle(options);
  if (options.display && options.display !== 'table')
    return show({ bundleKey, valid: true, resources: resources.length }, options.display);
  print(`The bundle ${bundleKey} is valid: ${counted(resources.length, 'resource')}.`);
}

async function carryOut(steps: Step[]): Promise<void> {
  for (const [done, step] of steps.entries()) {
    await withProgress(lineOf(step), step.run()).catch((error: unknown) => {
      const failure = failureOf(error);
      if (!failure) throw error;
      const rest = `${done} of ${steps.length} steps were done, and stay. Correct this and apply again.`;
      throw new CliError(
        `Could not ${step.action} the ${step.resource}: ${failure.message}\n${rest}`,
        failure.exitCode,
      );
    });
    tell(`done: ${lineOf(step)}`);
  }
}

async function planAnd(options: BundleOptions, applies: boolean): Promise<void> {
  const bundle = await loadBundle(options);
  const connection = await resolveConnection(options, bundle);
  const workspace = new Workspace(clientOf(connection));
  tell(
    `Bundle ${bundle.bundleKey}, in ${connection.workspaceId ?? "the key's default workspace"} at ${connection.baseUrl}`,
  );
  const steps = await withProgress('Reading the workspace', planOf(workspace, bundle));
  for (const { note } of steps) if (note) tell(note);
  const counts = COUNTED.map((name) => [name, steps.filter(({ action }) => action === name).length] as const);

  const isText = connection.display === 'table';
  if (isText)
    print([...steps.map(lineOf), `Plan: ${counts.map(([name, count]) => `${count} ${name}`).join(', ')}`].join('\n'));
  if (applies) await carryOut(steps);
  const listed = steps.map(({ action, resource }) => ({ action, resource }));
  if (!isText)
    await show(
      { bundleKey: bundle.bundleKey, applied: applies, steps: listed, ...Object.fromEntries(counts) },
      connection.display,
    );
}

export const plan = (options: BundleOptions) => planAnd(options, false);
export const apply = (options: BundleOptions) => planAnd(options, true);
