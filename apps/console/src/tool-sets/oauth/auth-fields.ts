import type { ToolSet, ToolSetAuth } from '@cadenya/sdk';
import { type Field, entryOf, valueAt } from '../../resources/fields';

type Type = ToolSetAuth['spec']['type'];

export const AUTH_TYPES: Record<Type, string> = {
  authorizationCode: 'OAuth, as a person who signs in',
  clientCredentials: 'OAuth, as your application',
  awsSigV4: 'An AWS signature',
};

const AGAIN = 'It is never shown, so give it again with each change.';

const SCOPES: Field = {
  path: 'scopes',
  label: 'Scopes',
  placeholder: 'orders offline_access',
  hint: 'With spaces between them.',
  read: (scopes: string[]) => scopes.join(' '),
  write: (text: string) => (text.trim() ? text.trim().split(/\s+/) : undefined),
};

const RARE: Field[] = [
  { path: 'revocationUrl', label: 'Revocation URL' },
  { path: 'resource', label: 'Resource', hint: 'What tokens are asked for, as in RFC 8707.' },
  {
    path: 'clientAuthentication',
    label: 'How the client secret is sent',
    type: 'choice',
    options: [
      { value: 'client_secret_basic', label: 'In a Basic header' },
      { value: 'client_secret_post', label: 'In the body' },
    ],
  },
  { path: 'parameters', label: 'More parameters', hint: 'Such as audience or access_type.', type: 'pairs' },
];

function clientFields(type: Type, set: ToolSet, auth?: ToolSetAuth): Field[] {
  const [asksUsers, isMcp] = [type === 'authorizationCode', set.spec.adapter.type === 'mcp'];
  // A client that we registered ourselves keeps its secret.
  const hadSecret = auth?.info.hasClientSecret && valueAt(auth, `spec.${type}.clientId`) !== undefined;
  const byIssuer: Field['when'] = ({ endpoints }) => endpoints === 'issuer';
  const byUrls: Field['when'] = ({ endpoints }) => endpoints !== 'issuer';
  const ofUsers = (...fields: Field[]) => (asksUsers ? fields : []);
  return [
    {
      path: 'issuer',
      label: 'Issuer',
      placeholder: 'https://id.example.com',
      hint: isMcp
        ? 'An MCP server usually names its issuer and registers a client, so all of these can stay empty.'
        : undefined,
      required: !isMcp,
      when: byIssuer,
    },
    ...ofUsers({ path: 'authorizationUrl', label: 'Authorization URL', required: true, when: byUrls }),
    { path: 'tokenUrl', label: 'Token URL', required: true, when: byUrls },
    { path: 'clientId', label: 'Client ID', required: !isMcp || !asksUsers },
    {
      path: 'clientSecret',
      label: 'Client secret',
      type: 'secret',
      hint: hadSecret ? AGAIN : undefined,
      required: hadSecret || !asksUsers,
    },
    SCOPES,
    ...ofUsers({
      path: 'shared',
      label: 'Every call uses one shared account',
      hint: 'Otherwise each user connects their own, when an agent first needs it.',
      type: 'flag',
    }),
    ...[
      ...ofUsers({
        path: 'returnUrl',
        label: 'Return URL',
        hint: 'A page of yours that confirms the connection for its signed-in user. The widget needs none.',
      }),
      ...RARE,
    ].map((field): Field => ({
      ...field,
      // What is stored is always shown, since saving replaces it all.
      when: ({ more }) => more === true || valueAt(auth, `spec.${type}.${field.path}`) !== undefined,
    })),
  ];
}

const AWS_FIELDS: Field[] = [
  { path: 'region', label: 'Region', placeholder: 'us-east-1', required: true },
  { path: 'service', label: 'Service', placeholder: 'execute-api', required: true },
  { path: 'accessKeyId', label: 'Access key ID', required: true },
  { path: 'secretAccessKey', label: 'Secret access key', type: 'secret', hint: AGAIN, required: true },
  { path: 'sessionToken', label: 'Session token', type: 'secret', hint: `Only for temporary credentials. ${AGAIN}` },
];

/** The whole setting is sent each time, so what is stored is where each field starts. */
export function authFields(set: ToolSet, auth?: ToolSetAuth): Field[] {
  const isOAuth: Field['when'] = (entries) => entries['spec.type'] !== 'awsSigV4';
  const ofType = (type: Type, fields: Field[]) =>
    fields.map(({ when, ...field }): Field => {
      const placed = { ...field, path: `spec.${type}.${field.path}` };
      const isStored = valueAt(auth, placed.path) !== undefined;
      return {
        ...placed,
        initial: isStored ? entryOf(placed, auth) : undefined,
        // An issuer and URLs can be stored together, and neither may be lost.
        when: (entries) =>
          entries['spec.type'] === type && ((isStored && entries.endpoints === endpoints) || (when?.(entries) ?? true)),
      };
    });
  const stored = auth && (valueAt(auth, `spec.${auth.spec.type}`) as { issuer?: string; tokenUrl?: string });
  const endpoints = stored?.tokenUrl && !stored.issuer ? 'urls' : 'issuer';
  return [
    {
      path: 'spec.type',
      label: 'Calls are made with',
      type: 'choice',
      required: true,
      initial: auth?.spec.type ?? 'authorizationCode',
      options: Object.entries(AUTH_TYPES).map(([value, label]) => ({ value, label })),
    },
    {
      path: 'endpoints',
      label: "The provider's endpoints",
      type: 'choice',
      required: true,
      initial: endpoints,
      options: [
        { value: 'issuer', label: 'Look them up from its issuer' },
        { value: 'urls', label: 'Give each URL' },
      ],
      when: isOAuth,
    },
    ...ofType('authorizationCode', clientFields('authorizationCode', set, auth)),
    ...ofType('clientCredentials', clientFields('clientCredentials', set, auth)),
    ...ofType('awsSigV4', AWS_FIELDS),
    { path: 'more', label: 'Show rarely needed settings', type: 'flag', when: isOAuth },
  ];
}
