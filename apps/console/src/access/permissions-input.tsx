import { Fieldset, NativeSelect, Radio, SimpleGrid, Stack, Text } from '@mantine/core';
import { useState } from 'react';
import { useCan, usePlace } from '../data';
import type { InputProps } from '../resources/fields';
import { AREAS, type Area, PRESETS, type Permission, levelIn, presetOf } from './scopes';

const CUSTOM = { name: 'Custom', about: 'Choose for each area.' };

type Props = Pick<InputProps<Permission[]>, 'entry' | 'onChange'>;

function AreaSelect({ area, entry, onChange }: Props & { area: Area }) {
  const can = useCan();
  const levels = area.levels.filter(({ scopes }) => scopes.every(can));
  if (levels.length === 0) return null;

  function choose(label: string) {
    const own = new Set<Permission>(area.levels.flatMap(({ scopes }) => scopes));
    const next = [
      ...entry.filter((one) => !own.has(one)),
      ...(levels.find((one) => one.label === label)?.scopes ?? []),
    ];
    onChange(next.includes('tools:manage') ? [...new Set<Permission>([...next, 'secrets:manage'])] : next);
  }
  const isImplied = area.levels[0]!.scopes.includes('secrets:manage') && entry.includes('tools:manage');
  return (
    <NativeSelect
      size="xs"
      label={area.name}
      disabled={isImplied}
      data={['None', ...levels.map(({ label }) => label)]}
      value={levelIn(area, entry)?.label ?? 'None'}
      onChange={({ target }) => choose(target.value)}
    />
  );
}

/** A key's scopes, by what it is for. It offers nothing that the person lacks. */
export function PermissionsInput({ field, entry, onChange }: InputProps<Permission[]>) {
  const [can, { account }] = [useCan(), usePlace()];
  const [isCustom, setIsCustom] = useState(() => !presetOf(entry));
  const presets = PRESETS.filter(({ scopes }) =>
    scopes.every((scope) => (scope === '*' ? account.role === 'ROLE_ADMIN' : can(scope))),
  );

  function choose(name: string) {
    const preset = presets.find((one) => one.name === name);
    setIsCustom(!preset);
    onChange(preset?.scopes ?? entry.filter((scope) => scope !== '*'));
  }
  return (
    <Stack gap="sm">
      <Radio.Group label={field.label} value={isCustom ? CUSTOM.name : presetOf(entry)?.name} onChange={choose}>
        <SimpleGrid cols={{ base: 1, xs: 2 }} spacing="sm" mt={8}>
          {[...presets, CUSTOM].map(({ name, about }) => (
            <Radio key={name} value={name} label={name} description={about} />
          ))}
        </SimpleGrid>
      </Radio.Group>
      {isCustom &&
        Object.entries(AREAS).map(([group, areas]) => (
          <Fieldset key={group} legend={group} p="sm">
            <SimpleGrid cols={{ base: 2, xs: 4 }} spacing="xs">
              {areas.map((area) => (
                <AreaSelect key={area.name} area={area} entry={entry} onChange={onChange} />
              ))}
            </SimpleGrid>
          </Fieldset>
        ))}
      {isCustom && entry.includes('tools:manage') && (
        <Text size="xs" c="dimmed">
          Managing tool sets includes secrets, since a tool set can send them to its API.
        </Text>
      )}
    </Stack>
  );
}
