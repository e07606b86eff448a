// What the number of tools adds to a run. Under discovery the model searches once, and then makes the same four calls.
import { cadenya } from './contenders.mjs';
import { printTable } from './measure.mjs';
import { cpuPerRun, race } from './race.mjs';
import { printTargets } from './targets.mjs';

const variation = { progressiveDiscovery: {} };
const clientTools = { definitions: [{ name: 'open_page', description: 'Opens a page.' }] };
const [OFFERED, FEW, MANY] = ['20 tools, all offered', '20 tools under discovery', '1,200 tools under discovery'];

const AGENTS = {
  [OFFERED]: (url) => cadenya(url),
  [FEW]: (url) => cadenya(url, { variation }),
  [MANY]: (url) => cadenya(url, { variation, tools: 1200 }),
  'The same, with a client tool': (url) => cadenya(url, { variation, tools: 1200, objective: { clientTools } }),
};

export default () =>
  race(AGENTS, async (measure) => {
    const cpu = await measure({ load: { runs: 640, atOnce: 64, calls: 4 }, of: cpuPerRun, rounds: 3, leadIn: true });
    const ratios = (name) => [FEW, OFFERED].map((base) => (cpu.get(name) / cpu.get(base)).toFixed(2));
    printTable(
      'Many tools',
      ['', 'CPU ms a run', 'Times 20 under discovery', 'Times 20 offered, with no search'],
      [...cpu].map(([name, ms]) => [name, ms.toFixed(1), ...ratios(name)]),
    );
    printTargets(
      [FEW, OFFERED].map((base) => [`${MANY}, against ${base}`, cpu.get(MANY) / cpu.get(base), { atMost: 1.2 }]),
    );
  });
