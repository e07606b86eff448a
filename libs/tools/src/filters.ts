import { createRequire } from 'node:module';
import type { AttributeFilter, Curation, Filter } from '@cadenya/contract';
import type { ToolDefinition } from './definition';
import { effectOf, methodOf, ownNameOf } from './tool-facts';

/** The parts of a tool that filters read. */
export type Attributes = Pick<ToolDefinition, 'title' | 'description' | 'tags' | 'scopes' | 'confirm'> & {
  method: string;
  /** The source's name, and a person's if it was renamed. */
  names: string[];
  /** The same two, as models would see them. */
  llmNames: string[];
};

export type Predicate = (tool: Attributes) => boolean;

/** A filter that cannot be applied. */
export class FilterError extends Error {}

export const isEffectScope = (scope: string) => /^(read|write)$/i.test(scope);

/** `read` and `write` always mean what a call does, so a document cannot pass a write off as a read. */
export const scopesOf = (tool: ToolDefinition): string[] => [
  ...tool.scopes.filter((scope) => !isEffectScope(scope)),
  effectOf(tool) === 'read' ? 'read' : 'write',
];

export function attributesOf(tool: ToolDefinition): Attributes {
  const { name, renamed, title, description, tags, confirm } = tool;
  const sourceName = ownNameOf(tool) ?? renamed?.from ?? name;
  return {
    names: renamed ? [sourceName, renamed.to] : [sourceName],
    llmNames: renamed ? [renamed.from, name] : [name],
    title,
    description,
    tags,
    scopes: scopesOf(tool),
    method: methodOf(tool),
    confirm,
  };
}

/** Every name by which a rule can select a tool. */
export function namesOf(tool: ToolDefinition): string[] {
  const { names, llmNames } = attributesOf(tool);
  return [...new Set([...names, ...llmNames])];
}

const VALUES: Record<string, ((tool: Attributes) => string[]) | undefined> = {
  ATTRIBUTE_NAME: (tool) => tool.names,
  ATTRIBUTE_LLM_TOOL_NAME: (tool) => tool.llmNames,
  ATTRIBUTE_TITLE: (tool) => [tool.title],
  ATTRIBUTE_DESCRIPTION: (tool) => [tool.description],
  ATTRIBUTE_TAG: (tool) => tool.tags,
  ATTRIBUTE_SCOPE: (tool) => tool.scopes,
  ATTRIBUTE_METHOD: (tool) => [tool.method],
};

export const attributeValues = (tool: Attributes, attribute: AttributeFilter['attribute']) =>
  VALUES[attribute]?.(tool) ?? [];

export function compileMatcher(matcher: NonNullable<AttributeFilter['matcher']>): (text: string) => boolean {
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

/** False for a set that is left to the default. A list with no filters says nothing. */
export const statesApprovals = ({ toolApprovals }: Curation): boolean =>
  toolApprovals?.type === 'only' ? Boolean(toolApprovals.only.filters?.length) : toolApprovals !== undefined;

function compileApprovals({ toolApprovals }: Curation): Predicate {
  if (toolApprovals?.type === 'always') return () => toolApprovals.always;
  return compileFilter(toolApprovals?.only) ?? (({ scopes }) => scopes.includes('write'));
}

export interface Curated {
  /** It matches `excludeTools`. */
  excluded: boolean;
  /** It is excluded, or not included. */
  omitted: boolean;
  requiresApproval: boolean;
}

/**
 * Decides for each tool of a source whether it is offered and whether it needs approval. Exclusion beats inclusion.
 * Where no approvals are stated, every write needs one.
 */
export function compileCuration(curation: Curation) {
  const included = compileFilter(curation.includeTools);
  const excludes = compileFilter(curation.excludeTools);
  const asks = compileApprovals(curation);
  return (tool: Attributes): Curated => {
    const excluded = excludes?.(tool) === true;
    return { excluded, omitted: excluded || included?.(tool) === false, requiresApproval: tool.confirm ?? asks(tool) };
  };
}
