import { hash } from 'node:crypto';

const NAME_LIMIT = 64;

/** A name made distinct by a short hash of what it stands for, within the length that providers take. */
export const withHash = (name: string, identity: string) =>
  `${name.slice(0, NAME_LIMIT - 7)}_${hash('sha256', identity).slice(0, 6)}`;

export function toolNameOf(text: string): string {
  const name = text.replaceAll(/[^a-zA-Z0-9_-]+/g, '_');
  return name.startsWith('_') || name.endsWith('_') ? name.replaceAll(/^_+(?=.)|(?<=.)_+$/g, '') : name;
}

/** The name of an operation that has none of its own, from its method and path. */
export const fallbackNameOf = (key: string) => toolNameOf(key.replace(/^\w+/, (verb) => verb.toLowerCase()));

export const argumentNameOf = (text: string) =>
  /^[\w.-]+$/.test(text) ? text : text.replaceAll(/[^a-zA-Z0-9_.-]/g, '_') || '_';

export interface Candidate {
  name: string;
  /** What tells it from another of the same name. */
  identity: string;
  /** Keeps its name in a clash. */
  preferred?: boolean;
}

/** Every name that is too long or clashes gets a hash, so that the result does not depend on order. */
export function distinctNames(candidates: Candidate[]): string[] {
  const uses = new Map<string, number>();
  for (const { name } of candidates) uses.set(name, (uses.get(name) ?? 0) + 1);
  const kept = new Set<string>();
  return candidates.map(({ name, identity, preferred }) => {
    const keeps = name.length <= NAME_LIMIT && (uses.get(name) === 1 || (preferred && !kept.has(name)));
    if (keeps) kept.add(name);
    return keeps ? name : withHash(name, identity);
  });
}
