import { hash } from 'node:crypto';
import type { FastifyReply } from 'fastify';

const STYLE = `
:root { color-scheme: light dark; font: 1rem/1.5 system-ui, sans-serif; background: light-dark(#f4f5f8, #121318) }
main { max-width: 26rem; margin: 10vh auto; padding: 1.75rem; border-radius: 1rem; background: light-dark(#fff, #1e2028); box-shadow: 0 2px 16px #0002 }
h1 { margin-top: 0; font-size: 1.3rem; line-height: 1.3; overflow-wrap: anywhere }
button, a { display: inline-block; font: inherit; font-weight: 600; padding: .65rem 1.4rem; border: 0; border-radius: .6rem; background: #3b5bdb; color: #fff; text-decoration: none; cursor: pointer }
code { display: block; padding: .75rem; border: 1px solid GrayText; border-radius: .6rem; overflow-wrap: anywhere; user-select: all }`;

/** The first press spends the link, so the second of a double click would replace the provider's page with an error. */
const SUBMIT_ONCE = `
let isSent = false;
addEventListener('pageshow', () => (isSent = false));
addEventListener('submit', (event) => (isSent ? event.preventDefault() : (isSent = true)));`;

/** Hands the code to the chat that opened this window, if that is on one of the widget's own origins. */
const HAND_OVER = `
const { textContent: code, dataset } = document.querySelector('code');
for (const origin of JSON.parse(dataset.origins)) opener?.postMessage({ type: 'cadenya.connect', code }, origin);`;

const allow = (source: string) => `'sha256-${hash('sha256', source, 'base64')}'`;

export const PRIVATE_HEADERS = { 'cache-control': 'no-store', 'referrer-policy': 'no-referrer' };

const HEADERS = {
  ...PRIVATE_HEADERS,
  'content-type': 'text/html; charset=utf-8',
  'content-security-policy': `default-src 'none'; style-src ${allow(STYLE)}; script-src ${allow(SUBMIT_ONCE)} ${allow(HAND_OVER)}; frame-ancestors 'none'`,
  'x-content-type-options': 'nosniff',
};

const escaped = (text: string) => text.replaceAll(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);

function show(reply: FastifyReply, status: number, title: string, body: string): void {
  const head = `<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>${escaped(title)}</title>`;
  const page = `<!doctype html><html lang="en">${head}<style>${STYLE}</style><main><h1>${escaped(title)}</h1>${body}</main>`;
  void reply.status(status).headers(HEADERS).send(page);
}

export function showInvitation(reply: FastifyReply, service: string, provider: string, scopes: string[]): void {
  const access = scopes.length > 0 ? ` It asks for: ${escaped(scopes.join(', '))}.` : '';
  show(
    reply,
    200,
    `Connect your account to ${service}`,
    `<p>You will sign in at <strong>${escaped(provider)}</strong>, so that an assistant can act for you there.${access}</p>` +
      '<p>Go on only if you asked for this link yourself.</p><form method="post"><button>Continue</button></form>' +
      `<script>${SUBMIT_ONCE}</script>`,
  );
}

export function showCode(reply: FastifyReply, code: string, origins: string[]): void {
  show(
    reply,
    200,
    'One more step',
    '<p>Go back to where you started. If it asks for a code, give it this one:</p>' +
      `<code data-origins="${escaped(JSON.stringify(origins))}">${escaped(code)}</code>` +
      '<p><strong>Do not send it to anyone.</strong> If someone else gave you the link, it would let them use your account.</p>' +
      `<script>${HAND_OVER}</script>`,
  );
}

export const showDeadLink = (reply: FastifyReply) =>
  show(
    reply,
    400,
    'Nothing was connected',
    '<p>This link has been used or has expired.</p>' +
      '<p>Close this window and start again where you came from. In a chat, press Connect for a new link.</p>',
  );

export const showRefusal = (reply: FastifyReply, service: string, cause: string, againUrl: string) =>
  show(
    reply,
    400,
    'Nothing was connected',
    `<p>Your account at ${escaped(service)} stays as it was. ${escaped(cause)}</p><a href="${escaped(againUrl)}">Try again</a>`,
  );
