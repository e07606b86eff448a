import { isUtf8 } from 'node:buffer';

/** Parts of a secret that are shorter than this are likely ordinary words. */
const SHORTEST_PART = 8;

/** What APIs that take a key as the user name have their callers put in place of a password. */
const STAND_IN_PASSWORD = /^(.?|x+|n\/?a|x-oauth-basic|api[_-]?(token|key)|token|none|null|unused|dummy|blank|empty)$/i;
const ORDINARY_USER = /^(admin(istrator)?|root|user|guest|test|demo|default|anonymous|api([_-]?key)?|token)$/i;
/** Other APIs take any password beside a key. */
const FILLER = /^([a-z_-]{1,16}|\d{1,6})$/i;
const SCHEME_AND_TOKEN = /^(?:basic|bearer|token|negotiate|api-?key|key|ssws|bot) +(\S+)$/i;

/** Whether a value seems to be made by a machine: long, with letters and digits, and no address. */
const looksGenerated = (value: string) =>
  value.length >= 16 && /\d/.test(value) && /[a-z]/i.test(value) && !/[@\s]/.test(value);

/**
 * The secret halves of `user:password`. Beside a real password the user is a name or an account's id, which answers
 * hold and later calls need.
 */
function secretHalves(pair: string): string[] {
  const [user = '', password = ''] = pair.split(/:(.*)/s);
  if (ORDINARY_USER.test(user)) return [password];
  if (STAND_IN_PASSWORD.test(password)) return [user];
  return looksGenerated(user) && FILLER.test(password) ? [user, password] : [password];
}

/** What an API may echo of a header that holds Basic credentials. Nothing for any other value. */
export function basicSecrets(header: string): string[] {
  const encoded = /^\s*basic +(\S+)\s*$/i.exec(header)?.[1];
  if (!encoded) return [];
  const bytes = Buffer.from(encoded, 'base64');
  const pair = bytes.toString(isUtf8(bytes) ? 'utf8' : 'latin1');
  // Some APIs take the pair as it is.
  return [encoded, ...secretHalves(encoded.includes(':') ? encoded : pair)];
}

/** A secret, and the parts of it that an API may echo alone, such as the token of `Bearer <token>`. */
export function secretParts(secret: string): string[] {
  const token = SCHEME_AND_TOKEN.exec(secret)?.[1];
  const parts = (token ?? secret).split(/[\s;,]+|=(?!=|$)/).filter((part) => part.length >= SHORTEST_PART);
  return [secret, token ?? secret, ...parts, ...basicSecrets(secret)];
}
