import type { Tool } from '@cadenya/sdk';
import { Stack, Text } from '@mantine/core';
import { Snippet } from '../../ui/bits';
import { indented, plain } from '../../ui/format';
import { paragraphsOf } from './paragraphs';
import { listOf } from './parameters';

/** A tool for a person to read, and then exactly as a model gets it, markup and all. */
export function Definition({ tool: { metadata, spec, info } }: { tool: Tool }) {
  const seen = {
    name: spec.llmToolName ?? metadata.name,
    description: spec.description,
    parameters: info?.effectiveParameters,
  };
  const rows = listOf(seen.parameters ?? {});
  return (
    <Stack gap="sm">
      <Text size="sm" className="prose">
        {paragraphsOf(spec.description).join('\n\n') || 'It has no description.'}
      </Text>
      {rows.length > 0 && (
        <dl className="arguments" aria-label="Its arguments">
          {rows.map(({ name, isRequired, schema: { type, description } }) => (
            <div key={name}>
              <dt>
                <code>{name}</code> {[type ?? [], isRequired ? 'required' : []].flat().join(', ')}
              </dt>
              <dd>{typeof description === 'string' && plain(description)}</dd>
            </div>
          ))}
        </dl>
      )}
      <details>
        <Text component="summary" size="sm" mb="xs">
          As JSON
        </Text>
        <Snippet label="What the model sees">{indented(JSON.stringify(seen))}</Snippet>
      </details>
    </Stack>
  );
}
