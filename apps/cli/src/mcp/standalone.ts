// The program in an exported package. The build bundles it with all that it imports, and `mcp export` puts the
// tools in front of it.
import { Command, CommanderError } from 'commander';
import { collect } from '../local/options';
import { CliError, tell } from '../terminal';
import { checkTransport, listen, untilStopped } from './listen';
import { LocalTools } from './local-backend';
import type { Api } from './local-tools';
import { type CallingOptions, type TransportOptions, withCallingOptions, withTransportOptions } from './options';
import { withVariables } from './variables';

export interface Exported {
  name: string;
  version: string;
  apis: Api[];
  /** What its flags default to. */
  options: CallingOptions;
}

declare const CADENYA_EXPORTED: Exported;
const { name, version, apis, options: defaults } = CADENYA_EXPORTED;

async function run(flags: CallingOptions & TransportOptions): Promise<void> {
  checkTransport(flags);
  const moved = flags.host || flags.baseUrl ? { host: undefined, baseUrl: undefined } : {};
  const header = [...(defaults.header ?? []), ...(flags.header ?? [])];
  const options = withVariables({ ...defaults, ...moved, ...flags, header }, process.env);
  await untilStopped(await listen(new LocalTools(apis, options, process.env), options));
}

const program = new Command(name.replace(/^@.*\//, ''))
  .description(`An MCP server for ${apis.map(({ title }) => title).join(' and ')}`)
  .version(version)
  .option('--base-url <url>', 'where the API is')
  .option('--header <name: value>', 'a header for the API, where {{ secrets.X }} is $X; may repeat', collect)
  .exitOverride()
  .action(run);

withTransportOptions(withCallingOptions(program))
  .parseAsync()
  .catch((error: unknown) => {
    if (error instanceof CommanderError) process.exit(error.exitCode === 0 ? 0 : 2);
    if (!(error instanceof CliError)) throw error;
    tell(`error: ${program.name()}: ${error.message}`);
    process.exit(error.exitCode);
  });
