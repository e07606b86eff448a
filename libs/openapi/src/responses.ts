import { type JsonObject, isObject, listAt, objectAt } from '@cadenya/contract/json';
import { hasAny } from './keywords';
import { isJsonType } from './media-types';
import { type References } from './references';
import { ResponseTypes } from './response-types';
import { sampleOf } from './sample';

const FIELD_LIMIT = 80;
const HEADER_LIMIT = 50;
const DEPTH_LIMIT = 3;
/** A property with none of these is a field with nothing under it. */
const TELLING = new Set(['$ref', 'items', 'properties', 'allOf', 'oneOf', 'anyOf', 'writeOnly']);

type Types = ReturnType<ResponseTypes['of']> & { sample?: string };

interface Described {
  accept?: string;
  fields?: string[];
  types?: Types;
}

interface Field {
  path: string;
  schema?: JsonObject;
}

/** What one schema adds to the fields of an answer. */
interface Outline {
  /** Other schemas of the same value, or with the suffix `[]`, of its items. */
  parts: { suffix: string; schema: JsonObject }[];
  fields: Field[];
  fieldsByPath: Map<string, Field[]>;
}

/** What documents say of their operations' answers. Many operations share a schema, so each is read once. */
export class Responses {
  private readonly fields = new Map<unknown, string[]>();
  private readonly outlines = new Map<JsonObject, Outline>();

  private readonly types = new Map<unknown, Types>();
  private readonly writer: ResponseTypes;

  constructor(private readonly references: References) {
    this.writer = new ResponseTypes(references);
  }

  describe(operation: JsonObject): Described {
    const responses = objectAt(operation.responses);
    const success =
      responses[200] ??
      responses[Object.keys(responses).find((one) => one.startsWith('2')) ?? 'default'] ??
      responses.default;
    const answer: Described = {};
    const content = objectAt(this.references.follow(success).content);
    const types = Object.keys(content);
    const best = types.find(isJsonType) ?? types[0];
    if (!best) return answer;
    if (!best.includes('*') && /^[\x20-\x7e]+$/.test(best)) answer.accept = best;
    const given = this.references.follow(content[best]).schema;
    const key = objectAt(given).$ref ?? given;
    if (!this.types.has(key))
      this.types.set(key, {
        ...this.writer.of(given),
        sample: isJsonType(best) ? sampleOf(given, this.references) : undefined,
      });
    answer.types = this.types.get(key);
    const schema = this.references.follow(given);
    if (!this.fields.has(schema)) this.fields.set(schema, this.fieldsOf(schema));
    if (this.fields.get(schema)!.length > 0) answer.fields = this.fields.get(schema);
    return answer;
  }

  /** The names of the headers that any of an operation's answers declares. */
  headersOf(operation: JsonObject): string[] {
    const names = new Set<string>();
    for (const response of Object.values(objectAt(operation.responses)))
      for (const name in objectAt(this.references.followIfSound(response).headers))
        if (names.size < HEADER_LIMIT && /^[\w.-]{1,100}$/.test(name)) names.add(name.toLowerCase());
    return [...names];
  }

  /** Paths such as `total` and `items[].id`, the shallowest first. */
  private fieldsOf(root: JsonObject): string[] {
    const paths = new Set<string>();
    const seen = new Set<Outline>();
    let level = [{ path: '', schema: root }];
    for (let depth = 0; depth < DEPTH_LIMIT; depth++) {
      const next: typeof level = [];
      for (const { path, schema } of level) {
        const outline = this.outlineOf(schema);
        if (seen.has(outline)) continue;
        seen.add(outline);
        for (const part of outline.parts) level.push({ path: path + part.suffix, schema: part.schema });
        for (const field of this.fieldsAt(path, outline)) {
          if (paths.add(field.path).size === FIELD_LIMIT) return [...paths];
          if (field.schema) next.push(field as Required<Field>);
        }
      }
      level = next;
    }
    return [...paths];
  }

  /** The same schema is often at the same path of many answers, such as a user at `owner`. */
  private fieldsAt(path: string, { fields, fieldsByPath }: Outline): Field[] {
    if (!path || fields.length === 0) return fields;
    let placed = fieldsByPath.get(path);
    if (!placed) {
      placed = fields.slice(0, FIELD_LIMIT).map((field) => ({ path: `${path}.${field.path}`, schema: field.schema }));
      fieldsByPath.set(path, placed);
    }
    return placed;
  }

  private outlineOf(schema: JsonObject): Outline {
    let outline = this.outlines.get(schema);
    if (outline) return outline;
    outline = { parts: [], fields: [], fieldsByPath: new Map() };
    const { parts, fields } = outline;
    const addPart = (part: unknown, suffix = '') => isObject(part) && parts.push({ suffix, schema: part });
    if (typeof schema.$ref === 'string') addPart(this.references.target(schema.$ref));
    addPart(schema.items, '[]');
    for (const list of [schema.allOf, schema.oneOf, schema.anyOf])
      if (list) for (const part of listAt(list)) addPart(part);
    const properties = objectAt(schema.properties);
    for (const path in properties) {
      const property = objectAt(properties[path]);
      if (!hasAny(property, TELLING)) fields.push({ path, schema: undefined });
      else if (property.writeOnly !== true) fields.push({ path, schema: property });
    }
    this.outlines.set(schema, outline);
    return outline;
  }
}
