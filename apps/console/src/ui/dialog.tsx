import { Button, Group, Modal, Text } from '@mantine/core';
import { type ReactNode, createContext, use, useEffect, useRef, useState } from 'react';

const Close = createContext<(() => void) | undefined>(undefined);

/** The ids of a dialog's forms that hold unsaved work. */
export const UnsavedInDialog = createContext<Set<string> | undefined>(undefined);

/** Closes the dialog around a component. Undefined outside one. */
export const useEnclosingDialog = () => use(Close);

/** Open for as long as it is rendered. The keyboard then goes back to where it was. */
export function Dialog({ title, onClose, children }: { title: string; onClose: () => void; children: ReactNode }) {
  const body = useRef<HTMLDivElement>(null);
  const [unsaved] = useState(() => new Set<string>());
  const [isAsking, setAsking] = useState(false);
  const [opener] = useState(() => document.activeElement as HTMLElement | null);
  useEffect(() => () => (opener?.isConnected ? opener : document.querySelector('main'))?.focus(), [opener]);
  // New content takes with it the control that had the keyboard.
  useEffect(() => {
    if (document.activeElement === document.body) body.current?.closest<HTMLElement>('[role=dialog]')?.focus();
  }, [children]);
  return (
    <>
      <Modal
        opened
        title={title}
        returnFocus={false}
        trapFocus={!isAsking}
        closeOnEscape={!isAsking}
        onClose={() => (unsaved.size > 0 ? setAsking(true) : onClose())}
      >
        <div ref={body}>
          <Close value={onClose}>
            <UnsavedInDialog value={unsaved}>{children}</UnsavedInDialog>
          </Close>
        </div>
      </Modal>
      {isAsking && <DiscardDialog onKeep={() => setAsking(false)} onDiscard={onClose} />}
    </>
  );
}

export const DiscardDialog = ({ onKeep, onDiscard }: { onKeep: () => void; onDiscard: () => void }) => (
  <Dialog title="Discard your changes?" onClose={onKeep}>
    <Text size="sm">What you typed here has not been saved.</Text>
    <Group justify="flex-end" gap="xs" mt="md">
      <Button variant="default" data-autofocus onClick={onKeep}>
        Keep editing
      </Button>
      <Button color="red" onClick={onDiscard}>
        Discard
      </Button>
    </Group>
  </Dialog>
);
