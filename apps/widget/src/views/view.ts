import type { Chat } from '../chat/chat';
import type { Language } from '../language';
import type { Settings } from '../types';

/** What every template is given. */
export interface View {
  readonly chat: Chat;
  readonly settings: Settings;
  /** Replaced whenever the settings change. */
  readonly language: Language;
  /** A message that is not taken goes back in the box. */
  send(text: string): Promise<void>;
  scrollToEnd(): void;
  focus(): void;
  /** Begins again with a new session, and keeps what is in the box. */
  restart(): void;
}
