import { clientOf, resolveConnection } from '../connection/connect';
import type { ConnectionOptions } from '../connection/options';
import { oneLine, show } from '../display';
import { print, tell } from '../terminal';
import { counted } from '../words';
import { loadBundle } from './load';
import { countsOf, planText } from './plan-text';
import { send } from './send';

export interface BundleOptions extends ConnectionOptions {
  directory: string;
  bundleKey?: string;
  allowEmpty?: boolean;
  adopt?: boolean;
  draftsOnly?: boolean;
  exitCode?: boolean;
}

const DRIFT_EXIT_CODE = 5;

export async function validate(options: BundleOptions): Promise<void> {
  const { bundleKey, wanted } = await loadBundle(options);
  if (options.display && options.display !== 'table')
    return show({ bundleKey, valid: true, resources: wanted.length }, options.display);
  print(`The bundle ${bundleKey} is valid: ${counted(wanted.length, 'resource')}.`);
}

async function run(verb: 'plan' | 'apply', options: BundleOptions): Promise<void> {
  const bundle = await loadBundle(options);
  const connection = await resolveConnection(options, bundle);
  const { bundleKey, wanted, adopt } = bundle;
  tell(`Bundle ${bundleKey}, in ${connection.workspaceId ?? "the key's default workspace"} at ${connection.baseUrl}`);
  const result = await send(
    clientOf(connection),
    verb,
    { ...bundle, adopt: options.adopt ?? adopt },
    options.draftsOnly,
  );
  for (const note of result.notes) tell(oneLine(note));

  const files = new Map(wanted.map(({ resource: { kind, names }, file }) => [[kind, ...names].join('/'), file]));
  const steps = result.steps.map((step) => ({ ...step, file: files.get([step.kind, ...step.names].join('/')) }));
  if (connection.display === 'table') print(planText(result));
  else await show({ bundleKey, applied: verb === 'apply', ...result, steps, ...countsOf(steps) }, connection.display);

  if (verb === 'apply' && steps.length > 0) tell(`Applied ${counted(steps.length, 'step')}.`);
  else if (!result.drift)
    tell(options.draftsOnly ? 'No changes to drafts.' : 'No changes: the workspace matches the bundle.');
  if (options.exitCode && result.drift) process.exitCode = DRIFT_EXIT_CODE;
}

export const plan = (options: BundleOptions) => run('plan', options);
export const apply = (options: BundleOptions) => run('apply', options);
