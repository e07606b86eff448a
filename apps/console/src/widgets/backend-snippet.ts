import type { SecretSource } from '@cadenya/sdk';

export interface Needs {
  /** The workspace's address in the API. */
  workspaceUrl: string;
  widgetId: string;
  pins: string[];
  secrets: SecretSource[];
}

const isIdentifier = (name: string) => /^[A-Za-z_$][\w$]*$/.test(name);
const quoted = (text: string) => (/^[\w .:/-]*$/.test(text) ? `'${text}'` : JSON.stringify(text));

/** A guess at where the app keeps a value: `SHOP_TOKEN` and `shop_token` become `user.shopToken`. */
function onUser(name: string): string {
  const property = (/[a-z]/.test(name) ? name : name.toLowerCase()).replaceAll(/[\W_]+(\w?)/g, (_, next: string) =>
    next.toUpperCase(),
  );
  return isIdentifier(property) ? `user.${property}` : `user[${quoted(name)}]`;
}

/** A secret that no level has can only come from the user. */
export const isUsersOwn = ({ level }: SecretSource) => level === undefined || level === 'LEVEL_USER';

/** An Express route that needs no package. It throws for a user who lacks a pin, who would else go unconfined. */
export function backendSnippet({ workspaceUrl, widgetId, pins, secrets }: Needs): string {
  const pinned = pins.map((name) => `${isIdentifier(name) ? name : quoted(name)}: ${onUser(name)}.toString()`);
  const own = secrets.filter(isUsersOwn).map(({ name }) => `{ name: ${quoted(name)}, value: ${onUser(name)} }`);
  const pinsLine = pinned.length > 0 ? `\n          pinnedParameters: { ${pinned.join(', ')} },` : '';
  const secretsLine = own.length > 0 ? `\n        secrets: [${own.join(', ')}],` : '';
  return `app.post('/chat-session', async (request, response, next) => {
  const { user } = request; // Whoever your app has signed in.
  if (!user) return response.sendStatus(401);
  try {
    const answer = await fetch(${quoted(`${workspaceUrl}/widget_sessions`)}, {
      method: 'POST',
      headers: {
        authorization: 'Bearer ' + process.env.CADENYA_API_KEY,
        'content-type': 'application/json',
      },
      body: JSON.stringify({
        spec: {
          widgetId: ${quoted(widgetId)},
          tenant: { id: user.organizationId ?? 'default' },
          subject: { id: user.id },${pinsLine}
        },${secretsLine}
      }),
    });
    if (!answer.ok) throw new Error(await answer.text());
    response.json((await answer.json()).credentials);
  } catch (error) {
    next(error);
  }
});`;
}
