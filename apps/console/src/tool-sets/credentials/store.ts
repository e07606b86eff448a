import type { Cadenya, ToolSet } from '@cadenya/sdk';
import type { Field } from '../../resources/fields';
import { adapterPatch, fieldsOf, secretKeyOf, secretsNamedIn, without } from '../adapter';

export const VALUE: Field = { path: 'value', label: 'Value', type: 'secret', required: true };

export async function ownSecret(api: Cadenya, id: string, name: string) {
  const all = await api.toolSets.secrets.list(id).all();
  return all.find(({ metadata }) => secretKeyOf(metadata.name) === secretKeyOf(name));
}

export async function setSecret(api: Cadenya, id: string, name: string, value: string): Promise<void> {
  const known = await ownSecret(api, id, name);
  if (known) await api.toolSets.secrets.update(id, known.metadata.id, { spec: { value } });
  else await api.toolSets.secrets.create(id, { metadata: { name }, spec: { value } });
}

/** A map is replaced whole, so it is read again first. A header replaces its namesake in any case. */
export async function putInMap(
  api: Cadenya,
  id: string,
  map: 'headers' | 'securitySecrets',
  key: string,
  value: string,
) {
  const set = await api.toolSets.retrieve(id);
  const others = without(
    fieldsOf(set)[map] ?? {},
    (_, name) => map === 'headers' && name.toLowerCase() === key.toLowerCase(),
  );
  await api.toolSets.update(id, adapterPatch(set, { [map]: { ...others, [key]: value } }));
}

const inHeader = (name: string) => (template: string) => secretsNamedIn(template).includes(name);
const forScheme = (name: string) => (secret: string) => secretKeyOf(secret) === name;

/** The security schemes and the headers that carry a secret. */
export function carriersOf(set: ToolSet, name: string): string[] {
  const { securitySecrets = {}, headers = {} } = fieldsOf(set);
  return [
    ...Object.keys(securitySecrets).filter((scheme) => forScheme(name)(securitySecrets[scheme]!)),
    ...Object.keys(headers).filter((header) => inHeader(name)(headers[header]!)),
  ];
}

export async function stopSending(api: Cadenya, id: string, name: string): Promise<void> {
  const set = await api.toolSets.retrieve(id);
  const { securitySecrets, headers } = fieldsOf(set);
  const fields = {
    ...(securitySecrets && { securitySecrets: without(securitySecrets, forScheme(name)) }),
    ...(headers && { headers: without(headers, inHeader(name)) }),
  };
  await api.toolSets.update(id, adapterPatch(set, fields));
}

/** A user's secret has no fallback, so this decides whether any stored value is used. */
export async function setPerUser(api: Cadenya, id: string, name: string, isPerUser: boolean): Promise<void> {
  const { spec } = await api.toolSets.retrieve(id);
  const others = (spec.perUserSecrets ?? []).filter((one) => secretKeyOf(one) !== name);
  const perUserSecrets = isPerUser ? [...others, name] : others;
  await api.toolSets.update(id, { spec: { perUserSecrets }, updateMask: 'spec.perUserSecrets' });
}
