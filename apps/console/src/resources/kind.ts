import type { Cadenya, Page } from '@cadenya/sdk';
import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Scope } from '../data';
import type { Field } from './fields';

export interface Action<T> {
  label: string;
  when?: (item: T) => boolean;
  /** What the person is agreeing to. Without it or `fields`, the action runs at once. */
  confirm?: ReactNode | ((item: T) => ReactNode);
  /** It destroys something or takes access away, and is drawn in red. */
  danger?: boolean;
  /** The scope that it needs, if not the kind's `manage`. `null` for one that only reads. */
  needs?: Scope | null;
  /** It first shows what depends on the resource. A `blocking` one waits until nothing needs it. */
  dependents?: 'affected' | 'blocking';
  fields?: Field[];
  /** What it gives is shown in a dialog, if it is an element. That can close itself with `useCloseDialog`. */
  run: (api: Cadenya, item: T, body: never) => Promise<unknown>;
}

export interface ListQuery {
  cursor?: string;
  query?: string;
  includeInfo?: boolean;
}

export interface Archive<T> {
  /** What archiving does, for its confirmation. */
  effect: string;
  /** Lists the archived ones, which the kind's own list leaves out. */
  list: (api: Cadenya, query: ListQuery) => Promise<Page<T>>;
  archive: (api: Cadenya, id: string) => Promise<unknown>;
  restore: (api: Cadenya, id: string) => Promise<unknown>;
}

/** All that the console needs to know to list, make, change and remove one kind of resource. */
export interface Kind<T> {
  title: string;
  noun: string;
  about: string;
  icon?: LucideIcon;
  /** What an empty list says: why one would want the first. */
  empty?: ReactNode;
  /** Where “No …” alone would say too much. */
  emptyTitle?: string;
  /** The scope that making and changing need. */
  manage?: Scope;
  /** One that this person cannot edit or delete, such as one that is built in. */
  isFixed?: (item: T) => boolean;
  /** Archiving and deleting first show what depends on the resource. */
  hasDependents?: boolean;
  archive?: Archive<T>;
  /** Tells lists of one title apart, such as the variations of two agents. */
  scope?: string;
  list: (api: Cadenya, query: ListQuery) => Promise<Page<T>>;
  searchable?: boolean;
  /** Says what is searched, where one might expect more. */
  searchHint?: string;
  /** For a resource with no `metadata`, or no name in it. */
  identify?: (item: T) => { id: string; name: string };
  /** Its own page, if it has one. */
  href?: (item: T) => string;
  /** The heading of the first column. */
  nameLabel?: string;
  columns: Record<string, (item: T) => ReactNode>;
  fields?: Field[];
  create?: (api: Cadenya, body: never) => Promise<T>;
  /** Shown once after creation: a token, an invitation, a snippet. */
  created?: (item: T) => ReactNode;
  /** For the edit form: a list may be out of date, or leave out some of what can be edited. */
  retrieve?: (api: Cadenya, id: string) => Promise<unknown>;
  update?: (api: Cadenya, id: string, body: never) => Promise<unknown>;
  remove?: (api: Cadenya, id: string) => Promise<unknown>;
  /** What is deleted along with it, such as “its 3 cases”. */
  removedWith?: (item: T) => string | undefined;
  actions?: Action<T>[];
}

export const identify = <T>(kind: Kind<T>, item: T) =>
  kind.identify?.(item) ?? (item as { metadata: { id: string; name: string } }).metadata;

export function isArchived(item: unknown): boolean {
  const { state, status } = item as { state?: string; status?: string };
  return (state ?? status)?.endsWith('_ARCHIVED') === true;
}

type Resource = { metadata: { id: string } };

/** The usual calls of an SDK group, which a kind spreads. */
export const crud = <T extends Resource>(
  groupOf: (api: Cadenya) => {
    list: (query: object) => Promise<Page<T>>;
    create: (body: never) => Promise<T>;
    retrieve: (id: string) => Promise<T>;
    update: (id: string, body: never) => Promise<T>;
    delete: (id: string) => Promise<void>;
  },
): Pick<Kind<T>, 'list' | 'create' | 'retrieve' | 'update' | 'remove'> => ({
  list: (api, query) => groupOf(api).list(query),
  create: (api, body) => groupOf(api).create(body),
  retrieve: (api, id) => groupOf(api).retrieve(id),
  update: (api, id, body) => groupOf(api).update(id, body),
  remove: (api, id) => groupOf(api).delete(id),
});

/** The same, for resources that belong to another. */
export const crudWithin = <T extends Resource>(
  parentId: string,
  groupOf: (api: Cadenya) => {
    list: (parentId: string, query: object) => Promise<Page<T>>;
    create: (parentId: string, body: never) => Promise<T>;
    retrieve: (parentId: string, id: string) => Promise<T>;
    update: (parentId: string, id: string, body: never) => Promise<T>;
    delete: (parentId: string, id: string) => Promise<void>;
  },
): Pick<Kind<T>, 'scope' | 'list' | 'create' | 'retrieve' | 'update' | 'remove'> => ({
  scope: parentId,
  list: (api, query) => groupOf(api).list(parentId, query),
  create: (api, body) => groupOf(api).create(parentId, body),
  retrieve: (api, id) => groupOf(api).retrieve(parentId, id),
  update: (api, id, body) => groupOf(api).update(parentId, id, body),
  remove: (api, id) => groupOf(api).delete(parentId, id),
});

/** The archive of an SDK group whose list takes a `state`. */
export const archiveOf = <T, S extends string>(
  groupOf: (api: Cadenya) => {
    list: (query: { state?: NoInfer<S> }) => Promise<Page<T>>;
    archive: (id: string) => Promise<unknown>;
    unarchive: (id: string) => Promise<unknown>;
  },
  state: S,
  effect: string,
): Archive<T> => ({
  effect,
  list: (api, query) => groupOf(api).list({ ...query, state }),
  archive: (api, id) => groupOf(api).archive(id),
  restore: (api, id) => groupOf(api).unarchive(id),
});

/** An action that moves a resource out of one state. */
export const move = <T extends Resource & { state: string }>(
  label: string,
  from: T['state'],
  run: (api: Cadenya, id: string) => Promise<unknown>,
  asking?: Pick<Action<T>, 'confirm' | 'danger' | 'dependents'>,
): Action<T> => ({
  label,
  when: ({ state }) => state === from,
  run: (api, { metadata }) => run(api, metadata.id),
  ...asking,
});
