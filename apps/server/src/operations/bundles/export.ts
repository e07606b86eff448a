import {
  BUNDLE_STATES,
  type BodyOf,
  type BundleExport,
  type BundleResource,
  type routes,
  parentKindOf,
} from '@cadenya/contract';
import type { UploadsService } from '../../catalog/uploads/uploads.service';
import { type Existing, ownerOf } from './directory';
import { documentIn } from './documents';
import { KINDS, ORDER, routeOf, titleOf } from './kinds';
import { mayCall, scopeOf } from './route-calls';
import { hasMasks } from './secrets';
import { toolEditsOf } from './tool-edits';
import type { Workspace } from './workspace';

type Options = BodyOf<typeof routes.bundles.export>;

const DEFAULT_KEY = 'workspace';

/** The key of the workspace's bundle, if it has just one. */
async function usualKey({ directory }: Workspace): Promise<string> {
  const lists = await Promise.all(ORDER.filter((kind) => !parentKindOf(kind)).map((kind) => directory.list(kind)));
  const keys = [...new Set(lists.flat().flatMap((one) => ownerOf(one) ?? []))];
  return keys.length === 1 ? keys[0]! : DEFAULT_KEY;
}

/** All that the bundle owns or could adopt, parents first. */
async function exportable(workspace: Workspace, bundleKey: string, notes: Set<string>): Promise<Existing[]> {
  const found: Existing[] = [];
  for (const kind of ORDER) {
    const route = routeOf(kind, 'retrieve');
    for (const parent of parentKindOf(kind) ? found.filter((one) => one.kind === parentKindOf(kind)) : [undefined]) {
      const isSourced = parent && (await workspace.isSourced(parent));
      for (const one of await workspace.directory.list(kind, parent)) {
        const owner = ownerOf(one);
        if (owner && owner !== bundleKey)
          notes.add(`What the bundle ${owner} owns is left out. Export that under its own key.`);
        else if (!mayCall(workspace.caller, route))
          notes.add(`Each ${KINDS[kind].noun} is left out, since reading it needs the scope ${scopeOf(route)}.`);
        else if (owner || !isSourced) found.push(one);
      }
    }
  }
  return found;
}

export async function exportBundle(workspace: Workspace, uploads: UploadsService, options: Options) {
  const bundleKey = options.bundleKey ?? (await usualKey(workspace));
  const [notes, resources] = [new Set<string>(), [] as BundleResource[]];
  const documents = new Map<string, string>();
  let adopt = false;
  for (const one of await exportable(workspace, bundleKey, notes)) {
    const answer = await workspace.retrieve(one);
    if ((answer.spec.tenant ?? answer.spec.subject) && !ownerOf(one) && !options.includeSubjectData) {
      const suite = titleOf(one.parent!);
      notes.add(
        `The cases of the ${suite} that have a tenant or a subject are left out, since no erasure reaches a file.`,
      );
      continue;
    }
    const resource = await workspace.describe(one, answer);
    const { secrets, ...spec } = resource.spec;
    if (secrets || hasMasks(spec))
      notes.add(
        `The secrets of the ${titleOf(one)} are left out. This workspace keeps them, and another needs its own.`,
      );
    const uploadId = documentIn(answer.spec)?.uploadId;
    if (uploadId) {
      const { content } = await uploads.read(workspace.caller.workspaceId, uploadId, 'upload_id', uploadId);
      documents.set(documentIn(spec)!.uploadId, content.toString('base64'));
    }
    const state = one.state === BUNDLE_STATES[one.kind]?.[0] ? undefined : one.state;
    const toolEdits = (await workspace.isSourced(one)) ? await toolEditsOf(workspace, one) : undefined;
    resources.push({ ...resource, spec, state, toolEdits });
    if (ownerOf(one))
      notes.add(
        `The bundle ${bundleKey} has been applied before. If you apply this export, apply its old files no more.`,
      );
    adopt ||= one.isNameless || !ownerOf(one);
  }
  const contents = [...documents].map(([digest, content]) => ({ digest, content }));
  return { bundleKey, resources, documents: contents, adopt, notes: [...notes] } satisfies BundleExport;
}
