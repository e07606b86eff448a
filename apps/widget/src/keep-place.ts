/** A visitor who is this near the end still follows it. */
const AT_END_PX = 40;

/**
 * The log is reversed, and so holds still at its end. For a visitor who has scrolled up, it must hold still at its
 * start instead. A browser's own anchoring is lost when a reply's elements are replaced, and some have none.
 */
export function keepingPlace(log: Element | null, change: () => void): void {
  if (!log || log.scrollTop > -AT_END_PX) return change();
  const { scrollTop, scrollHeight } = log;
  change();
  const growth = log.scrollHeight - scrollHeight;
  if (growth !== 0) log.scrollTop = scrollTop - growth;
}
