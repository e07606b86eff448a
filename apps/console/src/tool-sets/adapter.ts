import type { InsightsPreviewToolSetParams, ToolSet } from '@cadenya/sdk';

export type Policy = NonNullable<InsightsPreviewToolSetParams['policy']>;

export type AdapterFields = Omit<Policy, 'overlays'> & {
  url?: string;
  baseUrl?: string;
  stdioServer?: string;
  headers?: Record<string, string>;
  specHeaders?: Record<string, string>;
  securitySecrets?: Record<string, string>;
  justInTime?: { enabled?: boolean };
};

/** What the server shows in place of a header's value that it keeps sealed. */
export const MASK = '********';

/** The fields of whichever adapter a set has. */
export const fieldsOf = ({ spec: { adapter } }: ToolSet) =>
  (adapter as Record<string, unknown>)[adapter.type] as AdapterFields;

/** Its tools come from a document or a server, and are not written here. */
export const hasSource = ({ spec: { adapter } }: ToolSet) => adapter.type === 'openapi' || adapter.type === 'mcp';

export const isSynced = (set: ToolSet) => hasSource(set) && !fieldsOf(set).justInTime?.enabled;

/** Its calls are HTTP requests, which can carry credentials. */
export const sendsRequests = (set: ToolSet) => set.spec.adapter.type !== 'bare' && !fieldsOf(set).stdioServer;

export const sourceOf = (set: ToolSet) =>
  fieldsOf(set).url ??
  fieldsOf(set).baseUrl ??
  (fieldsOf(set).stdioServer && `The stdio server ${fieldsOf(set).stdioServer}`) ??
  (hasSource(set) ? 'An uploaded document' : 'Answered by scripts or by your code');

/** An update that replaces these fields of the adapter, and nothing else. */
export function adapterPatch({ spec: { adapter } }: ToolSet, fields: object) {
  const updateMask = Object.keys(fields).map((name) => `spec.adapter.${adapter.type}.${name}`);
  return { spec: { adapter: { [adapter.type]: fields } }, updateMask: updateMask.join(',') };
}

/** A secret's name as the server stores it. */
export const secretKeyOf = (name: string) => name.toUpperCase().replaceAll(/[^A-Z0-9_]/g, '_');

export const secretsNamedIn = (template: string) =>
  [...template.matchAll(/(?:\{\{|<<)-?\s*secrets\.([\w.-]*\w)/g)].map(([, name]) => secretKeyOf(name!));

export const without = (map: Record<string, string>, drops: (value: string, name: string) => boolean) =>
  Object.fromEntries(Object.entries(map).filter(([name, value]) => !drops(value, name)));
