import type { Cadenya } from '@cadenya/sdk';
import { Button, type ButtonProps, Text } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { FieldForm } from '../resources/field-form';
import { Dialog } from './dialog';

interface Props extends ButtonProps {
  /** On the button, and on the one that confirms. */
  label: string;
  title?: string;
  danger?: boolean;
  run: (api: Cadenya) => Promise<unknown>;
  /** What the person is agreeing to. */
  children: ReactNode;
}

/** A button that asks first. */
export function Confirm({ label, title = label, danger, run, children, ...button }: Props) {
  const [opened, { open, close }] = useDisclosure();
  return (
    <>
      <Button variant="default" c={danger ? 'var(--mantine-color-error)' : undefined} onClick={open} {...button}>
        {label}
      </Button>
      {opened && (
        <Dialog title={title} onClose={close}>
          <FieldForm fields={[]} submit={label} danger={danger} save={run} onDone={close}>
            <Text component="div" size="sm">
              {children}
            </Text>
          </FieldForm>
        </Dialog>
      )}
    </>
  );
}
