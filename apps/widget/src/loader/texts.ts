/** The texts that are needed before the panel has loaded. */
export const LOADER_TEXTS = {
  chat: 'Chat',
  close: 'Close chat',
  unread: 'Chat, {count} unread',
  loading: 'Loading…',
  loadFailed: 'The chat could not be loaded.',
  tryAgain: 'Try again',
};
