import type { Overlay } from '@cadenya/contract';
import type { ToolDefinition } from './definition';
import { attributesOf, compileAttributeFilter } from './filters';
import { typesAt } from './schema';

export type Selects = (tool: ToolDefinition) => boolean;

/** Which tools an overlay applies to. */
export function compileSelector({ selector: { operator, conditions = [] } }: Overlay): Selects {
  const tests = conditions.map((condition): Selects => {
    if (condition.type === 'tools') return ({ name }) => condition.tools.names?.includes(name) === true;
    if (condition.type === 'hasParameter')
      return ({ parameters }) => typesAt(parameters, condition.hasParameter.path.split('.')) !== undefined;
    const matches = compileAttributeFilter(condition.attribute);
    return (tool) => matches(attributesOf(tool));
  });
  return operator === 'OPERATOR_OR' && tests.length > 0
    ? (tool) => tests.some((holds) => holds(tool))
    : (tool) => tests.every((holds) => holds(tool));
}
