import type { Texts } from './texts';

export type {
  Conversation as ConversationSummary,
  ObjectiveFile,
  Page,
  QueuedMessage,
  WidgetConfig,
  WidgetEvent,
} from '@cadenya/contract';

/** The `credentials` of a widget session, as the site's backend passes them on. */
export interface Credentials {
  baseUrl: string;
  token: string;
}

/** A tool that runs in the page. */
export interface ClientTool {
  name: string;
  description?: string;
  parameters?: Record<string, unknown>;
  requiresApproval?: boolean;
  run(values: Record<string, unknown>): unknown;
}

/** What a site sets on the element. */
export interface Settings {
  /** The site's own route that mints a session for whoever is signed in. It gets a POST with the page's cookies. */
  sessionUrl?: string;
  /** In place of `sessionUrl`. Called at first and whenever a token has run out. */
  getCredentials?: () => Promise<Credentials>;
  clientTools?: ClientTool[];
  launcher: boolean;
  open: boolean;
  heading?: string;
  subheading?: string;
  greeting?: string;
  logo?: string;
  starters?: string[];
  texts?: Partial<Texts>;
  /** What visitors read in place of the names of tools and their arguments. */
  labels?: Record<string, string>;
}

// A page that stays open through an upgrade joins the old widget.js to the new panel, so these two may only grow.

/** What widget.js gives the panel. */
export interface Host {
  element: HTMLElement & Settings;
  frame: HTMLElement;
  /** `isAwaited` says that there is or will be something to read, so that the next page connects while closed. */
  report(activity: { unread: number; isAwaited: boolean }): void;
}

/** What the panel gives widget.js. */
export interface MountedPanel {
  /** The settings have changed. */
  update(): void;
  focus(): void;
  unmount(): void;
}
