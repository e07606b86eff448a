import { SimpleGrid, Text, Textarea } from '@mantine/core';
import { PairsInput } from '../resources/field-input';
import { type Pairs, exactObject, objectOf } from '../resources/fields';

export const NO_VALUES = { pins: [] as Pairs, secrets: [] as Pairs, data: '' };
type Values = typeof NO_VALUES;

const PINS = {
  path: 'pins',
  label: 'Pinned parameters',
  hint: 'Values that the model cannot change.',
  placeholder: 'customerId',
};
const SECRETS = {
  path: 'secrets',
  type: 'secret',
  label: 'Their secrets',
  hint: "They take the place of the workspace's.",
  placeholder: 'API_TOKEN',
} as const;

export const readCallerValues = ({ pins, secrets, data }: Values) => ({
  pinnedParameters: objectOf(PINS.label, pins),
  secrets: objectOf(SECRETS.label, secrets),
  ...(data.trim() && { systemPromptData: exactObject('The data', data) }),
});

interface Props {
  values: Values;
  onChange: (values: Values) => void;
  withData?: boolean;
}

/** What a backend would send on behalf of one of its users. */
export function CallerValues({ values, onChange, withData }: Props) {
  return (
    <details open={withData}>
      <Text component="summary" size="sm">
        Act as one of your users
      </Text>
      <SimpleGrid cols={{ base: 1, xs: 2 }} mt="xs">
        <PairsInput field={PINS} entry={values.pins} onChange={(pins) => onChange({ ...values, pins })} />
        <PairsInput field={SECRETS} entry={values.secrets} onChange={(secrets) => onChange({ ...values, secrets })} />
        {withData && (
          <Textarea
            label="Data for the instructions, as JSON"
            placeholder="{}"
            autosize
            minRows={2}
            spellCheck={false}
            value={values.data}
            onChange={({ target }) => onChange({ ...values, data: target.value })}
          />
        )}
      </SimpleGrid>
    </details>
  );
}
