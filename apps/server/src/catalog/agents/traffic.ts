// How an agent's traffic is divided: a draft gets none, a share is exact, and the other live variations divide the rest.
import { hash } from 'node:crypto';
import type { Traffic, VariationSpec } from '@cadenya/contract';
import { wrongState } from '../../platform/http/api-error';
import type { VariationRow } from '../references/agents';

type Variation = Pick<VariationRow, 'id' | 'name' | 'spec'>;

export const isLive = ({ spec }: Variation) => !spec.draft;
export const hasShare = ({ spec }: Variation) => spec.trafficPercent !== undefined;
export const takesRest = (variation: Variation) => isLive(variation) && !hasShare(variation);

/** What a variation does, whoever gets it. */
export function withoutRollOut(spec: VariationSpec): VariationSpec {
  const { draft: _, trafficPercent: __, ...rest } = spec;
  return rest;
}

/** In percent. Rounded, so that 33.3, 33.3 and 33.4 leave nothing. */
export const restOf = (all: Variation[]) =>
  Number(all.reduce((rest, { spec }) => rest - (spec.trafficPercent ?? 0), 100).toFixed(6));

const quoted = (variations: Variation[]) => new Intl.ListFormat('en').format(variations.map(({ name }) => `"${name}"`));
const sharesOf = (all: Variation[]) =>
  all.filter(hasShare).map(({ name, spec }) => `"${name}" gets ${spec.trafficPercent}%`);

/** Refuses a division that leaves some of an agent's traffic with nowhere to go, or gives out more than there is. */
export function checkTraffic(all: Variation[], isPublished: boolean): void {
  const [rest, shares] = [restOf(all), sharesOf(all).join(', ')];
  if (rest < 0) throw wrongState(`The shares would add up to ${100 - rest}%: ${shares}. Lower one of them first.`);
  if (!isPublished || all.some(takesRest)) return;
  if (all.some(isLive)) {
    throw wrongState(
      `No variation would take the rest of the traffic: ${shares}. Keep one live with no share, or promote one to give it all.`,
    );
  }
  throw wrongState(
    'A published agent needs a live variation, and this one would have none. Promote a variation first, or keep the agent unpublished.',
  );
}

function describe(all: Variation[]): string {
  const [shares, others] = [sharesOf(all), all.filter(takesRest)];
  const part = shares.length > 0 ? `the other ${restOf(all)}%` : 'all traffic';
  const rest = others.length > 0 ? [`${quoted(others)} ${others.length > 1 ? 'divide' : 'gets'} ${part}`] : [];
  return `${[...shares, ...rest].join(', ') || 'No variation is live'}.`;
}

export function presentTraffic(all: VariationRow[]): Traffic {
  const refOf = ({ id, name }: Variation) => ({ id, name });
  return {
    message: describe(all),
    variations: all.map((row) => ({
      variation: refOf(row),
      draft: !isLive(row),
      percent: takesRest(row) ? restOf(all) : (row.spec.trafficPercent ?? 0),
      takesRest: takesRest(row),
      replaced: isLive(row) ? all.filter(({ id }) => row.replaced?.some((one) => one.id === id)).map(refOf) : [],
    })),
  };
}

/**
 * The variation whose share a user falls in, or undefined for the rest. This is weighted rendezvous hashing: a user
 * stays put, raising a share takes nobody out of it, and each new variation is tried on other users.
 */
export function shareOfUser<T extends Variation>(all: T[], user: string): T | undefined {
  const scoreOf = (id: string, percent: number) => {
    const uniform = (hash('sha256', `${user} ${id}`, 'buffer').readUIntBE(0, 6) + 0.5) / 2 ** 48;
    return percent / -Math.log(uniform);
  };
  const shared = all.filter(hasShare);
  const scores = [...shared.map(({ id, spec }) => scoreOf(id, spec.trafficPercent!)), scoreOf('', restOf(all))];
  return shared[scores.indexOf(Math.max(...scores))];
}

const GOLDEN = (Math.sqrt(5) - 1) / 2;

/**
 * Deals out objectives that have no user. Steps of the golden ratio spread evenly over any stretch, so 10% is
 * close to 10 of each 100, where a random draw would often give 6 or 14.
 */
export class Dealer {
  private point = Math.random();

  next<T extends Variation>(all: T[]): T | undefined {
    this.point = (this.point + GOLDEN) % 1;
    let left = this.point * 100;
    return all.find(({ spec }) => (left -= spec.trafficPercent ?? 0) < 0);
  }
}
