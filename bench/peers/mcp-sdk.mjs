// One tool on the official SDK's stateless handler, calling its API with undici.
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { McpServer, createMcpHandler } from '@modelcontextprotocol/server';
import { request } from 'undici';
import { z } from 'zod';

const api = process.argv[2];
const inputSchema = z.object({ id: z.string() });

const handler = createMcpHandler(() => {
  const server = new McpServer({ name: 'orders', version: '1' });
  server.registerTool('order', { inputSchema }, async ({ id }) => {
    const { body } = await request(`${api}/orders/${encodeURIComponent(id)}`);
    return { content: [{ type: 'text', text: await body.text() }] };
  });
  return server;
});

const http = createServer(async (incoming, outgoing) => {
  const { method, headers, url } = incoming;
  const answer = await handler.fetch(
    new Request(`http://localhost${url}`, { method, headers, body: await buffer(incoming) }),
  );
  outgoing.writeHead(answer.status, Object.fromEntries(answer.headers)).end(await answer.text());
});
http.listen(0, '127.0.0.1', () => console.error(`http://127.0.0.1:${http.address().port}/mcp`));
