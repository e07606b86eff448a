// Bundles in scratch folders, and the pieces that their tests share.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { API_KEY, cadenya, scratch } from '@cadenya/testing';

export function bundleOn(app, bundleKey, files) {
  const cwd = scratch();
  writeFileSync(join(cwd, 'cadenya.yaml'), `bundleKey: ${bundleKey}\nbaseUrl: ${app.server.url}\n`);
  /** `null` deletes. */
  function write(changes) {
    for (const [name, content] of Object.entries(changes)) {
      const path = join(cwd, '.cadenya', name);
      mkdirSync(dirname(path), { recursive: true });
      if (content === null) rmSync(path, { recursive: true });
      else writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content));
    }
  }
  write(files);
  const run = (...args) => cadenya(['config', ...args], { cwd, env: { CADENYA_API_KEY: API_KEY } });
  return { cwd, write, run, json: async (...args) => jsonOf(await run(...args, '--display', 'json')) };
}

export const BARE = 'spec:\n  adapter: {type: bare, bare: {}}\n';
export const TOOL = {
  spec: { description: 'Asks', parameters: { type: 'object' }, config: { type: 'bare', bare: {} } },
};
export const variation = (...assignments) => ({
  spec: {
    modelConfig: { modelId: 'demo.demo' },
    assignments: assignments.map(([type, name]) => ({ type, [type]: `external_id:${name}` })),
  },
});
export const stepsOf = ({ stdout, stderr, code }) =>
  code === 0 ? stdout.match(/^\w.*/gm).map((line) => line.replaceAll(/ +/g, ' ')) : stderr;
const jsonOf = ({ stdout, stderr }) => (stdout ? JSON.parse(stdout) : stderr);
export const NO_CHANGE = ['Plan: 0 create, 0 update, 0 delete, 0 detach'];

export const agent = (prompt, more = '') => `---\nstate: published\nmodel: demo.demo\n${more}---\n\n${prompt}\n`;
