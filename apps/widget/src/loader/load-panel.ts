import { logError } from '../log-error';

/** From the build: the panel's file, relative to this script. */
declare const PANEL_PATH: string;

export type PanelModule = typeof import('../panel');

// There is no current script in a module, nor once this file has run.
const script = (document.currentScript ??
  document.querySelector('script[type=module][src*="/widget.js"]')) as HTMLScriptElement | null;

let loading: Promise<PanelModule> | undefined;
let failures = 0;

export function loadPanel(): Promise<PanelModule> {
  const url = new URL(PANEL_PATH, script?.src || location.href);
  // A browser may remember that an address failed to import.
  if (failures > 0) url.search = `retry=${failures}`;
  return (loading ??= (import(url.href) as Promise<PanelModule>).catch((error: unknown) => {
    loading = undefined;
    failures++;
    logError(
      `${url.href} did not load. Load widget.js from your Cadenya server, let /widget/ through any proxy in front ` +
        "of it, and allow its origin in the page's script-src.",
      error,
    );
    throw error;
  }));
}
