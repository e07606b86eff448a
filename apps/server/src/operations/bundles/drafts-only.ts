// A run for CI, which may write what an evaluation needs and nothing that live traffic would meet.
import { type BundleResource, parentKindOf } from '@cadenya/contract';
import { scriptOf } from '@cadenya/tools';
import { dependentsOf } from '../../catalog/references/dependents';
import { loadTools } from '../../catalog/tool-sets/stored-definitions';
import type { Existing } from './directory';
import { type Named, titleOf } from './kinds';
import { namedBy, referencesIn } from './references';
import type { Report } from './report';
import type { Workspace } from './workspace';

const FIX = 'Make the change in a draft, or in a copy that only a draft uses, or apply it without --drafts-only';

/** It stands or falls with its parent, as a tool does and a variation does not. */
const isPart = ({ kind }: Named) => ['toolSets.tools', 'memoryLayers.entries', 'suites.cases'].includes(kind);
const parentTitleOf = ({ kind, names }: Named) => titleOf({ kind: parentKindOf(kind)!, names: names.slice(0, 1) });

/** Another branch may have made it. A part of what has a file does go, or the evaluation would still see it. */
export const outlastsItsFile = (one: Named, titles: Set<string>) => !isPart(one) || !titles.has(parentTitleOf(one));

/** A sub-agent that is not published is left out of an evaluation. */
export const isDelegatedTo = (agent: Named, resources: BundleResource[]) =>
  resources
    .filter(({ kind }) => kind === 'agents.variations' || kind === 'agentPools')
    .flatMap(({ kind, spec }) => referencesIn(kind, spec).flatMap((reference) => namedBy(reference) ?? []))
    .some((named) => titleOf(named) === titleOf(agent));

const usersOf = ({ db, caller }: Workspace, { id }: Existing) =>
  dependentsOf(db, { id, workspaceId: caller.workspaceId });

async function isLive(workspace: Workspace, one: Existing): Promise<boolean> {
  if (one.kind === 'agents') return one.state === 'published';
  if (one.kind === 'agents.variations') {
    if (one.parent!.state !== 'published') return false;
    // A widget or a schedule may name a draft, and rolling back may lead to one.
    return !(await workspace.retrieve(one)).spec.draft || (await usersOf(workspace, one)).length > 0;
  }
  if (!['toolSets', 'memoryLayers', 'agentPools'].includes(one.kind)) return false;
  const users = await usersOf(workspace, one);
  for (const { id } of users) {
    if (await isLive(workspace, (await workspace.directory.byId('agents.variations', id))!)) return true;
  }
  // What no variation holds is there for something else, such as an MCP client.
  return users.length === 0;
}

/** The ids of the sets that live scripts call. */
async function calledByScripts(workspace: Workspace): Promise<Set<string>> {
  const ids = new Set<string>();
  for (const set of await workspace.directory.list('toolSets')) {
    if (await workspace.isSourced(set)) continue;
    const called = (await loadTools(workspace.db, set.id)).flatMap(({ source }) => scriptOf(source)?.tools ?? []);
    if (called.length > 0 && (await isLive(workspace, set))) for (const { toolSetId } of called) ids.add(toolSetId);
  }
  return ids;
}

/** The titles of those that live traffic uses. Ask before anything is changed. */
export async function liveAmong(workspace: Workspace, all: Existing[]): Promise<Set<string>> {
  const [called, live] = [await calledByScripts(workspace), new Set<string>()];
  for (const one of all) if (called.has(one.id) || (await isLive(workspace, one))) live.add(titleOf(one));
  return live;
}

/** Refuses, and does not skip: an evaluation would pass without the change that it was meant to test. */
export async function refuseLiveSteps(
  workspace: Workspace,
  resources: BundleResource[],
  live: Set<string>,
  report: Report,
) {
  const files = new Map(resources.map((one) => [titleOf(one), one]));
  for (const step of report.plan.steps) {
    const variation = step.kind === 'agents.variations' ? await workspace.directory.find(step) : undefined;
    const touchesLive =
      step.action === 'publish' ||
      ['widgets', 'agents.schedules'].includes(step.kind) ||
      live.has(isPart(step) ? parentTitleOf(step) : step.resource) ||
      (variation && (await isLive(workspace, variation)));
    if (touchesLive)
      report.refuse(
        files.get(step.resource),
        '',
        `To ${step.action} the ${step.resource} would change what is live. ${FIX}.`,
      );
  }
  report.stopIfRefused();
}
