import { fileURLToPath } from 'node:url';
import { launch as run } from '@cadenya/testing';
import { expect, it, onTestFinished } from 'vitest';
import { launch } from '../../apps/console/test/browser.mjs';

it('takes an order with no model key, and claims none that was declined', async () => {
  const example = run(process.execPath, [fileURLToPath(new URL('start.mjs', import.meta.url))], { env: { PORT: '0' } });
  onTestFinished(() => example.stop());
  const [[, url], browser] = await Promise.all([example.printed(/The shop is at (\S+)/), launch()]);
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(url);
  await page.getByRole('button', { name: 'Sign in as Customer 1' }).click();
  await page.getByText('Ask about your orders.').waitFor();
  const log = page.getByRole('log');
  const say = async (text, answer, decision) => {
    await page.getByRole('textbox', { name: 'Message' }).fill(text);
    await page.keyboard.press('Enter');
    if (decision) await page.getByRole('button', { name: decision }).click();
    await log.getByText(answer).waitFor();
  };

  await say('I would like a kettle', 'That was not approved, so I did not do it.', 'Deny');
  await say('Order two teapots', 'A-1004 is placed, with product teapot, quantity 2 and total 48.00.', 'Approve');
  await say('Which orders do I have?', 'I found 3 orders');
  expect(await log.innerText()).toMatch(/scripted demo model[^{}]*$/);
  const folder = process.env.SCREENSHOTS;
  if (folder) await page.screenshot({ path: `${folder}/shop.png` });
});
