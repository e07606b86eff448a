import { gate, say, startApp, until } from '@cadenya/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { OPEN, launch, logged, startSite } from '../test/site.mjs';

let app, browser, site;

beforeAll(async () => {
  [app, browser] = await Promise.all([startApp(), launch()]);
  site = await startSite(app, browser, await app.agent(), { allowAttachments: true });
});
afterAll(() => Promise.all([browser.close(), app.stop(), site.close()]));

it('says that it is reconnecting, and catches up', async () => {
  const { page, context, ask, send, sees, box, inspect } = await site.visit({ attributes: OPEN });
  const objective = await ask([say('One.'), say('Two.'), say('Three.')], 'Hello');
  await sees('One.');
  await context.setOffline(true);
  await sees('Reconnecting…');
  await inspect('reconnecting');
  await send('Anyone there?');
  await sees('You are offline.');
  expect(await box.inputValue()).toBe('Anyone there?');
  await objective.continue('From elsewhere');
  await context.setOffline(false);
  await sees('Two.');
  await until(async () => (await page.getByRole('status').innerText()) === '');

  await app.server.kill();
  await sees('Reconnecting…');
  await app.server.start();
  await objective.continue('Back again');
  await sees('Three.');
  expect(await page.getByRole('status').innerText()).toBe('');
});

it('tells the visitor what to do, and the developer why', async () => {
  const { page, sees, send, press, errors, signInAs, inspect } = await site.visit({
    user: '',
    attributes: { starters: 'a, b' },
  });
  await sees('Please sign in to chat.');
  await logged(errors, 'POST /session gave no session. Error: It answered 401.');
  await logged(errors, 'starters is ignored');
  await inspect('signed-out');
  await signInAs('late');
  await press('Try again');
  await sees('How can I help?');

  const { spec } = await app.api.get(`~/widgets/${site.widgetId}`);
  await app.api.post(`~/agents/${spec.agentId}:unpublish`);
  await send('Hello');
  await sees('This assistant is not available right now.');
  await logged(errors, "Check that the widget's agent is published");
  expect(await page.getByRole('textbox').inputValue()).toBe('Hello');
  await app.api.post(`~/agents/${spec.agentId}:publish`);

  await site.allow(['https://elsewhere.example.com']);
  await page.reload();
  await logged(errors, `Check that ${site.url} is in the widget's originAllowlist`);
  await site.allow([site.url]);
});

it('follows the conversation again when a visitor who was signed out sends a message', async () => {
  const { page, user, ask, send, sees, signInAs } = await site.visit();
  await ask([say('One.'), say('Two.')]);
  await sees('One.');
  await signInAs('');
  for (let mints = 0; mints < 10; mints++) await site.mint(user);
  await sees('Please sign in to chat.');
  await signInAs(user);
  await send('I am back');
  await sees('Two.');
  expect(await page.getByRole('status').innerText()).toBe('');
});

it('gives back a message that waited behind another, and does not send it into the next conversation', async () => {
  const { page, ask, send, sees, press, box } = await site.visit();
  await ask([say('One.')]);
  await sees('One.');
  const network = gate();
  await page.route('**/*:continue', (route) => network.opened.then(() => route.continue()));
  await send('Cancel that order');
  await send('And refund it');
  await press('New conversation');
  await sees('How can I help?');
  network.open();
  await until(async () => (await box.inputValue()) === 'And refund it', 'the message back in the box');
  expect(app.model.bodiesOf('And refund it')).toEqual([]);
});

it('takes a dropped file, and waits for it before it sends', async () => {
  const { page, sees, button, press, inspect } = await site.visit({ attributes: OPEN });
  const upload = gate();
  await page.route('**/uploads?*', (route) => upload.opened.then(() => route.continue()));
  await button('Attach files').waitFor();
  const dataTransfer = await page.evaluateHandle(() => {
    const transfer = new DataTransfer();
    transfer.items.add(new File(['Paid'], 'receipt.txt'));
    return transfer;
  });
  await page.getByRole('log').dispatchEvent('drop', { dataTransfer });
  await sees('receipt.txt');
  expect(await button('Send').isDisabled()).toBe(true);
  await inspect('uploading');
  upload.open();
  await press('Send');
  await button('Download receipt.txt').waitFor();
});

it('chats at a host of its own, and loads its panel from the server', async () => {
  const { host, port } = new URL(app.server.url);
  await app.server.stop();
  app.server.env.CADENYA_WIDGET_DOMAIN = `chat.localhost:${port}`;
  await app.server.start();
  const hosts = new Map();
  const note = ({ pathname, host: one }) => hosts.set(pathname.split('/')[1], one);
  const prepare = (page) => page.on('request', (sent) => note(new URL(sent.url())));
  const { ask, sees, errors } = await site.visit({ prepare, bypassCSP: true });
  await ask([say('From my own host.')]);
  await sees('From my own host.');
  expect([hosts.get('widget'), hosts.get('v1'), errors]).toEqual([
    host,
    expect.stringContaining('.chat.localhost:'),
    [],
  ]);
});
