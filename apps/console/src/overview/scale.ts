/** The marks of an axis, from its top down to zero, at round values. With `isWhole`, none is a fraction. */
export function ticksFor(most: number, isWhole = false): number[] {
  if (most <= 0) return [0];
  const rough = Math.max(most / 3, isWhole ? 1 : 0);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((factor) => factor * unit >= rough)!;
  const count = Math.ceil(most / step);
  return Array.from({ length: count + 1 }, (_, index) => Number(((count - index) * step).toPrecision(12)));
}
