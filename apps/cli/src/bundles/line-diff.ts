export interface DiffLine {
  sign: ' ' | '-' | '+';
  text: string;
}

const CONTEXT = 2;
/** Past this many pairs of lines, what differs is shown as replaced whole. */
const MOST_PAIRS = 16_000_000;

const marked = (sign: DiffLine['sign'], lines: string[]) => lines.map((text) => ({ sign, text }));

/** By a longest common subsequence. */
function align(before: string[], after: string[]): DiffLine[] {
  if (before.length * after.length > MOST_PAIRS) return [...marked('-', before), ...marked('+', after)];
  const width = after.length + 1;
  const common = new Uint16Array((before.length + 1) * width);
  const at = (i: number, j: number) => common[i * width + j]!;
  for (let i = before.length - 1; i >= 0; i--)
    for (let j = after.length - 1; j >= 0; j--)
      common[i * width + j] = before[i] === after[j] ? at(i + 1, j + 1) + 1 : Math.max(at(i + 1, j), at(i, j + 1));
  const lines: DiffLine[] = [];
  let [i, j] = [0, 0];
  while (i < before.length && j < after.length) {
    if (before[i] === after[j]) {
      lines.push({ sign: ' ', text: before[i++]! });
      j++;
    } else if (at(i + 1, j) >= at(i, j + 1)) lines.push({ sign: '-', text: before[i++]! });
    else lines.push({ sign: '+', text: after[j++]! });
  }
  return [...lines, ...marked('-', before.slice(i)), ...marked('+', after.slice(j))];
}

export function diffLines(before: string[], after: string[]): DiffLine[] {
  const most = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < most && before[head] === after[head]) head++;
  while (head + tail < most && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const middle = (lines: string[]) => lines.slice(head, lines.length - tail);
  return [
    ...marked(' ', before.slice(0, head)),
    ...align(middle(before), middle(after)),
    ...marked(' ', before.slice(before.length - tail)),
  ];
}

/** The changed lines with a little around them. An ellipsis stands for the rest. */
export function hunksOf(lines: DiffLine[]): string[] {
  const isShown = (at: number) =>
    lines.slice(Math.max(0, at - CONTEXT), at + CONTEXT + 1).some(({ sign }) => sign !== ' ');
  return lines.flatMap(({ sign, text }, at) => {
    if (isShown(at)) return `${sign} ${text}`;
    return at === 0 || isShown(at - 1) ? '  …' : [];
  });
}
