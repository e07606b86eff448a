import { Modal } from '@mantine/core';
import { type ReactNode, createContext, use, useEffect, useRef, useState } from 'react';

const Close = createContext<(() => void) | undefined>(undefined);

/** Closes the dialog around a component. Undefined outside one. */
export const useEnclosingDialog = () => use(Close);

/** Open for as long as it is rendered. The keyboard then goes back to where it was. */
export function Dialog({ title, onClose, children }: { title: string; onClose: () => void; children: ReactNode }) {
  const body = useRef<HTMLDivElement>(null);
  const [opener] = useState(() => document.activeElement as HTMLElement | null);
  useEffect(() => () => (opener?.isConnected ? opener : document.querySelector('main'))?.focus(), [opener]);
  // New content takes with it the control that had the keyboard.
  useEffect(() => {
    if (document.activeElement === document.body) body.current?.closest<HTMLElement>('[role=dialog]')?.focus();
  }, [children]);
  return (
    <Modal opened title={title} onClose={onClose} returnFocus={false}>
      <div ref={body}>
        <Close value={onClose}>{children}</Close>
      </div>
    </Modal>
  );
}
