import type { Cadenya, ToolSet } from '@cadenya/sdk';
import { Paper, Stack, Text } from '@mantine/core';
import { FieldForm } from '../../resources/field-form';
import type { Field } from '../../resources/fields';
import { plain } from '../../ui/format';
import { fieldsOf, secretKeyOf } from '../adapter';
import { VALUE, putInMap, setSecret } from './store';

type Needed = NonNullable<NonNullable<ToolSet['info']>['credentialsNeeded']>[number];

const FORMS: Record<string, string> = { basic: 'As user:password.', apiKey: 'It is sent exactly as you give it.' };

const secretNameOf = (text: string) => secretKeyOf(text).replace(/^(?=\d)/, 'S_');

function valueField({ scheme, secret, type, description }: Needed): Field {
  const form = (type && FORMS[type]) ?? 'The token or key alone.';
  const hint = `${form} It is stored as a secret.${description ? ` The API says: ${plain(description)}` : ''}`;
  return { ...VALUE, label: `Credential for ${scheme ?? secret}`, hint };
}

/** A document's schemes are mostly alternatives, so one form offers them all. It stays while any tool lacks one. */
function SchemeForm({ id, schemes }: { id: string; schemes: Needed[] }) {
  const choice: Field = {
    path: 'scheme',
    label: 'How to sign in to the API',
    hint: 'Its document offers several ways. One is usually enough.',
    type: 'choice',
    required: true,
    initial: schemes[0]!.scheme,
    options: schemes.map(({ scheme }) => ({ value: scheme!, label: scheme! })),
    when: () => schemes.length > 1,
  };
  async function save(api: Cadenya, { scheme = schemes[0]!.scheme!, values }: { scheme?: string; values: object }) {
    await setSecret(api, id, secretNameOf(scheme), Object.values(values)[0] as string);
    await putInMap(api, id, 'securitySecrets', scheme, secretNameOf(scheme));
  }
  const values = schemes.map((one, index): Field => ({
    ...valueField(one),
    path: `values.${index}`,
    when: ({ scheme }) => scheme === one.scheme,
  }));
  return <FieldForm fields={[choice, ...values]} submit="Save credential" save={save} />;
}

/** A form for each credential that the set lacks, and one for any other header. */
export function Credentials({ set }: { set: ToolSet }) {
  const { id } = set.metadata;
  const { headers, securitySecrets } = fieldsOf(set);
  const needed = set.info?.credentialsNeeded ?? [];
  const schemes = needed.filter(({ scheme }) => scheme);

  async function addHeader(api: Cadenya, { header, value }: { header: string; value: string }) {
    const name = secretNameOf(header);
    await setSecret(api, id, name, value);
    await putInMap(api, id, 'headers', header, `{{ secrets.${name} }}`);
  }

  const signIn = set.info?.signIn && (set.info.signIn.type === 'awsSigV4' ? 'an AWS signature' : 'an OAuth token');
  const sent = [...Object.keys(securitySecrets ?? {}), ...Object.keys(headers ?? {}), ...(signIn ? [signIn] : [])];
  return (
    <Stack maw={640}>
      {schemes.length > 0 && (
        <Paper withBorder p="md">
          <SchemeForm key={schemes.map(({ scheme }) => scheme).join()} id={id} schemes={schemes} />
        </Paper>
      )}
      {needed
        .filter(({ secret }) => secret)
        .map((one) => (
          <Paper key={one.secret} withBorder p="md">
            <FieldForm
              fields={[valueField(one)]}
              submit="Save credential"
              save={(api, { value }: { value: string }) => setSecret(api, id, one.secret!, value)}
            />
          </Paper>
        ))}
      {needed.length === 0 && (
        <Text size="sm">
          {sent.length > 0
            ? `Calls are sent with: ${sent.join(', ')}.`
            : 'Calls are sent with no credential. If the API needs one, add its header.'}
        </Text>
      )}
      <details>
        <Text component="summary" size="sm" mb="xs">
          Send a secret header with every call
        </Text>
        <FieldForm
          fields={[{ path: 'header', label: 'Header', required: true, initial: 'Authorization' }, VALUE]}
          submit="Add header"
          save={addHeader}
        />
      </details>
    </Stack>
  );
}
