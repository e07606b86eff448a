import { type JsonObject, isObject, listAt, objectAt } from '@cadenya/contract/json';
import { isJsonType } from './media-types';
import { DocumentError } from './operation';
import { type References } from './references';

const FIELD_LIMIT = 80;
const DEPTH_LIMIT = 3;

/** What documents say of their operations' answers. Many operations share a schema, so each is read once. */
export class Responses {
  private readonly fields = new Map<unknown, string[]>();

  constructor(private readonly references: References) {}

  describe(operation: JsonObject): { accept?: string; fields?: string[] } {
    const responses = objectAt(operation.responses);
    const status = Object.keys(responses).find((one) => one.startsWith('2'));
    const success = responses[status ?? 'default'] ?? responses.default;
    const answer: { accept?: string; fields?: string[] } = {};
    try {
      const content = objectAt(this.references.follow(success).content);
      const types = Object.keys(content);
      const best = types.find(isJsonType) ?? types[0];
      if (!best) return answer;
      if (!best.includes('*') && /^[\x20-\x7e]+$/.test(best)) answer.accept = best;
      const schema = this.references.follow(this.references.follow(content[best]).schema);
      if (!this.fields.has(schema)) this.fields.set(schema, this.fieldsOf(schema));
      if (this.fields.get(schema)!.length > 0) answer.fields = this.fields.get(schema);
    } catch (error) {
      // A broken description of the answer is no reason to lose the tool.
      if (!(error instanceof DocumentError)) throw error;
    }
    return answer;
  }

  /** Paths such as `total` and `items[].id`, the shallowest first. */
  private fieldsOf(root: JsonObject): string[] {
    const paths = new Set<string>();
    const seen = new Set<unknown>();
    let level: [path: string, schema: unknown][] = [['', root]];
    for (let depth = 0; depth < DEPTH_LIMIT; depth++) {
      const next: typeof level = [];
      for (const [path, schema] of level) {
        if (!isObject(schema) || seen.has(schema)) continue;
        seen.add(schema);
        if (typeof schema.$ref === 'string') level.push([path, this.references.target(schema.$ref)]);
        if (schema.items) level.push([`${path}[]`, schema.items]);
        for (const parts of [schema.allOf, schema.oneOf, schema.anyOf])
          if (parts) for (const part of listAt(parts)) level.push([path, part]);
        const properties = objectAt(schema.properties);
        for (const name in properties) {
          const property = properties[name];
          if (objectAt(property).writeOnly === true) continue;
          const inner = path ? `${path}.${name}` : name;
          if (paths.add(inner).size === FIELD_LIMIT) return [...paths];
          if (depth + 1 < DEPTH_LIMIT) next.push([inner, property]);
        }
      }
      level = next;
    }
    return [...paths];
  }
}
