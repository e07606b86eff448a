// MCP clients that cost little, since on a small machine an ordinary one is most of what would be measured.
import { once } from 'node:events';
import { get } from 'node:http';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';

const REVISION = '2025-03-26';
const HELLO = { protocolVersion: REVISION, capabilities: {}, clientInfo: { name: 'bench', version: '1' } };

const message = (method, params, id) => JSON.stringify({ jsonrpc: '2.0', id, method, params });

/** The text of a server's answer to `tools/list`, over the standard streams of its process. */
export async function listOverStdio(child) {
  child.stdin.write(`${message('initialize', HELLO, 1)}\n`);
  let greeted = false;
  for await (const line of createInterface(child.stdout)) {
    if (greeted) return line;
    greeted = true;
    child.stdin.write(`${message('notifications/initialized')}\n${message('tools/list', {}, 2)}\n`);
  }
  throw new Error(`${child.spawnargs.join(' ')} ended without listing its tools.`);
}

/** One kept-alive connection, as a function from a request's text to its response. */
function connection({ hostname, port }) {
  const socket = connect({ host: hostname, port, noDelay: true }).setEncoding('latin1');
  let [text, waiting] = ['', undefined];
  socket.on('error', () => {}).on('close', () => waiting?.reject(new Error('The server hung up.')));
  socket.on('data', (more) => {
    const start = (text += more).indexOf('\r\n\r\n') + 4;
    if (start < 4) return;
    const [head, body] = [text.slice(0, start), text.slice(start)];
    const length = /content-length: (\d+)/i.exec(head)?.[1];
    if (length ? body.length < Number(length) : !body.endsWith('0\r\n\r\n')) return;
    text = '';
    waiting.resolve({ head, body: length ? body : body.replaceAll(/(^|\r\n)[\da-f]+\r\n/g, '').trim() });
  });
  const send = (request) =>
    new Promise((resolve, reject) => {
      waiting = { resolve, reject };
      socket.write(request);
    });
  return { send, close: () => socket.destroy() };
}

/** A session over Streamable HTTP. An answer may come as JSON, as an event, or on the session's own stream. */
export async function openSession(address, extraHeaders = {}) {
  const url = new URL(address);
  const headers = { host: url.host, accept: 'application/json, text/event-stream', ...extraHeaders };
  const headOf = () =>
    `POST ${url.pathname} HTTP/1.1\r\ncontent-type: application/json\r\n` +
    Object.entries(headers)
      .map(([name, value]) => `${name}: ${value}\r\n`)
      .join('');
  let head = headOf();
  const post = (over, body) => over.send(`${head}content-length: ${body.length}\r\n\r\n${body}`);
  const parse = (body) => JSON.parse(body.slice(body.indexOf('{')));

  const first = connection(url);
  const id = /mcp-session-id: (\S+)/i.exec((await post(first, message('initialize', HELLO, 0))).head)?.[1];
  Object.assign(headers, { 'mcp-protocol-version': REVISION }, id && { 'mcp-session-id': id });
  head = headOf();
  await post(first, message('notifications/initialized'));
  first.close();

  const waiting = new Map();
  const stream = id && get(url, { headers }).on('error', () => {});
  stream?.on('response', (events) =>
    createInterface(events)
      .on('error', () => {})
      .on('line', (line) => {
        const answer = line.startsWith('data:') && parse(line);
        waiting.get(answer.id)?.(answer);
      }),
  );
  // Some servers send nothing on the stream, not even its headers, before they have an answer for it.
  if (stream) await Promise.race([once(stream, 'response'), new Promise((resolve) => setTimeout(resolve, 300))]);

  let asked = 0;
  return {
    /** A connection of its own, which makes one request at a time. */
    lane() {
      const over = connection(url);
      async function ask(method, params) {
        const own = ++asked;
        const streamed = new Promise((resolve) => waiting.set(own, resolve));
        const response = await post(over, message(method, params, own));
        const answer = response.head.startsWith('HTTP/1.1 202') ? await streamed : parse(response.body);
        waiting.delete(own);
        if (!answer.result) throw new Error(`${address} refused ${method}: ${JSON.stringify(answer)}`);
        return answer.result;
      }
      return { ask, close: over.close };
    },
    close: () => stream?.destroy(),
  };
}
