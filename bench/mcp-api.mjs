// The API behind the MCP servers, in a process of its own. It skips Node's HTTP server to leave the CPU to them.
import { createServer } from 'node:net';

const DOCUMENT = {
  openapi: '3.0.3',
  info: { title: 'Orders', version: '1' },
  servers: [{ url: '/' }],
  paths: {
    '/orders/{id}': {
      get: {
        operationId: 'order',
        summary: 'Gets an order',
        parameters: [{ name: 'id', in: 'path', required: true, schema: { type: 'string' } }],
        responses: { 200: { description: 'The order' } },
      },
    },
  },
};
const ITEMS = JSON.stringify(Array.from({ length: 16 }, (_, id) => ({ id, name: `item ${id}`, note: 'x'.repeat(26) })));
let calls = 0;

function bodyFor(path) {
  if (path === '/openapi.json') return JSON.stringify(DOCUMENT);
  if (path === '/calls') return String(calls);
  calls++;
  return `{"id":"${path.slice('/orders/'.length)}","items":${ITEMS}}`;
}

const server = createServer({ noDelay: true }, (socket) => {
  let unread = '';
  socket.setEncoding('latin1').on('error', () => {});
  socket.on('data', (text) => {
    const heads = (unread + text).split('\r\n\r\n');
    unread = heads.pop();
    for (const head of heads) {
      const body = bodyFor(head.split(' ', 2)[1]);
      socket.write(
        `HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: ${body.length}\r\n\r\n${body}`,
      );
    }
  });
});
server.listen(0, '127.0.0.1', () => console.log(`listening on http://127.0.0.1:${server.address().port}`));
