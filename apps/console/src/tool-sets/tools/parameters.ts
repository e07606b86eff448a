import { parsed } from '../../resources/fields';

interface Schema {
  type?: string | string[];
  description?: string;
  properties?: Record<string, Schema>;
  required?: string[];
}

/** A row keeps the whole schema of its argument, of which the form shows only the type and the description. */
export interface Parameter {
  name: string;
  isRequired: boolean;
  schema: Schema;
}

/** A tool's schema as a form holds it: as rows and all the rest, or as JSON text. */
export type Parameters = { rows: Parameter[]; rest: Schema } | string;

export const listOf = ({ properties = {}, required = [] }: Schema): Parameter[] =>
  Object.entries(properties).map(([name, schema]) => ({ name, isRequired: required.includes(name), schema }));

export function rowsOf(schema: Schema): Parameters {
  const { properties = {}, required = [], ...rest } = schema;
  const undeclared = required.filter((name) => !Object.hasOwn(properties, name));
  return { rows: listOf(schema), rest: { ...rest, required: undeclared } };
}

export function schemaOf(entry: Parameters): Schema {
  if (typeof entry === 'string') return parsed('The schema of the arguments', entry) as Schema;
  const { rows, rest } = entry;
  const twice = rows.find(({ name }, index) => rows.findIndex((row) => row.name === name) < index);
  if (twice) throw new Error(`Arguments: “${twice.name}” is there twice.`);
  const required = [...(rest.required ?? []), ...rows.flatMap(({ name, isRequired }) => (isRequired ? name : []))];
  return {
    ...rest,
    properties: Object.fromEntries(rows.map(({ name, schema }) => [name, schema])),
    required: required.length > 0 ? required : undefined,
  };
}
