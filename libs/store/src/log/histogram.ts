// A histogram of durations is one PostgreSQL `numeric`, with twelve digits for each bucket's count. So `+` and `sum`
// merge histograms, and the empty buckets at either end take no room.
const DIGITS = 12;

/** Each bucket is this much wider than the last, which puts a percentile within 5% of the truth. */
const GROWTH = 1.1;

const bucketOf = (ms: number) => Math.round(Math.log1p(ms) / Math.log(GROWTH));

/** The histogram of one duration. */
export const histogramOf = (ms: number) => `1e${DIGITS * bucketOf(ms)}`;

function countsOf(histogram: string): number[] {
  const counts: number[] = [];
  for (let end = histogram.length; end > 0; end -= DIGITS)
    counts.push(Number(histogram.slice(Math.max(0, end - DIGITS), end)));
  return counts;
}

/** How many durations it holds. */
export const sizeOf = (histogram: string) => countsOf(histogram).reduce((sum, count) => sum + count, 0);

/** For shares between 0 and 1, in milliseconds. Undefined if the histogram is empty. */
export function percentilesOf(histogram: string, shares: number[]): number[] | undefined {
  const [counts, total] = [countsOf(histogram), sizeOf(histogram)];
  if (total === 0) return undefined;
  return shares.map((share) => {
    let below = 0;
    return Math.round(GROWTH ** counts.findIndex((count) => (below += count) >= share * total) - 1);
  });
}
