import { distance } from 'fastest-levenshtein';

const editsBetween = (a: string, b: string) => distance(a.toLowerCase(), b.toLowerCase());

/** The candidate that a mistyped name most likely stands for. Undefined only if there are none. */
export function nearest(name: string, candidates: Iterable<string>): string | undefined {
  let best: { candidate: string; edits: number } | undefined;
  for (const candidate of candidates) {
    const edits = editsBetween(name, candidate);
    if (!best || edits < best.edits) best = { candidate, edits };
  }
  return best?.candidate;
}

/** Close enough that one was probably meant as the other. */
export const isNear = (a: string, b: string) => editsBetween(a, b) <= Math.max(2, a.length / 4);
