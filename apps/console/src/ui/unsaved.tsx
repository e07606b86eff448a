import { Button, Group, Text } from '@mantine/core';
import { useEffect, useId } from 'react';
import { type Location, useBeforeUnload, useBlocker } from 'react-router';
import { Dialog } from './dialog';

/** A router takes one blocker, so every form reports here. */
const unsaved = new Set<string>();

/** While `isDirty`, leaving the page or its tab asks first. */
export function useUnsaved(isDirty: boolean) {
  const id = useId();
  useEffect(() => {
    if (isDirty) unsaved.add(id);
    return () => void unsaved.delete(id);
  }, [id, isDirty]);
}

/** The parts of an address that decide which form is on show. A filter is none of them. */
const viewOf = ({ pathname, search }: Location) =>
  [pathname, ...['tab', 'toolId'].map((name) => new URLSearchParams(search).get(name))].join(' ');

const askFirst = (event: Event) => unsaved.size > 0 && event.preventDefault();

export function UnsavedGuard() {
  const blocker = useBlocker(
    ({ currentLocation, nextLocation }) => unsaved.size > 0 && viewOf(currentLocation) !== viewOf(nextLocation),
  );
  useBeforeUnload(askFirst);
  if (blocker.state !== 'blocked') return null;
  return (
    <Dialog title="Discard your changes?" onClose={blocker.reset}>
      <Text size="sm">What you changed here has not been saved.</Text>
      <Group justify="flex-end" gap="xs" mt="md">
        <Button variant="default" data-autofocus onClick={blocker.reset}>
          Keep editing
        </Button>
        <Button color="red" onClick={blocker.proceed}>
          Discard
        </Button>
      </Group>
    </Dialog>
  );
}
