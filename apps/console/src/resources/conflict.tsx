import type { Cadenya } from '@cadenya/sdk';
import { Button, Group } from '@mantine/core';
import { useState } from 'react';

const list = new Intl.ListFormat('en');

class Conflict extends Error {
  constructor(
    readonly parts: string[],
    readonly fresh: unknown,
  ) {
    super(`Nothing was saved, because someone changed this while you were editing: ${list.format(parts)}.`);
  }
}

/** Keeps a form from overwriting a change that was made elsewhere. `base` is the resource as the edits found it. */
export function useConflicts<T>(item: T, isEdited: boolean, reload?: (api: Cadenya) => Promise<T>) {
  const [held, hold] = useState<{ given: T; base: T }>();
  if (!held || (held.given !== item && !isEdited)) hold({ given: item, base: item });
  const base = held ? held.base : item;

  return {
    base,
    /** Once the edits are saved, the base is what is stored now. */
    release: () => hold(undefined),
    /** Throws unless what `partsOf` reads, by label, is still stored as it was. */
    async check(api: Cadenya, partsOf: (item: T) => Record<string, unknown>) {
      if (!reload || !item) return;
      const fresh = await reload(api);
      const [before, now] = [partsOf(base), partsOf(fresh)];
      const parts = Object.keys(before).filter((part) => JSON.stringify(before[part]) !== JSON.stringify(now[part]));
      if (parts.length > 0) throw new Conflict(parts, fresh);
    },
    /** The ways on, if `error` is a conflict. `onChoose` is told the parts whose edits are to be dropped. */
    choices(error: unknown, onChoose: (dropped: string[]) => void) {
      if (!(error instanceof Conflict)) return null;
      const choice = (label: string, dropped: string[]) => (
        <Button
          size="xs"
          variant="default"
          onClick={() => {
            hold({ given: item, base: error.fresh as T });
            onChoose(dropped);
          }}
        >
          {label}
        </Button>
      );
      return (
        <Group gap="xs">
          {choice('Show their version', error.parts)}
          {choice('Keep mine, to save over it', [])}
        </Group>
      );
    },
  };
}
