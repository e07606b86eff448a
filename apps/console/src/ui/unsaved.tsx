import { use, useEffect, useId } from 'react';
import { type Location, useBeforeUnload, useBlocker } from 'react-router';
import { DiscardDialog, UnsavedInDialog } from './dialog';

/** A router takes one blocker, so every form reports here. */
const unsaved = new Set<string>();

/** While `isDirty`, leaving the page, its tab or the dialog asks first. */
export function useUnsaved(isDirty: boolean) {
  const [id, inDialog] = [useId(), use(UnsavedInDialog)];
  useEffect(() => {
    const sets = isDirty ? [unsaved, inDialog] : [];
    for (const set of sets) set?.add(id);
    return () => sets.forEach((set) => set?.delete(id));
  }, [id, isDirty, inDialog]);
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
  return blocker.state === 'blocked' && <DiscardDialog onKeep={blocker.reset} onDiscard={blocker.proceed} />;
}
