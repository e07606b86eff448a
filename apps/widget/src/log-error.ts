/** A visitor is told what to do next. The site's developer is told the cause and the fix, here. */
export const logError = (message: string, ...details: unknown[]) =>
  console.error('%s', `[cadenya-chat] ${message}`, ...details);
