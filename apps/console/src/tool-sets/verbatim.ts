import type { Field } from '../resources/fields';

/** A field for code or a template: in a fixed width as JSON is, and kept exactly as it is typed. */
export const verbatim = (field: Field): Field => ({
  ...field,
  type: 'json',
  read: (text: string) => text,
  write: (text: string) => text || undefined,
});
