import { startApp } from '@cadenya/testing';
import { DRIVERS } from './channels.mjs';
import { violationsOf } from './violations.mjs';
import { buildWorld } from './world.mjs';

const AT_ONCE = 6;

/** Plays cases against one server, until `isEnough` holds of one's violations. */
export async function play(cases, { program, isEnough = () => false } = {}) {
  const app = await startApp({}, program);
  const [waiting, played] = [[...cases], []];
  async function work() {
    for (let one; (one = waiting.shift());) {
      const world = await buildWorld(app, one);
      await DRIVERS[one.channel](one, world).finally(world.api.close);
      const violations = violationsOf(one, world);
      played.push({ ...one, violations, record: world.record, reports: world.reports });
      if (isEnough(violations)) waiting.length = 0;
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, work)).finally(() => app.stop());
  return played;
}
