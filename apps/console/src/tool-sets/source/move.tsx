// The server sends stored credentials to a new origin only if the update that moves them gives them again.
import { ApiError, type ToolSet } from '@cadenya/sdk';
import { TextInput } from '@mantine/core';
import type { Field, InputProps } from '../../resources/fields';
import { type AdapterFields, MASK, fieldsOf, secretsNamedIn, without } from '../adapter';

export interface Move {
  credentials: 'send' | 'remove';
  secrets?: Record<string, string>;
}

export const newOriginOf = (error: unknown) =>
  error instanceof ApiError && error.reason === 'ORIGIN_CHANGED' ? error.metadata.origin : undefined;

/** A plain secret field would offer to keep the stored value. */
const SecretAgain = ({ field, entry, onChange }: InputProps<string>) => (
  <TextInput
    label={field.label}
    type="password"
    autoComplete="new-password"
    required
    withAsterisk={false}
    value={entry}
    onChange={({ target }) => onChange(target.value)}
  />
);

export function moveFields({ spec, info }: ToolSet, origin: string): Field[] {
  const shared = info?.secretSources?.flatMap(({ name, level }) => (level === 'LEVEL_WORKSPACE' ? name : [])) ?? [];
  return [
    {
      path: 'move.credentials',
      label: 'Its credentials',
      hint: shared.length > 0 ? `They include the workspace's ${shared.join(', ')}.` : undefined,
      type: 'choice',
      required: true,
      options: [
        { value: 'send', label: `Send them to ${origin}` },
        { value: 'remove', label: 'Remove them from this tool set' },
      ],
    },
    ...(spec.secrets ?? []).map(({ name }): Field => ({
      path: `move.secrets.${name}`,
      label: `Value of ${name}`,
      Input: SecretAgain,
      when: (entries) => entries['move.credentials'] === 'send',
    })),
  ];
}

/** What must go with `changes` for the server to accept the move: more of the adapter, and the set's own secrets. */
export function carrying(set: ToolSet, changes: AdapterFields, { credentials, secrets = {} }: Move) {
  const next = { ...fieldsOf(set), ...changes };
  const isRemoved = credentials === 'remove';
  const fields: AdapterFields = {};
  for (const name of ['headers', 'specHeaders'] as const) {
    const headers = next[name];
    if (!headers) continue;
    const sealed = Object.keys(headers).filter((header) => headers[header] === MASK);
    if (sealed.length > 0 && !isRemoved)
      throw new Error(`Type the value of the header ${sealed.join(', ')} again, in place of the stars.`);
    fields[name] = without(headers, (value) => isRemoved && (value === MASK || secretsNamedIn(value).length > 0));
  }
  if (next.securitySecrets) fields.securitySecrets = isRemoved ? undefined : next.securitySecrets;
  return { fields, secrets: Object.entries(secrets).map(([name, value]) => ({ name, value })) };
}
