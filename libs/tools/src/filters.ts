import { createRequire } from 'node:module';
import type { AttributeFilter, Curation, Filter } from '@cadenya/contract';
import { type ToolDefinition, methodOf } from './definition';

/** The parts of a tool that filters read. */
export type Attributes = Pick<ToolDefinition, 'name' | 'title' | 'description' | 'tags' | 'scopes' | 'confirm'> & {
  method: string;
  /** The name in the source, where that is not the one that models see. */
  sourceName?: string;
};

export type Predicate = (tool: Attributes) => boolean;

/** A filter that cannot be applied. */
export class FilterError extends Error {}

export const attributesOf = (tool: ToolDefinition): Attributes => ({
  ...tool,
  method: methodOf(tool),
  sourceName: tool.binding.type === 'mcp' ? tool.binding.name : undefined,
});

const VALUES: Record<string, ((tool: Attributes) => string[]) | undefined> = {
  ATTRIBUTE_NAME: (tool) => [tool.sourceName ?? tool.name],
  ATTRIBUTE_LLM_TOOL_NAME: (tool) => [tool.name],
  ATTRIBUTE_TITLE: (tool) => [tool.title],
  ATTRIBUTE_DESCRIPTION: (tool) => [tool.description],
  ATTRIBUTE_TAG: (tool) => tool.tags,
  ATTRIBUTE_SCOPE: (tool) => tool.scopes,
  ATTRIBUTE_METHOD: (tool) => [tool.method],
};

function compileMatcher(matcher: NonNullable<AttributeFilter['matcher']>): (text: string) => boolean {
  const fold = (text: string) => (matcher.caseSensitive ? text : text.toLowerCase());
  switch (matcher.type) {
    case 'exact':
      return (text) => fold(text) === fold(matcher.exact);
    case 'startsWith':
      return (text) => fold(text).startsWith(fold(matcher.startsWith));
    case 'endsWith':
      return (text) => fold(text).endsWith(fold(matcher.endsWith));
    case 'contains':
      return (text) => fold(text).includes(fold(matcher.contains));
    case 'regex': {
      // Loaded at first use, as most commands meet no pattern.
      const { RE2JS } = createRequire(import.meta.url)('re2js') as typeof import('re2js');
      try {
        // RE2 runs in linear time, whatever the pattern.
        const pattern = RE2JS.compile(matcher.regex, matcher.caseSensitive ? 0 : RE2JS.CASE_INSENSITIVE);
        return (text) => pattern.matcher(text).find();
      } catch (error) {
        throw new FilterError(`"${matcher.regex}" is not an RE2 regular expression (${(error as Error).message})`);
      }
    }
  }
}

export function compileAttributeFilter({ attribute, matcher }: AttributeFilter): Predicate {
  const valuesOf = VALUES[attribute];
  if (!valuesOf || !matcher) throw new FilterError('each filter needs an attribute and a matcher');
  const matches = compileMatcher(matcher);
  return (tool) => valuesOf(tool).some(matches);
}

/** Undefined for a filter with no conditions, which has no say. */
export function compileFilter(filter: Filter | undefined): Predicate | undefined {
  const conditions = (filter?.filters ?? []).map(compileAttributeFilter);
  if (conditions.length === 0) return undefined;
  return filter?.operator === 'OPERATOR_OR'
    ? (tool) => conditions.some((holds) => holds(tool))
    : (tool) => conditions.every((holds) => holds(tool));
}

/** A tool may have several of these. Of every other attribute it has one. */
const LISTS = new Set(['ATTRIBUTE_TAG', 'ATTRIBUTE_SCOPE']);

/** Refuses "POST and DELETE" where "or" was meant. As an approval or an exclusion, it would silently guard nothing. */
export function checkSatisfiable(filter: Filter | undefined): void {
  if (filter?.operator === 'OPERATOR_OR') return;
  const required = new Map<string, string>();
  for (const { attribute, matcher } of filter?.filters ?? []) {
    if (matcher?.type !== 'exact' || LISTS.has(attribute)) continue;
    const other = required.get(attribute) ?? matcher.exact;
    if (other.toLowerCase() !== matcher.exact.toLowerCase()) {
      throw new FilterError(
        `no tool can match, since its ${attribute} would have to be both "${other}" and "${matcher.exact}". ` +
          'Set the operator to OPERATOR_OR to match either',
      );
    }
    required.set(attribute, other);
  }
}

/** Decides for each tool whether it is offered and whether it needs approval. Exclusion beats inclusion. */
export function compileCuration({ includeTools, excludeTools, toolApprovals }: Curation) {
  const included = compileFilter(includeTools);
  const excluded = compileFilter(excludeTools);
  const gated = toolApprovals?.type === 'only' ? compileFilter(toolApprovals.only) : undefined;
  const always = toolApprovals?.type === 'always' && toolApprovals.always;
  return (tool: Attributes) => ({
    omitted: included?.(tool) === false || excluded?.(tool) === true,
    requiresApproval: always || tool.confirm || gated?.(tool) === true,
  });
}
