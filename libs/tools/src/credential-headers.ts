/** Headers whose literal values are kept like secrets. */
export const isCredentialHeader = (name: string) =>
  /auth|token|key|secret|cookie|passw|credential|session|signature|jwt/i.test(name);

/** The last word of a name that says whose a credential is or how it is used, as in `X-Auth-User`. */
const DESCRIPTIVE_WORDS = new Set(
  `account algorithm app application audience author client domain email env environment expires format group issuer
  keep lang language layout locale login method mode name org organization project provider realm region role roles
  scheme scope scopes source strategy tenant timeout ttl type user username version`.split(/\s+/),
);
const SWITCH = /^(true|false|yes|no|on|off|none|null|auto|default|enabled|disabled|required|optional)$/i;
const SHORT_WORD = /^[A-Za-z][a-z]{0,7}$/;

/** Whether a header that was given literally is a credential. When in doubt, it is. */
export function holdsCredential(name: string, value: string): boolean {
  if (!isCredentialHeader(name) || SWITCH.test(value.trim())) return false;
  const lastWord = name.toLowerCase().split(/[-_]/).at(-1)!;
  return /secret|passw/i.test(name) || !DESCRIPTIVE_WORDS.has(lastWord) || !SHORT_WORD.test(value.trim());
}
