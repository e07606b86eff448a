import { writeFileSync } from 'node:fs';
// How a fenced block is run, by its language. Each runner gives what the block printed or was answered.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { format } from 'node:util';
import * as sdk from '@cadenya/sdk';
import { CLI, ROOT, launch, scratch } from '@cadenya/testing';
import { transform } from 'sucrase';

const AsyncFunction = (async () => {}).constructor;

/** A command that would serve for ever is stopped once it listens. An answer of 400 or more fails `curl`. */
const PRELUDE = `
set -euo pipefail
cadenya() {
  case "$*" in
    serve) serving "$@" ;;
    'mcp serve'*--http*) serving "$@" --port 0 ;;
    *) "$NODE" "$CLI" "$@" ;;
  esac
}
serving() {
  : >serving.log
  "$NODE" "$CLI" "$@" >serving.log 2>&1 &
  until grep -E 'listening on|Serving .* at' serving.log; do
    kill -0 $! || { cat serving.log >&2; return 1; }
    sleep 0.1
  done
  kill $! && wait $! || true
}
curl() { command curl --no-buffer --silent --show-error --fail-with-body "$@"; }
`;

/** Programs that open a browser, which here do nothing. */
function withoutBrowser() {
  const folder = scratch();
  for (const name of ['xdg-open', 'open']) writeFileSync(join(folder, name), '#!/bin/sh\n', { mode: 0o755 });
  return `${folder}:${process.env.PATH}`;
}

async function execute(program, args, { folder, env }, meanwhile) {
  const running = launch(program, args, {
    cwd: folder,
    env: { ...env, NODE: process.execPath, CLI, PATH: withoutBrowser() },
  });
  running.child.stdin.end();
  await meanwhile?.(running);
  const code = await running.closed;
  if (code !== 0) throw new Error(`It exited with ${code}:\n${running.stdout}${running.stderr}`);
  return running.stdout + running.stderr;
}

export const shell = (text, reader, meanwhile) => execute('bash', ['-c', PRELUDE + text], reader, meanwhile);

/** Runs in this process, with the reader's environment in place of its own. `client` and `reader.given` are in scope. */
export async function script(text, reader) {
  const { CADENYA_BASE_URL: baseUrl, CADENYA_API_KEY: apiKey } = reader.env;
  class Cadenya extends sdk.Cadenya {
    constructor(options) {
      super({ baseUrl, apiKey, ...options });
    }
  }
  const modules = { '@cadenya/sdk': { ...sdk, Cadenya } };
  for (const [, name] of text.matchAll(/ from '(.+)'/g))
    modules[name] ??= await import(name === 'cadenya/mcp' ? pathToFileURL(join(ROOT, 'dist/mcp.js')).href : name);

  let printed = '';
  const scope = {
    client: reader.client,
    mayRepeat: sdk.mayRepeat,
    require: (name) => modules[name],
    console: { log: (...values) => (printed += `${format(...values)}\n`) },
    process: { stdout: { write: (piece) => (printed += piece) } },
    ...reader.given,
  };
  const { code } = transform(text, { transforms: ['typescript', 'imports'] });
  // The inner block lets a sample declare a name that is also given.
  const returned = await new AsyncFunction(...Object.keys(scope), `{${code}\n}`)(...Object.values(scope));
  return printed + (returned ?? '');
}

/** Requests apart by blank lines, each a line such as `POST ~/agents` and then its body. */
export async function http(text, { api }) {
  const answers = [];
  for (const request of text.split(/\n\n(?=[A-Z]+ )/)) {
    const [, method, path, body] = /^(\w+) (\S+)\s*(.*)$/s.exec(request);
    answers.push(await api[method.toLowerCase()](path, body || undefined));
  }
  return JSON.stringify(answers);
}

const FILE_NAME = /^# (\S+\.yaml)\n/;
const BY_LANGUAGE = {
  sh: shell,
  ts: script,
  js: script,
  http,
  python: (text, reader) => execute('python3', ['-c', text], reader),
};

/** Undefined for a block that is only part of something, such as a field of a request. Its page says what to do with it. */
export function runnerOf({ lang, text }) {
  const [, file] = (lang === 'yaml' && FILE_NAME.exec(text)) || [];
  return file ? (content, reader) => reader.write(file, content) : BY_LANGUAGE[lang];
}
