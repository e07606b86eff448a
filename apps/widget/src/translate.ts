export type Values = Record<string, string | number>;

/** Looks a text up in the site's own and then in the defaults, and fills its `{placeholders}`. */
export const translator =
  <Key extends string>(defaults: Record<Key, string>, own?: Partial<Record<NoInfer<Key>, string>>) =>
  (key: Key, values: Values = {}): string =>
    String(own?.[key] ?? defaults[key]).replaceAll(/\{(\w+)\}/g, (whole, name: string) => `${values[name] ?? whole}`);
