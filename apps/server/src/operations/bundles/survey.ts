// What a workspace has of a bundle, read before anything is changed.
import {
  BUNDLE_STATES,
  type Bundle,
  type BundleResource,
  OWNER_LABEL,
  parentKindOf,
  childKindsOf,
} from '@cadenya/contract';
import { cases } from '@cadenya/store';
import { eq } from 'drizzle-orm';
import { dependentsOf } from '../../catalog/references/dependents';
import { requireScope } from '../../identity/accounts/require-scope';
import { lockSuite } from '../suites/case-rows';
import { type Existing, ownerOf } from './directory';
import { outlastsItsFile } from './drafts-only';
import { KINDS, ORDER, routeOf, titleOf } from './kinds';
import type { Report } from './report';
import { scopeOf } from './route-calls';
import type { Answer, Hidden, Workspace } from './workspace';

export interface Stored {
  existing: Existing;
  answer: Answer;
  described: BundleResource;
  hidden: Hidden;
}

export interface Survey {
  /** By title: what the bundle owns or adopts. */
  stored: Map<string, Stored>;
  /** Owned, and no longer in the bundle. Those that use others come first. */
  doomed: Existing[];
  /** Their ids, and those of the synced tools that go with them. */
  doomedIds: Set<string>;
}

const DEPENDENT_KINDS = {
  variation: 'agents.variations',
  pool: 'agentPools',
  widget: 'widgets',
  schedule: 'agents.schedules',
  suite: 'suites',
} as const;

function checkShape({ resources }: Bundle, report: Report): void {
  const [titles, seen] = [new Set(resources.map(titleOf)), new Set<string>()];
  for (const one of resources) {
    const { kind, names, state } = one;
    const [parent, states = []] = [parentKindOf(kind), BUNDLE_STATES[kind]];
    if (names.length !== (parent ? 2 : 1) || names.some((name) => name.includes('/')))
      report.refuse(one, 'names', `must be ${parent ? 'two external ids' : 'one external id'}, with no slash`);
    else if (parent && !titles.has(titleOf({ kind: parent, names: names.slice(0, 1) })))
      report.refuse(one, 'names', `the bundle has no ${KINDS[parent].noun} ${names[0]}`);
    if (seen.has(titleOf(one))) report.refuse(one, 'names', `the bundle has the ${titleOf(one)} twice`);
    if (state !== undefined && !states.includes(state))
      report.refuse(one, 'state', states.length > 0 ? `must be one of ${states.join(', ')}` : 'cannot be set');
    if (one.toolEdits && kind !== 'toolSets') report.refuse(one, 'toolEdits', 'are for a tool set');
    seen.add(titleOf(one));
  }
}

async function ownedBy({ directory }: Workspace, bundleKey: string): Promise<Existing[]> {
  const owned: Existing[] = [];
  for (const kind of ORDER) {
    const parents = parentKindOf(kind) ? owned.filter((one) => one.kind === parentKindOf(kind)) : [undefined];
    const lists = await Promise.all(parents.map((parent) => directory.list(kind, parent)));
    owned.push(...lists.flat().filter((one) => ownerOf(one) === bundleKey));
  }
  return owned;
}

/** The resources that files name and that the bundle does not own yet. It may take those that nobody owns. */
async function adoptedBy(workspace: Workspace, bundle: Bundle, owned: Existing[], report: Report) {
  const [titles, adopted] = [new Set(owned.map(titleOf)), [] as Existing[]];
  for (const one of bundle.resources.filter((wanted) => !titles.has(titleOf(wanted)))) {
    const found = await workspace.directory.find(one, bundle.adopt);
    if (!found) continue;
    const owner = ownerOf(found);
    if (owner && owner !== bundle.bundleKey)
      report.refuse(one, '', `the ${titleOf(one)} exists and belongs to the bundle ${owner}. Use another external id`);
    else if (owner || bundle.adopt || one.kind === 'suites.cases') adopted.push(found);
    else {
      const fix = 'Use another external id, or take it over with --adopt';
      report.refuse(one, '', `the ${titleOf(one)} exists and has no ${OWNER_LABEL} label. ${fix}`);
    }
  }
  return adopted;
}

/** Such a case may be the last copy of its conversation. The lock keeps another from arriving before the suite goes. */
async function holdsKeptCases({ db, caller }: Workspace, suite: Existing, owned: Existing[]): Promise<boolean> {
  await lockSuite(db, caller.workspaceId, suite.id);
  return (await db.$count(cases, eq(cases.suiteId, suite.id))) > owned.filter(({ parent }) => parent === suite).length;
}

/** Refuses to delete what holds or serves a resource of someone else's. Gives the ids of all that goes. */
async function checkDoomed(workspace: Workspace, doomed: Existing[], ours: Set<string>, report: Report) {
  const { directory, db, caller } = workspace;
  const ids = new Set(doomed.map(({ id }) => id));
  for (const one of doomed) {
    const refuse = (why: string) => report.refuse(undefined, '', `The ${titleOf(one)} has no file, but ${why}.`);
    const isSourced = await workspace.isSourced(one);
    for (const kind of childKindsOf(one.kind)) {
      for (const child of await directory.list(kind, one)) {
        if (isSourced) ids.add(child.id);
        else if (!ours.has(child.id)) refuse(`holds the ${titleOf(child)}, which is not this bundle's`);
      }
    }
    for (const { type, id, name } of await dependentsOf(db, { id: one.id, workspaceId: caller.workspaceId })) {
      if (ours.has(id) || !(type in DEPENDENT_KINDS)) continue;
      const user = await directory.byId(DEPENDENT_KINDS[type as keyof typeof DEPENDENT_KINDS], id);
      if (user?.parent?.id !== one.id) refuse(`the ${user ? titleOf(user) : name} uses it and is not this bundle's`);
    }
  }
  return ids;
}

export async function surveyOf(workspace: Workspace, bundle: Bundle, report: Report): Promise<Survey> {
  checkShape(bundle, report);
  report.stopIfRefused();
  const owned = await ownedBy(workspace, bundle.bundleKey);
  for (const kind of new Set([...owned, ...bundle.resources].map((one) => one.kind))) {
    const scope = scopeOf(routeOf(kind, 'retrieve'));
    requireScope(
      workspace.caller,
      scope,
      `this credential needs the scope ${scope} for a bundle's ${KINDS[kind].noun}`,
    );
  }
  const ours = [...owned, ...(await adoptedBy(workspace, bundle, owned, report))];
  const titles = new Set(bundle.resources.map(titleOf));
  const ourIds = new Set(ours.map(({ id }) => id));
  const doomed: Existing[] = [];
  for (const one of owned.filter((mine) => !titles.has(titleOf(mine))).toReversed()) {
    if (bundle.draftsOnly && outlastsItsFile(one, titles))
      report.note(`The ${titleOf(one)} has no file, but only a full apply deletes it.`);
    else if (one.kind !== 'suites' || !(await holdsKeptCases(workspace, one, owned))) doomed.push(one);
    else report.note(`The ${titleOf(one)} has no file, but stays, since it holds cases that are not the bundle's.`);
  }
  const doomedIds = await checkDoomed(workspace, doomed, ourIds, report);
  report.stopIfRefused();

  const stored = new Map<string, Stored>();
  for (const existing of ours) {
    report.checkTime();
    const [answer, hidden] = await Promise.all([workspace.retrieve(existing), workspace.hiddenOf(existing)]);
    stored.set(titleOf(existing), { existing, answer, hidden, described: await workspace.describe(existing, answer) });
  }
  return { stored, doomed, doomedIds };
}
