import { SimpleGrid, Text, Textarea } from '@mantine/core';
import { parsed } from '../resources/fields';

export const NO_VALUES = { pins: '', secrets: '', data: '' };
type Values = typeof NO_VALUES;

function pairsOf(label: string, text: string): Record<string, string> {
  const pairs = text.split('\n').flatMap((line, index) => {
    if (!line.trim()) return [];
    const at = line.indexOf('=');
    if (at < 1) throw new Error(`${label}: write line ${index + 1} as name=value.`);
    return [[line.slice(0, at).trim(), line.slice(at + 1).trim()] as const];
  });
  return Object.fromEntries(pairs);
}

function dataOf(text: string) {
  const data = parsed('The data', text) as Record<string, unknown>;
  JSON.parse(text, (name, value: unknown) => {
    if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER)
      throw new Error(`The data: "${name}" is so long a number that it would be rounded. Put it in quotes.`);
    return value;
  });
  return data;
}

export const readCallerValues = ({ pins, secrets, data }: Values) => ({
  pinnedParameters: pairsOf('Pinned parameters', pins),
  secrets: pairsOf('Secrets', secrets),
  ...(data.trim() && { systemPromptData: dataOf(data) }),
});

interface Props {
  values: Values;
  onChange: (values: Values) => void;
  withData?: boolean;
}

/** What a backend would send on behalf of one of its users. */
export function CallerValues({ values, onChange, withData }: Props) {
  const input = (name: keyof Values, label: string, placeholder: string) => (
    <Textarea
      label={label}
      placeholder={placeholder}
      autosize
      minRows={2}
      spellCheck={false}
      autoComplete="off"
      value={values[name]}
      onChange={({ target }) => onChange({ ...values, [name]: target.value })}
    />
  );
  return (
    <details open={withData}>
      <Text component="summary" size="sm">
        Act as one of your users
      </Text>
      <SimpleGrid cols={{ base: 1, xs: 2 }} mt="xs">
        {input('pins', 'Pinned parameters', 'customerId=42')}
        {input('secrets', 'Their secrets', 'API_TOKEN=…')}
        {withData && input('data', 'Data for the instructions, as JSON', '{}')}
      </SimpleGrid>
    </details>
  );
}
