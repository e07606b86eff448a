// A shop's own website: its sign-in, the route that mints a chat session, and the page with the widget.
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';

const CUSTOMERS = new Map([
  ['1', { name: 'Customer 1', shopToken: 'shop-token-1' }],
  ['2', { name: 'Customer 2', shopToken: 'shop-token-2' }],
]);

const [page, styles, logo] = ['page.html', 'shop.css', 'logo.svg'].map((name) =>
  readFileSync(new URL(name, import.meta.url), 'utf8'),
);

/** Gives the site's request handler. `api` calls Cadenya with the shop's key, which never reaches a browser. */
export function site({ cadenyaUrl, api }) {
  const signedIn = new Map();

  async function mintSession(customerId) {
    const { name, shopToken } = CUSTOMERS.get(customerId);
    const session = await api('POST', '~/widget_sessions', {
      spec: { widgetId: 'shop', tenant: { id: 'shop' }, subject: { id: `customer-${customerId}`, name } },
      secrets: [{ name: 'SHOP_TOKEN', value: shopToken }],
    });
    return session.credentials;
  }

  return async (request, response) => {
    const customerId = signedIn.get(/shop_session=([\w-]+)/.exec(request.headers.cookie ?? '')?.[1]);
    const route = `${request.method} ${request.url}`;

    if (route === 'POST /chat-session') {
      if (!customerId) return response.writeHead(401).end();
      const credentials = await mintSession(customerId).catch(console.error);
      if (!credentials) return response.writeHead(502).end();
      return response
        .writeHead(200, { 'content-type': 'application/json', 'cache-control': 'no-store' })
        .end(JSON.stringify(credentials));
    }

    // A real site checks a password here.
    if (route === 'POST /sign-in') {
      const [chosen, cookie] = [new URLSearchParams(await text(request)).get('customer'), randomUUID()];
      if (CUSTOMERS.has(chosen)) signedIn.set(cookie, chosen);
      return response
        .writeHead(303, { location: '/', 'set-cookie': `shop_session=${cookie}; HttpOnly; SameSite=Lax` })
        .end();
    }

    if (route === 'GET /shop.css') return response.writeHead(200, { 'content-type': 'text/css' }).end(styles);
    if (route === 'GET /logo.svg') return response.writeHead(200, { 'content-type': 'image/svg+xml' }).end(logo);
    if (route !== 'GET /') return response.writeHead(404).end();
    const chat = `<script src="${cadenyaUrl}/widget.js"></script>
      <cadenya-chat session-url="/chat-session" logo="/logo.svg" subheading="Orders, parcels and refunds"
        greeting="Ask about your orders."
        starters='["Order two teapots", "Which orders do I have?", "Refund my kettle"]'></cadenya-chat>`;
    const filled = page
      .replace(
        '<!-- who -->',
        customerId
          ? `Signed in as ${CUSTOMERS.get(customerId).name}.`
          : 'Sign in to order, track a parcel or ask for a refund.',
      )
      .replace('<!-- chat -->', customerId ? chat : '');
    return response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(filled);
  };
}
