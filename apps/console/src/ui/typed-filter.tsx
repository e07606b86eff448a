import { TextInput, type TextInputProps } from '@mantine/core';
import { useDebouncedCallback } from '@mantine/hooks';
import { useState } from 'react';

interface Props extends Omit<TextInputProps, 'value' | 'onChange'> {
  value?: string;
  onChange: (value: string) => void;
}

/** Tells of its text once the typing pauses. While it has the focus it shows what was typed, and else the address's. */
export function TypedFilter({ value = '', onChange, ...input }: Props) {
  const [typed, setTyped] = useState<string>();
  const tell = useDebouncedCallback(onChange, 250);
  return (
    <TextInput
      type="search"
      autoComplete="off"
      maxLength={200}
      {...input}
      value={typed ?? value}
      onChange={({ target }) => {
        setTyped(target.value);
        tell(target.value);
      }}
      onBlur={() => {
        tell.flush();
        setTyped(undefined);
      }}
    />
  );
}
