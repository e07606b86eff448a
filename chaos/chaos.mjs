import { setTimeout as sleep } from 'node:timers/promises';
import { startCluster } from './cluster.mjs';
import { Customer } from './customer.mjs';
import { killMidWrite, wakeAfterTakeover } from './drills.mjs';
import { dealFaults, inflict } from './faults.mjs';
import { Ledger } from './ledger.mjs';
import { seeded } from './random.mjs';
import { SAFEGUARDS, buildWithout } from './sabotage.mjs';

const PATIENCE_MS = 30_000;

/** Runs the drills and then the storm, and gives what was counted. `violations` is empty if every promise held. */
export async function runChaos({ seed, objectives, faults, without, onFault = () => {} }) {
  const cluster = await startCluster(without && buildWithout(without.flatMap((name) => SAFEGUARDS[name].edits)));
  const ledger = new Ledger(cluster);
  const giveUp = new AbortController();
  const newCustomer = (name) => {
    ledger.customers.push(new Customer(cluster, `s${seed}-${name}`, giveUp.signal));
    return ledger.customers.at(-1);
  };

  /** Waits for as long as any client hears anything new. */
  async function patiently(work) {
    const heard = () => ledger.customers.reduce((sum, { events }) => sum + events.length, 0);
    let before = -1;
    const watch = setInterval(() => (before === heard() ? giveUp.abort() : (before = heard())), PATIENCE_MS);
    return work.finally(() => clearInterval(watch));
  }

  try {
    await patiently(wakeAfterTakeover(cluster, ledger, newCustomer('frozen')));
    const takeoverSeconds = await patiently(killMidWrite(cluster, ledger, newCustomer('killed')));

    const dealt = dealFaults(seeded(seed), faults);
    const shopping = [];
    await inflict(cluster, dealt, (fault, number) => {
      onFault(fault, number, ledger);
      while (shopping.length < (objectives * (number + 1)) / faults) {
        const customer = newCustomer(shopping.length);
        const [delegates, walksAway] = [shopping.length % 4 === 0, shopping.length % 12 === 0];
        const visit = () => (delegates ? customer.delegate(walksAway) : customer.shop());
        shopping.push(sleep(customer.random.below(fault.delayMs)).then(visit));
      }
    });
    await patiently(Promise.all(shopping));
    await ledger.audit();

    const faultCounts = {};
    for (const { name } of dealt) faultCounts[name] = (faultCounts[name] ?? 0) + 1;
    const { violations, totals, arrivals } = ledger;
    const logs = cluster.nodes.map((node) => node.log());
    return {
      violations,
      objectives: shopping.length,
      writes: arrivals.size,
      ...totals,
      takeoverSeconds,
      faultCounts,
      logs,
    };
  } finally {
    giveUp.abort();
    await cluster.stop();
  }
}
