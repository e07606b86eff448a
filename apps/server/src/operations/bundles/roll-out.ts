// Sharing, promoting and rolling back change a variation's roll-out, and the next apply must not undo them. So a label
// remembers what the bundle last said, and only a change to that is carried out.
import type { BundleResource, VariationSpec } from '@cadenya/contract';
import { stringifyJson } from '@cadenya/contract/json';

export const ROLL_OUT_LABEL = 'bundle_roll_out';

type RollOut = Pick<VariationSpec, 'draft' | 'trafficPercent'>;

function wordOf({ draft, trafficPercent }: RollOut): string | undefined {
  if (draft) return 'draft';
  if (trafficPercent !== undefined) return stringifyJson(trafficPercent);
  return draft === false ? 'live' : undefined;
}

const describe = ({ draft, trafficPercent }: RollOut) =>
  draft ? 'a draft' : trafficPercent ? `live with ${stringifyJson(trafficPercent)}% of the traffic` : 'live';

/** Settles the roll-out of a variation that exists, in place. `stated` is its label. Gives what its file does not show. */
export function keepRollOut({ spec, metadata }: BundleResource, stored: RollOut, stated?: string): string | undefined {
  const word = wordOf(spec);
  const isShareLeft = !word && stored.trafficPercent !== undefined && wordOf(stored) === stated;
  const label = isShareLeft ? stated : word;
  if (label) metadata.labels = { ...metadata.labels, [ROLL_OUT_LABEL]: label };
  if (word && word !== stated) return undefined;
  const [inFile, now] = [describe(spec), describe(stored)];
  Object.assign(spec, { draft: stored.draft, trafficPercent: stored.trafficPercent });
  if (isShareLeft) return `stays ${now}, although its file no longer has the share. To end that, write draft: true.`;
  if (!word || inFile === now) return undefined;
  return `stays ${now}, although its file has it ${inFile}: it was changed after that file was applied.`;
}

/** The same for a new one. `isServed` says that its agent has traffic, and a variation that goes on taking it. */
export function startRollOut({ spec, metadata }: BundleResource, isServed: boolean): string | undefined {
  const word = wordOf(spec);
  if (word) metadata.labels = { ...metadata.labels, [ROLL_OUT_LABEL]: word };
  if (!isServed || word === 'draft') return undefined;
  if (word) return `It is ${describe(spec)} at once.`;
  spec.draft = true;
  return 'Its agent already serves traffic, so it starts as a draft. Share or promote it, or write draft: false.';
}

/** Below 1. Traffic must add up after each write, so what takes the rest goes first, then drafts, then the lesser shares. */
export const rankInRollOut = ({ draft, trafficPercent }: BundleResource['spec']) =>
  typeof trafficPercent === 'number' ? 0.5 + Math.min(trafficPercent, 100) / 1000 : draft ? 0.25 : 0;
