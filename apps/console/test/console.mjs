import { setUpLinkOf, signUp, startApp } from '@cadenya/testing';
import { afterAll } from 'vitest';
import { launch, signedInAs, visitIn } from './browser.mjs';

/** A server, its first admin and a browser, for one test file. */
export async function startConsole() {
  const [app, browser] = await Promise.all([startApp(), launch()]);
  afterAll(() => Promise.all([browser.close(), app.stop()]));
  const { url } = app.server;
  const admin = await signUp(app.server, 'admin@example.com', setUpLinkOf(app.server));
  const visit = (path, person = admin, options = {}) =>
    visitIn(browser, url + path, { ...signedInAs(person, url), ...options });
  return { app, admin, visit };
}
