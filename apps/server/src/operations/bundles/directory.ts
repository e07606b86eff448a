import { type BundleKind, NAME_LIMIT, OWNER_LABEL, parentKindOf } from '@cadenya/contract';
import { and, eq, sql } from 'drizzle-orm';
import type { Database } from '../../platform/database/database';
import { KINDS, type Named } from './kinds';

/** A resource that the workspace has. */
export interface Existing extends Named {
  id: string;
  parent?: Existing;
  /** It has no external id, so the last of its names is made from its display name. */
  isNameless: boolean;
  labels: Record<string, string>;
  /** As a bundle words it, such as `published`. */
  state?: string;
}

interface Row {
  id: string;
  name: string;
  externalId: string | null;
  labels: Record<string, string>;
  state?: string | null;
}

export const ownerOf = ({ labels }: Existing): string | undefined => labels[OWNER_LABEL];
export const idsOf = ({ parent, id }: Existing) => (parent ? [parent.id, id] : [id]);
export const stateIn = (stored?: string | null) => stored?.split('_').at(-1)!.toLowerCase();

/** Leaves room for a number. A tool keeps its case, as models know it. */
function slugOf(kind: BundleKind, name: string): string {
  const words = (kind === 'toolSets.tools' ? name : name.toLowerCase()).match(/[\p{L}\p{N}_]+/gu) ?? ['unnamed'];
  return words
    .join('-')
    .slice(0, NAME_LIMIT - 6)
    .toWellFormed();
}

function existing(kind: BundleKind, row: Row, name: string, parent?: Existing): Existing {
  const { id, externalId, labels, state } = row;
  const names = [...(parent?.names ?? []), name];
  return { kind, id, parent, names, isNameless: !externalId, labels, state: stateIn(state) };
}

/** The names of a workspace's resources. Each list is read once, when it is first needed. */
export class Directory {
  private readonly lists = new Map<string, Promise<Existing[]>>();

  constructor(
    private readonly database: Database,
    private readonly workspaceId: string,
  ) {}

  list(kind: BundleKind, parent?: Existing): Promise<Existing[]> {
    const key = `${kind} ${parent?.id}`;
    if (!this.lists.has(key)) this.lists.set(key, this.load(kind, parent));
    return this.lists.get(key)!;
  }

  /** With `anyName`, also one that has no external id. */
  async find({ kind, names }: Named, anyName = false): Promise<Existing | undefined> {
    const above = parentKindOf(kind);
    const parent = above && (await this.find({ kind: above, names: names.slice(0, 1) }, anyName));
    if (above && !parent) return undefined;
    const siblings = await this.list(kind, parent);
    return siblings.find((one) => one.names.at(-1) === names.at(-1) && (anyName || !one.isNameless));
  }

  async byId(kind: BundleKind, id: string): Promise<Existing | undefined> {
    const { table, parentColumn } = KINDS[kind];
    const [row] = parentColumn
      ? await this.database.db.select({ parentId: parentColumn }).from(table).where(eq(table.id, id))
      : [];
    const parent = row && (await this.byId(parentKindOf(kind)!, row.parentId as string));
    return parentColumn && !parent ? undefined : (await this.list(kind, parent)).find((one) => one.id === id);
  }

  async stateOf({ kind, id }: Existing): Promise<string | undefined> {
    const { table } = KINDS[kind];
    const [row] = await this.database.db.select({ state: table.state! }).from(table).where(eq(table.id, id));
    return stateIn(row?.state as string | undefined);
  }

  async add(one: Existing): Promise<void> {
    const siblings = await this.list(one.kind, one.parent);
    const at = siblings.findIndex(({ id }) => id === one.id);
    siblings.splice(Math.max(at, 0), at < 0 ? 0 : 1, one);
    // Writing a set may have synced it.
    if (one.kind === 'toolSets') this.forgetToolsOf(one);
  }

  forgetToolsOf({ id }: Existing): void {
    this.lists.delete(`toolSets.tools ${id}`);
  }

  private async load(kind: BundleKind, parent?: Existing): Promise<Existing[]> {
    const { table, parentColumn, where } = KINDS[kind];
    const { id, name, externalId, labels, state = sql`null` } = table;
    const rows = (await this.database.db
      .select({ id, name, externalId, labels, state })
      .from(table)
      .where(and(parent ? eq(parentColumn!, parent.id) : eq(table.workspaceId, this.workspaceId), where))
      .orderBy(id)) as Row[];
    const taken = new Set(rows.map((row) => row.externalId));
    return rows.map((row) => {
      if (row.externalId) return existing(kind, row, row.externalId, parent);
      const slug = slugOf(kind, row.name);
      let free = slug;
      for (let number = 2; taken.has(free); number++) free = `${slug}-${number}`;
      taken.add(free);
      return existing(kind, row, free, parent);
    });
  }
}
