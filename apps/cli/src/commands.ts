import { Argument, type Command } from 'commander';
import { addApiCommands, groupOf } from './api/register';
import type { BundleOptions } from './bundles/command';
import type { ExportOptions } from './bundles/export';
import { addCasesCommands } from './cases/command';
import type { ChatOptions } from './chat';
import { CONFIG_KEYS, type Config } from './connection/files';
import { type ConnectionOptions, connected } from './connection/options';
import { addEvalCommand } from './eval/command';
import { collect } from './local/options';
import type { ImportOptions } from './memory/import';
import type { TemporaryOptions } from './temporary/create';
import type { TestOptions } from './test-model';

const add = (parent: Command, name: string, description: string) => parent.command(name).description(description);

function addAuth(auth: Command): void {
  const load = () => import('./auth/auth');
  connected(
    add(auth, 'login', "sign in through a browser, claiming this folder's temporary workspace").option(
      '--no-browser',
      'only print the link',
    ),
  ).action(async (options: ConnectionOptions & { browser: boolean }) => (await load()).login(options));
  connected(add(auth, 'logout', 'end the stored login')).action(async (options: ConnectionOptions) =>
    (await load()).logout(options),
  );
  connected(add(auth, 'status', 'say which credential is in use; always exits 0')).action(
    async (options: ConnectionOptions) => (await load()).status(options),
  );
}

function addConfig(config: Command): void {
  const load = () => import('./connection/settings');
  const keyed = (name: string, description: string) =>
    add(config, name, description)
      .addArgument(new Argument('<key>').choices(CONFIG_KEYS))
      .option('--profile <name>', 'or CADENYA_PROFILE');
  keyed('set', 'store a setting')
    .argument('<value>')
    .action(async (key: keyof Config, value: string, options: ConnectionOptions) =>
      (await load()).set(key, value, options),
    );
  keyed('get', 'print a setting').action(async (key: keyof Config, options: ConnectionOptions) =>
    (await load()).get(key, options),
  );
  keyed('unset', 'remove a setting').action(async (key: keyof Config, options: ConnectionOptions) =>
    (await load()).unset(key, options),
  );
  connected(add(config, 'list', 'print the stored settings')).action(async (options: ConnectionOptions) =>
    (await load()).list(options),
  );

  for (const [name, description] of [
    ['validate', "check a bundle's files, with no server"],
    ['plan', 'show what applying a bundle would change'],
    ['apply', 'make the workspace match a bundle'],
  ] as const) {
    const command = add(config, name, description)
      .option('-C, --directory <path>', 'where cadenya.yaml is', '.')
      .option('--bundle-key <key>', 'or CADENYA_BUNDLE_KEY, or bundleKey in cadenya.yaml')
      .option('--allow-empty', 'accept a bundle with no files, which deletes all that it owns');
    if (name !== 'validate') {
      command
        .option('--adopt', 'take over resources of the same names that no bundle owns')
        .option('--drafts-only', 'for CI: refuse the bundle if it would change anything that is live');
    }
    if (name === 'plan') command.option('--exit-code', 'exit 5 if the workspace differs from the bundle');
    connected(command).action(async (options: BundleOptions) => (await import('./bundles/command'))[name](options));
  }
  const exporting = add(config, 'export', 'write the workspace as a bundle, with no secrets')
    .option('-C, --directory <path>', 'where to write it; no file is overwritten', '.')
    .option('--bundle-key <key>', "by default that of the workspace's one bundle, or else `workspace`")
    .option('--include-subject-data', 'also the cases that have a tenant or a subject');
  connected(exporting).action(async (options: ExportOptions) =>
    (await import('./bundles/export')).exportBundle(options),
  );
}

function addMemory(memory: Command): void {
  const command = add(memory, 'import', "make a folder's Markdown, HTML, text and PDF articles searchable by passage")
    .argument('<folder>')
    .option('--layer <id>', "the memory layer, which is made if need be; by default the import's name")
    .option('--name <name>', "tells this import from others in the layer; by default the folder's name")
    .option('--dry-run', 'report what would change, and write nothing')
    .option('--force', 'go on even if most of what was imported would be removed');
  connected(command).action(async (folder: string, options: ImportOptions) =>
    (await import('./memory/import')).importFolder(folder, options),
  );
}

function addTemporary(workspaces: Command): void {
  const create = add(workspaces, 'create', 'make a temporary workspace, with no account')
    .requiredOption(
      '--temporary',
      'it is erased unless someone claims it; for a lasting one, see workspace-admin create',
    )
    .option('--name <name>')
    .option('--expire-after <duration>', 'from 1h to 24h, which is the default')
    .option('--fresh', 'make a new one even if this folder has one')
    .option('--allow <host:port>', 'let it reach this host, on a local server; may repeat', collect)
    .option('--new-base-url <url>', 'where to ask for it, if not at the base URL; or CADENYA_NEW_BASE_URL');
  connected(create).action(async (options: TemporaryOptions) =>
    (await import('./temporary/create')).createTemporary(options),
  );
  const allow = add(
    workspaces,
    'allow-hosts',
    "let the workspace's account reach more hosts, on this machine's own server",
  );
  connected(allow.argument('<host:port...>')).action(async (hosts: string[], options: ConnectionOptions) =>
    (await import('./temporary/allow-hosts')).allowHosts(hosts, options),
  );
  connected(
    add(workspaces, 'claim-status', "say whether this folder's temporary workspace is claimed").option(
      '--wait',
      'until it is claimed or expires',
    ),
  ).action(async (options: ConnectionOptions & { wait?: boolean }) =>
    (await import('./temporary/claim-status')).claimStatus(options),
  );
}

/** The commands that talk to a server. */
export function addClientCommands(program: Command, args: string[]): void {
  const chat = add(program, 'chat', 'talk to an agent, deciding its approvals here')
    .argument('<agent>', 'an id or an external id')
    .argument('[message]', 'send this and exit; otherwise each line of input is a message')
    .option('--objective-id <id>', 'continue this objective')
    .option('--secret <NAME=VALUE>', "an end user's secret; the value may be @file; may repeat", collect)
    .option('--pin <NAME=VALUE>', 'a pinned parameter; may repeat', collect)
    .option('--attach <path>', 'a file for the first message; may repeat', collect)
    .option('--tenant <id>', 'your id for the organization that the objective is for')
    .option('--subject <id>', 'your id for the person, within --tenant')
    .option('--memory-key <key>', 'objectives with the same key share what the agent remembers')
    .option('--memory-layer <id>', 'also read this memory layer; may repeat', collect)
    .option('--variation-id <id>', 'run this variation of the agent')
    .option('--data <NAME=VALUE>', "a value for the system prompt's template; may repeat", collect)
    .option('-y, --yes', 'approve every call without asking');
  connected(chat).action(async (agent: string, message: string | undefined, options: ChatOptions) =>
    (await import('./chat')).chat(agent, message, options),
  );
  add(program, 'init', 'write a small bundle to start from: an agent, a tool and a suite')
    .argument('[folder]', 'no file in it is overwritten', '.')
    .option('--bundle-key <key>', "by default the folder's name")
    .action(async (folder: string, options: { bundleKey?: string }) =>
      (await import('./bundles/init')).init(folder, options),
    );
  addEvalCommand(program);
  addCasesCommands(add(program, 'cases', 'keep and import conversations for `eval` to replay'));
  addMemory(add(program, 'memory', 'import articles for agents to search'));
  addAuth(add(program, 'auth', 'sign in and out'));
  addConfig(add(program, 'config', 'stored settings, and bundles of resources kept in files'));
  add(program, 'stop', 'stop the local server that was started in the background').action(async () =>
    (await import('./temporary/local-server')).stopLocalServer(),
  );
  add(program, 'schema', "list the API commands, or print one's JSON Schema")
    .argument('[command...]')
    .action(async (words: string[]) => (await import('./api/schema')).schema(words));

  program.commandsGroup('API commands:');
  addTemporary(groupOf(program, 'workspaces'));
  addApiCommands(program, args);
  const test = add(groupOf(program, 'models'), 'test', "check a model against its provider, at the key's cost")
    .argument('<model>', 'an id, or <key>.<model>')
    .option('--check <name>', 'only tools, parallel-calls, search, thinking, image or cache; may repeat', collect);
  connected(test).action(async (model: string, options: TestOptions) =>
    (await import('./test-model')).testModel(model, options),
  );
}
