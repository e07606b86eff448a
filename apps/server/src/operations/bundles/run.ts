import { type Bundle, type BundlePlan, type BundleResource, parentKindOf } from '@cadenya/contract';
import { requireScope } from '../../identity/accounts/require-scope';
import { valueAt } from '../../identity/audit/changed-fields';
import { Postponed, tentatively } from '../../platform/database/ambient';
import { ApiError } from '../../platform/http/api-error';
import { refusalIn } from '../../platform/http/error.filter';
import { type Existing, idsOf } from './directory';
import { documentIn, isDigest, unusedUploads } from './documents';
import { isDelegatedTo, liveAmong, refuseLiveSteps } from './drafts-only';
import { KINDS, type Named, ORDER, routeOf, titleOf } from './kinds';
import { listsWithout, namedBy, referencesIn } from './references';
import type { Report, StepDetails } from './report';
import { rankInRollOut } from './roll-out';
import { mayCall, scopeOf } from './route-calls';
import { givesSecretValues } from './secrets';
import { type Survey, surveyOf } from './survey';
import { editTools } from './tool-edits';
import type { Workspace } from './workspace';
import { Writer } from './writer';

const UNCHECKED = 'It was not checked, since it depends on a tool set whose source was not read.';

/** The fields that can be wrong only because another resource is missing. */
const ABOUT_OTHERS = /assignments|script\.tools|pinned|(agent|variation)_?id/i;

/** A script is written after the tools that it may call. */
const rankOf = ({ kind, spec }: BundleResource) =>
  ORDER.indexOf(kind) +
  (valueAt(spec, 'config.bare.script') ? 0.5 : 0) +
  (kind === 'agents.variations' ? rankInRollOut(spec) : 0);

const withParent = ({ kind, names }: Named): Named[] => [
  { kind, names },
  { kind: parentKindOf(kind) ?? kind, names: names.slice(0, 1) },
];

/** Gives the refusal that some work ends in, if any. */
const refusalOf = (work: Promise<unknown>): Promise<ApiError | undefined> =>
  work.then(
    () => undefined,
    (error: unknown) => refusalIn(error) ?? Promise.reject(error as Error),
  );

/** Carries a bundle out within the ambient transaction. It goes on past a refusal, to report as many as it can. */
class Run {
  /** By title, what could not be written or read. What depends on it fails too, which is no news. */
  private readonly gaps = new Map<string, 'refused' | 'unchecked'>();

  constructor(
    private readonly workspace: Workspace,
    private readonly bundle: Bundle,
    private readonly survey: Survey,
    private readonly report: Report,
    private readonly isPlan: boolean,
  ) {}

  async carryOut(): Promise<void> {
    const resources = this.bundle.resources.toSorted((a, b) => rankOf(a) - rankOf(b));
    const { workspace, bundle, survey, report } = this;
    const writer = new Writer(workspace, bundle.bundleKey, survey, await this.findUploads(), report);
    await this.detach();
    for (const one of resources) await this.release(one);
    // Deleting first frees names and keys. What is still in use goes once its users have been written.
    const inUse = await this.remove(survey.doomed);
    for (const rank of new Set(resources.map(rankOf))) {
      const group = resources.filter((one) => rankOf(one) === rank);
      await this.writeAll(writer, group);
      for (const one of group) await this.makeToolEdits(one);
    }
    for (const one of resources) await this.settle(one);
    report.stopIfRefused();
    for (const [one, { message }] of await this.remove([...inUse.keys()]))
      report.refuse(undefined, '', `The ${titleOf(one)} has no file, but cannot be deleted. ${message}`);
    report.stopIfRefused();
    report.checkTime();
  }

  private async findUploads(): Promise<Map<BundleResource, string>> {
    const { db, caller } = this.workspace;
    const [found, missing] = [new Map<BundleResource, string>(), [] as number[]];
    for (const [index, one] of this.bundle.resources.entries()) {
      const digest = documentIn(one.spec)?.uploadId;
      if (!digest || !isDigest(digest)) continue;
      const stored = this.survey.stored.get(titleOf(one));
      if (stored && documentIn(stored.described.spec)?.uploadId === digest) {
        found.set(one, documentIn(stored.answer.spec)!.uploadId);
      } else if (mayCall(caller, routeOf('toolSets', 'update'))) {
        const free = (await unusedUploads(db, caller, digest)).find((id) => ![...found.values()].includes(id));
        if (free) found.set(one, free);
        else missing.push(index);
      }
    }
    if (missing.length === 0) return found;
    throw new ApiError('failed_precondition', 'Upload the documents of these resources, and send the bundle again.', {
      reason: 'DOCUMENTS_NEEDED',
      metadata: { resources: missing.join() },
    });
  }

  /** Takes what is about to be deleted out of the lists of the bundle's variations. */
  private async detach(): Promise<void> {
    for (const { existing, answer } of this.survey.stored.values()) {
      if (existing.kind !== 'agents.variations') continue;
      const gone = referencesIn(existing.kind, answer.spec).filter(({ value }) => this.survey.doomedIds.has(value));
      if (gone.length === 0) continue;
      const spec = listsWithout(answer.spec, gone);
      const paths = Object.keys(spec).map((name) => `spec.${name}`);
      if (!(await this.attempt(existing, 'update', { spec, updateMask: paths.join() })))
        this.record('detach', existing, 'update');
    }
  }

  /** Unarchives and unpublishes, since both allow changes that would be refused before. */
  private async release(one: BundleResource): Promise<void> {
    const existing = this.survey.stored.get(titleOf(one))?.existing;
    const isArchived = existing?.state === 'archived' && !existing.parent;
    if (isArchived && !one.state)
      this.report.note(`The ${titleOf(one)} is archived. Give it a state to bring it back.`);
    if (isArchived && one.state && one.state !== 'archived') await this.move(one, existing, 'unarchive');
    if (existing?.state === 'published' && one.state === 'draft') await this.move(one, existing, 'unpublish');
  }

  private async settle(one: BundleResource): Promise<void> {
    const existing = one.state ? await this.workspace.directory.find(one) : undefined;
    if (!existing || (await this.workspace.directory.stateOf(existing)) === one.state) return;
    if (this.bundle.draftsOnly && one.state === 'published' && !isDelegatedTo(one, this.bundle.resources))
      return this.report.note(`The ${titleOf(one)} can be evaluated, but only a full apply publishes it.`);
    await this.move(one, existing, KINDS[one.kind].verbs![one.state!]!);
  }

  private async move(one: BundleResource, existing: Existing, verb: string): Promise<void> {
    const refusal = await this.attempt(existing, verb);
    if (!refusal) return this.record(verb, one, verb);
    const children = this.bundle.resources.filter(({ kind, names }) => parentKindOf(kind) && names[0] === one.names[0]);
    this.fail(one, verb, refusal, children);
  }

  /** Gives those that could not be deleted. A child goes with its parent. */
  private async remove(doomed: Existing[]): Promise<Map<Existing, ApiError>> {
    const left = new Map<Existing, ApiError>();
    for (const one of doomed.filter(({ parent }) => !parent || !doomed.includes(parent))) {
      const refusal = await this.attempt(one, 'delete');
      if (refusal) left.set(one, refusal);
      const children = this.survey.doomed.filter(({ parent }) => parent === one);
      for (const gone of refusal ? [] : [...children, one]) this.record('delete', gone, 'delete');
    }
    return left;
  }

  /** One that is refused is tried again after the others, which may free its name or take over its traffic. */
  private async writeAll(writer: Writer, group: BundleResource[]): Promise<void> {
    const refused = new Map<BundleResource, ApiError>();
    let postponed: Postponed | undefined;
    for (const one of group) {
      const refusal = await refusalOf(this.write(writer, one)).catch((error: unknown) => {
        if (!(error instanceof Postponed)) throw error;
        postponed = error;
      });
      if (refusal) refused.set(one, refusal);
    }
    if (postponed) throw postponed;
    if (refused.size > 0 && refused.size < group.length) return this.writeAll(writer, [...refused.keys()]);
    for (const [one, refusal] of refused)
      this.fail(one, this.survey.stored.has(titleOf(one)) ? 'update' : 'create', refusal);
  }

  private async write(writer: Writer, one: BundleResource): Promise<void> {
    this.report.checkTime();
    if (!this.isPlan && givesSecretValues(one.spec)) this.authorize(one, 'update');
    // The plan would show the upload's text, which one who may only read cannot get.
    const scope = scopeOf(routeOf(one.kind, 'update'));
    if (one.spec.uploadId)
      requireScope(this.workspace.caller, scope, `this credential needs ${scope} to read an upload`);
    const outcome = await writer.write(one);
    if (outcome?.isUnread) this.gaps.set(titleOf(one), 'unchecked');
    if (outcome) this.record(outcome.action, one, outcome.action === 'create' ? 'create' : 'update', outcome);
  }

  private async makeToolEdits(one: BundleResource): Promise<void> {
    const { workspace, report } = this;
    const set = one.toolEdits && !this.gaps.has(titleOf(one)) && (await workspace.directory.find(one));
    if (!set) return;
    const edit = async () => {
      for (const { verb, tool, changes } of await tentatively(() => editTools(workspace, set, one.toolEdits!)))
        this.record(verb, tool, verb, { changes });
    };
    report.checkTime();
    const refusal = await refusalOf(edit());
    if (refusal) this.fail(one, 'update', refusal);
  }

  private attempt(one: Existing, verb: string, body?: object): Promise<ApiError | undefined> {
    this.report.checkTime();
    return refusalOf(tentatively(() => this.workspace.call(one, verb, idsOf(one), body)));
  }

  private record(action: string, one: Named, verb: string, details?: StepDetails): void {
    this.authorize(one, verb);
    this.report.step(action, one, details);
  }

  /** A missing scope ends an apply, with all that it did. */
  private authorize(one: Named, verb: string): void {
    const [{ caller }, route] = [this.workspace, routeOf(one.kind, verb)];
    if (mayCall(caller, route)) return;
    if (this.isPlan) this.report.note(`Applying this needs the scope ${scopeOf(route)}, which this credential lacks.`);
    else requireScope(caller, scopeOf(route), `this credential needs ${scopeOf(route)} to ${verb} the ${titleOf(one)}`);
  }

  private fail(one: BundleResource, action: string, refusal: ApiError, others: Named[] = []): void {
    if (refusal.info.reason === 'SCOPE_MISSING') throw refusal;
    const named = referencesIn(one.kind, one.spec).flatMap((reference) => namedBy(reference) ?? []);
    const causes = [one, ...named, ...others].flatMap(withParent).map((cause) => this.gaps.get(titleOf(cause)));
    const isAboutOthers = refusal.info.violations?.every(({ field }) => !field || ABOUT_OTHERS.test(field)) ?? true;
    const isUnchecked = isAboutOthers && causes.includes('unchecked');
    if (isUnchecked) this.report.step(action, one, { notes: [UNCHECKED] });
    else if (!isAboutOthers || !causes.includes('refused')) this.report.refuseFor(one, refusal);
    this.gaps.set(titleOf(one), isUnchecked ? 'unchecked' : 'refused');
  }
}

export async function runBundle(
  workspace: Workspace,
  bundle: Bundle,
  report: Report,
  isPlan: boolean,
): Promise<BundlePlan> {
  const survey = await surveyOf(workspace, bundle, report);
  const stored = [...survey.stored.values()].map(({ existing }) => existing);
  const live = bundle.draftsOnly && (await liveAmong(workspace, stored));
  await new Run(workspace, bundle, survey, report, isPlan).carryOut();
  if (live) await refuseLiveSteps(workspace, bundle.resources, live, report);
  return report.plan;
}
