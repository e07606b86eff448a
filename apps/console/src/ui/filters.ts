import { useSearchParams } from 'react-router';

/** Filters that are kept in the address, so that a link or a reload shows the same list. An empty value clears one. */
export function useFilters<Name extends string>(names: readonly Name[]) {
  const [search, setSearch] = useSearchParams();
  type Filters = Partial<Record<Name, string>>;
  const filters = Object.fromEntries(names.map((name) => [name, search.get(name) || undefined])) as Filters;

  function change(changes: Filters) {
    // The router's own copy is as old as the last render, and would undo a change made since.
    const next = new URLSearchParams(location.search);
    for (const [name, value] of Object.entries<string | undefined>(changes)) {
      if (value) next.set(name, value);
      else next.delete(name);
    }
    setSearch(next, { replace: true });
  }
  return [filters, change] as const;
}
