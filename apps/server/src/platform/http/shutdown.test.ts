import { once } from 'node:events';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { API_KEY, startServer, until } from '@cadenya/testing';
import { expect, it, onTestFinished } from 'vitest';

const BODY = '{"url": "example.com"}';

it('answers a request that is under way at SIGTERM, refuses the next, and waits for no client that lingers', async () => {
  const server = await startServer();
  onTestFinished(() => server.kill());

  /** A keep-alive request whose headers the server has read. Its client never closes the connection. */
  async function begin() {
    const socket = connect(Number(server.env.PORT), '127.0.0.1');
    const headers = `host: localhost\r\nauthorization: Bearer ${API_KEY}\r\ncontent-length: ${BODY.length}`;
    socket.write(`POST /v1/account/trusted_endpoints:verify HTTP/1.1\r\n${headers}\r\nexpect: 100-continue\r\n\r\n`);
    await once(socket, 'readable');
    return { socket, received: text(socket) };
  }
  const [prompt, stalled] = [await begin(), await begin()];

  const stopped = server.stop();
  const isClosed = () =>
    fetch(`${server.url}/healthz`).then(
      () => false,
      () => true,
    );
  await until(isClosed);
  prompt.socket.write(`${BODY}GET /v1/account HTTP/1.1\r\nhost: localhost\r\n\r\n`);

  expect(await prompt.received).toMatch(/200 OK[^]*RESULT_UNTRUSTED[^]*503 [^]*"code":14/);
  expect(await stalled.received).not.toContain('200 OK');
  expect(await stopped).toBe(0);
});
