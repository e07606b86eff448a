import { gate, listen, until } from '@cadenya/testing';
import { expect, it, onTestFinished } from 'vitest';
import { VisitorApi } from './visitor-api';

it.each([
  ['expired', { details: [{ reason: 'SESSION_EXPIRED' }] }, 2],
  ['expired, as a stream says it', { reason: 'SESSION_EXPIRED' }, 2],
  ['revoked, whatever the message', { message: 'session expired', details: [{ reason: 'SESSION_REVOKED' }] }, 1],
])('asks for another token by the reason: %s', async (_, body, tokens) => {
  const server = await listen((_request, response) => response.writeHead(403).end(JSON.stringify(body)));
  onTestFinished(server.close);
  let minted = 0;
  const api = new VisitorApi(async () => ({ baseUrl: server.url, token: `token${++minted}` }));

  await expect(api.request('GET', '/v1/conversations')).rejects.toMatchObject({ status: 403 });
  expect(minted).toBe(tokens);
});

it("does not repeat a closed chat's request with the next user's session", async () => {
  const [answer, tokens] = [gate(), []];
  const server = await listen(async ({ path, headers }, response) => {
    if (path === '/v1/conversations') tokens.push(headers.authorization);
    await answer.opened;
    response.writeHead(401).end('{}');
  });
  onTestFinished(server.close);
  const users = ['first', 'second'];
  const api = new VisitorApi(async () => ({ baseUrl: server.url, token: users.shift() }));

  const sent = api.post('/v1/conversations', { body: { message: 'My secret' }, idempotencyKey: 'key' });
  await until(() => tokens.length > 0);
  api.close();
  answer.open();
  await expect(sent).rejects.toMatchObject({ status: 401 });
  expect(tokens).toEqual(['Bearer first']);
});
