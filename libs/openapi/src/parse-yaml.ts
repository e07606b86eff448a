import { type JsonObject, setOwn } from '@cadenya/contract/json';
import { CORE_SCHEMA, type ScalarTagDefinition, floatCoreTag, intCoreTag, load, mergeTag } from 'js-yaml';

/** Stands before a number's spelling until its place is known. It is a noncharacter, which YAML forbids in text. */
const MARK = '\uFFFF';
/** The parser's own 10,000 is passed by a large API that merges its usual responses into each operation. */
const MERGED_KEYS = 500_000;
const VERSIONS = new Set(['openapi', 'swagger', 'overlay', 'version', 'name', 'operationId']);
const VALUES = new Set(['default', 'const', 'enum', 'example']);

/**
 * Reads YAML. An unquoted `1.10` or `007` is a number to YAML, yet as a version or a value of a string it means its
 * spelling, so `settle` gives that back there. Dates are text already: the core schema has no timestamps.
 */
export function parseYaml(text: string, maxDepth: number) {
  const numbers = new Map<unknown, number>();
  const keepingSpelling = (tag: ScalarTagDefinition<number>): ScalarTagDefinition => ({
    ...(tag as ScalarTagDefinition),
    resolve(source, isExplicit, tagName) {
      const value = tag.resolve(source, isExplicit, tagName);
      if (typeof value !== 'number' || isExplicit || String(value) === source) return value;
      numbers.set(MARK + source, value);
      return MARK + source;
    },
  });
  const schema = CORE_SCHEMA.withTags(mergeTag, keepingSpelling(intCoreTag), keepingSpelling(floatCoreTag));
  const data = load(text, { schema, json: true, maxDepth, maxTotalMergeKeys: MERGED_KEYS });

  const seen = new Set<unknown>();
  function settle(node: unknown, asText: boolean, role?: 'variables' | 'variable'): unknown {
    if (numbers.has(node)) return asText ? (node as string).slice(1) : numbers.get(node);
    if (typeof node !== 'object' || node === null || seen.has(node)) return node;
    seen.add(node);
    const owner = node as JsonObject;
    const ofStrings = role === 'variable' || [owner.type].flat().includes('string');
    for (const [key, child] of Object.entries(owner)) {
      const textual = Array.isArray(node) ? asText : VERSIONS.has(key) || (ofStrings && VALUES.has(key));
      const inner = role === 'variables' ? 'variable' : key === 'variables' && 'url' in owner ? key : undefined;
      const value = settle(child, textual, inner);
      if (numbers.has(key)) delete owner[key];
      setOwn(owner, numbers.has(key) ? key.slice(1) : key, value);
    }
    return node;
  }
  return { data, settle: () => (numbers.size > 0 ? settle(data, false) : data) };
}
