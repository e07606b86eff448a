import type { BundlePlan } from '@cadenya/contract';
import { ApiError, type Cadenya, ConnectionError } from '@cadenya/sdk';
import { uploadFile } from '../api/upload';
import { exactly } from '../cases/target-suite';
import { oneLine } from '../display';
import { failureOf } from '../failure';
import { CliError, withProgress } from '../terminal';
import type { LocalBundle } from './load';
import { problemIn } from './reader';

/** Another apply may use up a document between its upload and its use. */
const MOST_TRIES = 3;

const camelCase = (field: string) => field.replaceAll(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());

/** In the words of the files. */
function refusalOf({ violations }: ApiError, { wanted }: LocalBundle): CliError {
  const problems = violations.map(({ field, description }) => {
    const [, index, inner = ''] = /^resources\[(\d+)\]\.?(.*)$/.exec(field) ?? [];
    return oneLine(index ? problemIn(wanted[Number(index)]!.file, camelCase(inner), description) : description);
  });
  return new CliError(`The bundle cannot be applied, and nothing was changed:\n${problems.join('\n')}`);
}

function explained(error: unknown, verb: string, bundle: LocalBundle): unknown {
  const message = failureOf(error)?.message;
  if (error instanceof ConnectionError && verb === 'apply' && !message!.includes('ECONNREFUSED'))
    return new CliError(
      `${message}\nAll of the bundle was applied, or none of it. \`cadenya config plan\` tells which.`,
    );
  if (!(error instanceof ApiError)) return error;
  if (error.violations.length > 0) return refusalOf(error, bundle);
  if (error.metadata.kind === 'route') return new CliError('This server is too old to apply bundles. Upgrade it.');
  if (/^The request body (is over|holds more)/.test(error.message))
    return new CliError(`${error.message} Split the bundle into several, or keep large suites out of it.`);
  return error;
}

/** Uploads only the documents that the server says it lacks. */
export async function send(
  client: Cadenya,
  verb: 'plan' | 'apply',
  bundle: LocalBundle,
  draftsOnly?: boolean,
): Promise<BundlePlan> {
  const { bundleKey, adopt, wanted } = bundle;
  const body = exactly({ bundleKey, adopt, draftsOnly, resources: wanted.map(({ resource }) => resource) });
  for (let tries = 1; ; tries++) {
    try {
      return await withProgress(verb === 'plan' ? 'Planning' : 'Applying', client.bundles[verb](body));
    } catch (error) {
      const lacksDocuments = error instanceof ApiError && error.reason === 'DOCUMENTS_NEEDED';
      if (!lacksDocuments || tries === MOST_TRIES) throw explained(error, verb, bundle);
      for (const index of error.metadata.resources!.split(',')) {
        const { document, file } = wanted[Number(index)]!;
        if (!document) throw new CliError(`${file}: the workspace lacks this document. Name it as file:<path>.`);
        await uploadFile(client, document);
      }
    }
  }
}
