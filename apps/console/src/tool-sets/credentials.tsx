import type { Cadenya, ToolSet } from '@cadenya/sdk';
import { Paper, Stack, Text } from '@mantine/core';
import { useLoad, usePlace } from '../data';
import { FieldForm } from '../resources/field-form';
import type { Field } from '../resources/fields';
import { TrustHost } from '../ui/trust-host';
import { adapterPatch, fieldsOf } from './adapter';

const VALUE: Field = { path: 'value', label: 'Value', type: 'secret', required: true };

const FORMS: Record<string, string> = { basic: 'As user:password.', apiKey: 'It is sent exactly as you give it.' };

const secretNameOf = (text: string) =>
  text
    .toUpperCase()
    .replaceAll(/[^A-Z0-9]+/g, '_')
    .replace(/^(?=\d)/, 'S_');

async function setSecret(api: Cadenya, { metadata: { id } }: ToolSet, name: string, value: string): Promise<void> {
  const known = (await api.toolSets.secrets.list(id).all()).find(({ metadata }) => metadata.name === name);
  if (known) await api.toolSets.secrets.update(id, known.metadata.id, { spec: { value } });
  else await api.toolSets.secrets.create(id, { metadata: { name }, spec: { value } });
}

/** A map is replaced whole, so it is read again first. A header replaces its namesake in any case. */
async function putInMap(api: Cadenya, id: string, map: 'headers' | 'securitySecrets', key: string, value: string) {
  const set = await api.toolSets.retrieve(id);
  const others = Object.entries(fieldsOf(set)[map] ?? {}).filter(
    ([name]) => map !== 'headers' || name.toLowerCase() !== key.toLowerCase(),
  );
  await api.toolSets.update(id, adapterPatch(set, { [map]: { ...Object.fromEntries(others), [key]: value } }));
}

/** A document may send its calls to another host than its own, which has to be trusted too. */
export function UntrustedServer({ set }: { set: ToolSet }) {
  const { account } = usePlace();
  const { id } = set.metadata;
  const { data } = useLoad(
    ['server', id],
    async (api) => {
      const config = (await api.toolSets.tools.list(id, { limit: 1 })).items[0]?.spec.config;
      const url = fieldsOf(set).baseUrl ?? (config?.type === 'openapi' ? config.openapi.serverUrl : undefined);
      return url ? api.trustedEndpoints.verify({ url }) : null;
    },
    { enabled: account.role !== 'ROLE_APPROVER' },
  );
  if (data?.result !== 'RESULT_UNTRUSTED') return null;
  return (
    <Paper withBorder p="md">
      <Stack gap="xs" align="flex-start">
        <Text size="sm">These tools call {data.host}, which is not a trusted endpoint, so every call would fail.</Text>
        <TrustHost host={data.host} />
      </Stack>
    </Paper>
  );
}

/** A form for each credential that the set lacks, and one for any other header. */
export function Credentials({ set }: { set: ToolSet }) {
  const { id } = set.metadata;
  const { headers, securitySecrets } = fieldsOf(set);

  const needed = (set.info?.credentialsNeeded ?? []).map(({ scheme, type, description, secret }) => {
    const name = secret ?? secretNameOf(scheme!);
    async function save(api: Cadenya, { value }: { value: string }) {
      await setSecret(api, set, name, value);
      if (scheme) await putInMap(api, id, 'securitySecrets', scheme, name);
    }
    const form = (type && FORMS[type]) ?? 'The token or key alone.';
    const hint = `${form} It is stored as a secret.${description ? ` The API says: ${description}` : ''}`;
    return (
      <Paper key={scheme ?? secret} withBorder p="md" maw={640}>
        <FieldForm
          fields={[{ ...VALUE, label: `Credential for ${scheme ?? secret}`, hint }]}
          submit="Save credential"
          save={save}
        />
      </Paper>
    );
  });

  async function addHeader(api: Cadenya, { header, value }: { header: string; value: string }) {
    const name = secretNameOf(header);
    await setSecret(api, set, name, value);
    await putInMap(api, id, 'headers', header, `{{ secrets.${name} }}`);
  }

  const sent = [...Object.keys(securitySecrets ?? {}), ...Object.keys(headers ?? {})];
  return (
    <>
      {needed}
      {needed.length === 0 && (
        <Text size="sm">
          {sent.length > 0 ? `Calls are sent with: ${sent.join(', ')}.` : 'The source asks for no credential.'}
        </Text>
      )}
      <details>
        <Text component="summary" size="sm">
          Send a secret header with every call
        </Text>
        <Stack maw={640} mt="xs">
          <FieldForm
            fields={[{ path: 'header', label: 'Header', required: true, initial: 'Authorization' }, VALUE]}
            submit="Add header"
            save={addHeader}
          />
        </Stack>
      </details>
    </>
  );
}
