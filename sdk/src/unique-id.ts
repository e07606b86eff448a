/** For an idempotency key or an external id. Node 18, and a page served over plain HTTP, have no `randomUUID`. */
export const uniqueId = (): string =>
  globalThis.crypto?.randomUUID?.() ??
  [Date.now(), Math.random(), Math.random()].map((part) => part.toString(36)).join('');
