const HIGHEST_K = 20;

/** C(passed, k) / C(trials, k): the chance that k of the trials, drawn without replacement, all passed. */
function allPass(passed: number, trials: number, k: number): number {
  let chance = 1;
  for (let drawn = 0; drawn < k; drawn++) chance *= Math.max(0, passed - drawn) / (trials - drawn);
  return chance;
}

/** pass^1, pass^2 and so on, as the mean over tasks, up to the number of trials that every task has. */
export function passK(groups: { passed: number; trials: number }[]): number[] {
  const tasks = groups.filter(({ trials }) => trials > 0);
  if (tasks.length === 0) return [];
  const length = Math.min(HIGHEST_K, ...tasks.map(({ trials }) => trials));
  return Array.from(
    { length },
    (_, at) => tasks.reduce((sum, { passed, trials }) => sum + allPass(passed, trials, at + 1), 0) / tasks.length,
  );
}
