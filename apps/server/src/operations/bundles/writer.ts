import { type BundleResource, OWNER_LABEL, parentKindOf } from '@cadenya/contract';
import type { JsonObject } from '@cadenya/contract/json';
import { sameJson } from '../../catalog/tool-sets/same-json';
import { NOT_ASKED } from '../../catalog/tool-sets/tool-sets.service';
import { tentatively } from '../../platform/database/ambient';
import { invalid } from '../../platform/http/api-error';
import { changesBetween, secretChanges } from './changes';
import { type Existing, idsOf } from './directory';
import { documentIn } from './documents';
import { approvalSettings, loosenedGuards, toolEffects } from './effects';
import { KINDS, routeOf, titleOf } from './kinds';
import { namedBy, referencesIn } from './references';
import type { Report, StepDetails } from './report';
import { ROLL_OUT_LABEL, keepRollOut, startRollOut } from './roll-out';
import { mayCall } from './route-calls';
import { givesSecretValues, keepSecrets } from './secrets';
import type { Stored, Survey } from './survey';
import { type Answer, type Workspace, copyFor, specFieldsOf, tidy } from './workspace';

export interface Outcome extends StepDetails {
  action: 'create' | 'update' | 'adopt';
  /** It is a tool set whose source was not read. */
  isUnread?: boolean;
}

/** Creates or updates one resource, and tells the difference by reading it back, so it knows no service's rules. */
export class Writer {
  constructor(
    private readonly workspace: Workspace,
    private readonly bundleKey: string,
    private readonly survey: Survey,
    /** For each resource that names a document by its digest, the upload that has it. */
    private readonly uploads: Map<BundleResource, string>,
    private readonly report: Report,
  ) {}

  /** Nothing if it is as the bundle has it, and then nothing is written. */
  async write(given: BundleResource): Promise<Outcome | undefined> {
    const before = this.survey.stored.get(titleOf(given));
    const { wanted, notes } = await this.completed(given, before);
    const isClaimed =
      before?.existing.isNameless === false &&
      [OWNER_LABEL, ROLL_OUT_LABEL].every((key) => before.existing.labels[key] === wanted.metadata.labels![key]);
    if (before && sameJson(tidy(wanted), before.described) && !this.mayBeBroken(before)) {
      if (isClaimed) return undefined;
      await tentatively(() => this.workspace.claim(before.existing, wanted.metadata));
      return { action: 'adopt' };
    }

    const attempt = async () => {
      const { existing, answer } = await this.save(wanted, before, this.uploads.get(given));
      const details = await this.compare(given, before, existing, answer);
      const differs = details.changes.length > 0 || details.notes.length > 0 || details.approvals.length > 0;
      const action = before ? (differs ? 'update' : isClaimed ? undefined : 'adopt') : 'create';
      return { existing, details, action, isUnread: answer.info?.syncDeferred === NOT_ASKED } as const;
    };
    const { existing, details, action, isUnread } = await tentatively(attempt, (tried) => tried.action !== undefined);
    if (!action) return undefined;
    await this.workspace.directory.add(existing);
    return { ...details, action, isUnread, notes: [...notes, ...details.notes] };
  }

  /** An earlier step may have changed what it refers to. */
  private mayBeBroken({ existing, described }: Stored): boolean {
    const isArchived = [existing, existing.parent].some((one) => one?.state === 'archived');
    return this.report.hasDrift && !isArchived && referencesIn(described.kind, described.spec).length > 0;
  }

  /** With the bundle's labels, and with what stays although the bundle leaves it out. */
  private async completed(given: BundleResource, before?: Stored) {
    const wanted = copyFor(given.kind, given);
    wanted.metadata.labels = { ...wanted.metadata.labels, [OWNER_LABEL]: this.bundleKey };
    const notes: string[] = [];
    if (before) keepSecrets(wanted.spec, before.described.spec);
    if (before?.existing.parent && (await this.isSynced(before.existing)))
      wanted.spec = { ...before.described.spec, ...wanted.spec };
    if (given.kind === 'agents.variations' && before) {
      const moved = keepRollOut(wanted, before.described.spec, before.existing.labels[ROLL_OUT_LABEL]);
      if (moved) this.report.note(`The ${titleOf(given)} ${moved}`);
    } else if (given.kind === 'agents.variations') {
      const start = startRollOut(wanted, await this.isServed(given.names[0]!));
      if (start) notes.push(start);
    }
    return { wanted, notes };
  }

  private async isSynced({ kind, parent }: Existing): Promise<boolean> {
    return kind === 'toolSets.tools' && this.workspace.isSourced(parent!);
  }

  /** Whether an agent was published before this run, and keeps a variation of that time which takes its traffic. */
  private async isServed(agentName: string): Promise<boolean> {
    const agent = this.survey.stored.get(titleOf({ kind: 'agents', names: [agentName] }))?.existing;
    if (agent?.state !== 'published') return false;
    for (const one of await this.workspace.directory.list('agents.variations', agent)) {
      if (this.isFromBefore(one) && !this.survey.doomedIds.has(one.id)) {
        const { spec } = this.survey.stored.get(titleOf(one))?.answer ?? (await this.workspace.retrieve(one));
        if (!spec.draft && !spec.trafficPercent) return true;
      }
    }
    return false;
  }

  private isFromBefore(one: Existing): boolean {
    return this.survey.stored.has(titleOf(one)) || one.labels[OWNER_LABEL] !== this.bundleKey;
  }

  private async save(wanted: BundleResource, before?: Stored, uploadId?: string) {
    const { kind, names } = wanted;
    const above = parentKindOf(kind);
    const parent = above && (await this.workspace.directory.find({ kind: above, names: names.slice(0, 1) }));
    if (above && !parent) throw invalid('', `its ${KINDS[above].noun} could not be written`);
    const metadata = { ...wanted.metadata, externalId: names.at(-1) };
    const spec = await this.resolved(wanted, uploadId);
    const answer = before
      ? await this.workspace.call(wanted, 'update', idsOf(before.existing), replacing(before, metadata, spec))
      : await this.workspace.call(wanted, 'create', parent ? [parent.id] : [], { metadata, spec });
    const { id, labels } = answer.metadata;
    const existing: Existing = { ...before?.existing, kind, names, id, parent, labels, isNameless: false };
    return { existing, answer };
  }

  /** The spec with ids in place of what only a bundle can say. */
  private async resolved({ kind, spec: written }: BundleResource, uploadId?: string): Promise<JsonObject> {
    const spec = copyFor(kind, written);
    for (const reference of referencesIn(kind, spec)) {
      const named = namedBy(reference);
      // A synced tool has no external id, and goes by its name.
      const found = named && (await this.workspace.directory.find(named, named.kind === 'toolSets.tools'));
      if (named && !found)
        throw invalid(reference.field, `names the ${titleOf(named)}, which is in no file and not in the workspace`);
      if (this.survey.doomedIds.has(found?.id ?? reference.value)) {
        const title = named ? titleOf(named) : `resource ${reference.value}`;
        throw invalid(reference.field, `names the ${title}, which has no file and would be deleted`);
      }
      if (found) reference.holder[reference.key] = found.id;
    }
    if (uploadId) documentIn(spec)!.uploadId = uploadId;
    return spec;
  }

  private async compare(given: BundleResource, before: Stored | undefined, existing: Existing, answer: Answer) {
    const { workspace } = this;
    const [after, hidden] = await Promise.all([workspace.describe(existing, answer), workspace.hiddenOf(existing)]);
    const changes = before ? changesBetween(before.described, after, given) : [];
    // Otherwise one who may only read could try guesses at a secret.
    if (before && mayCall(workspace.caller, routeOf(given.kind, 'update')))
      changes.push(...secretChanges(before.hidden.secrets, hidden.secrets));
    else if (before && givesSecretValues(given.spec))
      this.report.note(`The secrets of the ${titleOf(given)} were not compared, since that needs tools:manage.`);
    const toolSetId = existing.parent?.id ?? existing.id;
    const effects = await toolEffects(workspace.db, toolSetId, before?.hidden.tools ?? [], hidden.tools);
    const waits = !before || changes.length > 0 ? answer.info?.syncDeferred : undefined;
    return {
      changes,
      approvals: [...approvalSettings(before?.described, after, changes), ...effects.approvals],
      guards: loosenedGuards(changes),
      notes: existing.parent ? [] : [...effects.notes, ...(typeof waits === 'string' ? [waits] : [])],
    };
  }
}

/** An update that sets the fields which the spec has, and clears the others. */
function replacing({ existing, answer }: Stored, metadata: object, whole: JsonObject) {
  // Some fields, such as a memory entry's `type`, belong only to a create.
  const updatable = specFieldsOf(existing, 'update');
  const createOnly = specFieldsOf(existing, 'create').filter((name) => !updatable.includes(name));
  const spec = Object.fromEntries(Object.entries(whole).filter(([name]) => !createOnly.includes(name)));
  const masked = updatable.filter((name) => (spec[name] ?? answer.spec[name]) !== undefined);
  const paths = ['metadata.name', 'metadata.externalId', 'metadata.labels', ...masked.map((name) => `spec.${name}`)];
  return { metadata, spec, updateMask: paths.join(',') };
}
