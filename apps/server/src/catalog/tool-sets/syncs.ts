import { hash } from 'node:crypto';
import type { ToolSetSpec } from '@cadenya/contract';
import { UntrustedEndpointError } from '@cadenya/egress';
import { type Queries, toolSetDocuments, toolSets, tools } from '@cadenya/store';
import { CallError, DocumentError, type Imported, MissingSecret } from '@cadenya/tools';
import { Injectable } from '@nestjs/common';
import { and, eq, sql } from 'drizzle-orm';
import type { ConfigView } from '../../platform/database/cache';
import { Database } from '../../platform/database/database';
import { ApiError, invalid, notTrusted, wrongState } from '../../platform/http/api-error';
import { Settings } from '../../platform/settings/settings';
import { Telemetry } from '../../platform/telemetry/telemetry';
import { AwaitsSignIn } from '../oauth/not-connected';
import { SecretsService, ofToolSet } from '../secrets/secrets.service';
import { adapterField, baseUrlOf, fieldsIn, hasCredentials, isSynced } from './adapter';
import { checkStoredPolicy } from './check-policy';
import { IN_SOURCE, type ToolSetRow, ToolSets } from './collections';
import { lacksServer } from './health';
import { type ImportRequest, Importer } from './importer';
import { reconcile } from './reconcile';
import { firstNew } from './refuse-move';
import { SetCredentials } from './set-credentials';
import { completed, failed, record, started } from './sync-events';
import { writeVersion } from './write-version';

/** What came of asking a source: its tools, why it could not be asked, or neither if it has not changed. */
export interface Attempt {
  fetched?: Imported;
  deferred?: string;
}

const INVALID_POLICY = 'invalid_policy';

const countInSource = (db: Queries, { id }: ToolSetRow) => db.$count(tools, and(eq(tools.toolSetId, id), IN_SOURCE));

/** A sync has no request whose field could be at fault. */
function asPolicyFailure(error: unknown): never {
  const violation = error instanceof ApiError && error.info.violations?.[0];
  if (!violation) throw error;
  const message = `The set has no tools until its policy is corrected. ${violation.field}: ${violation.description}.`;
  throw new ApiError('failed_precondition', message, { reason: INVALID_POLICY });
}

function checkServer(spec: ToolSetSpec, { origins }: Imported): void {
  if (fieldsIn(spec.adapter).requireServer && lacksServer(spec, origins))
    throw invalid(adapterField(spec.adapter, 'baseUrl'), "The document names no server. Give the API's address.");
}

/** Keeps tool sets in step with their sources. A sync that fails leaves the last good version in place. */
@Injectable()
export class Syncs {
  constructor(
    private readonly database: Database,
    private readonly settings: Settings,
    private readonly importer: Importer,
    private readonly secrets: SecretsService,
    private readonly credentials: SetCredentials,
    private readonly telemetry: Telemetry,
  ) {}

  /** Each set has its own moment in the period, which spreads the work. Null for a set that nothing can change. */
  nextTime({ id, spec: { adapter }, state }: ToolSetRow): Date | null {
    if (state !== 'STATE_ACTIVE' || !isSynced(adapter) || fieldsIn(adapter).uploadId) return null;
    const period = this.settings.env.CADENYA_SYNC_SECONDS * 1000;
    const offset = hash('sha256', id, 'buffer').readUInt32BE() % period;
    return new Date(Math.ceil((Date.now() + period / 10 - offset) / period) * period + offset);
  }

  /** Asks the source, writing nothing. A failure is the fault of the adapter's source field. */
  async attempt(request: ImportRequest): Promise<Attempt> {
    try {
      const fetched = await this.importer.import(request);
      if (fetched) checkServer(request.spec, fetched);
      return { fetched };
    } catch (error) {
      if (error instanceof MissingSecret) {
        const fix =
          'Add it to the tool set or the workspace, or list it in perUserSecrets if each user brings their own.';
        return { deferred: `The sync is waiting for the secret ${error.secret}. ${fix}` };
      }
      if (error instanceof AwaitsSignIn) return { deferred: error.message };
      if (!(error instanceof DocumentError || error instanceof CallError)) throw error;
      const { adapter } = request.spec;
      const cause = error.cause instanceof UntrustedEndpointError ? notTrusted(error.cause.endpoint) : undefined;
      const field = (['uploadId', 'stdioServer'] as const).find((name) => fieldsIn(adapter)[name]) ?? 'url';
      throw invalid(adapterField(adapter, field), error.message, cause);
    }
  }

  /** Stores what a source gave, and says what changed. `before` is the spec that the stored tools were judged by. */
  async apply(tx: Queries, set: ToolSetRow, fetched: Imported, before: ToolSetSpec): Promise<ToolSetRow> {
    const { skipped, document, warnings } = fetched;
    const source = { ...fetched.source, warnings: warnings.length > 0 ? warnings : undefined };
    const isFirst = (await countInSource(tx, set)) === 0;
    const changes = await reconcile(tx, set, fetched.tools, before);
    // A policy that was saved before the set had tools has not been checked against any.
    await checkStoredPolicy(tx, set, isFirst ? undefined : before);
    if (document) {
      const content = Buffer.from(document);
      await tx
        .insert(toolSetDocuments)
        .values({ toolSetId: set.id, content })
        .onConflictDoUpdate({
          target: toolSetDocuments.toolSetId,
          set: { content: sql`excluded.content` },
          setWhere: sql`${toolSetDocuments.content} <> excluded.content`,
        });
    }
    const notes = skipped.length > 0 ? [`${skipped.length} skipped: see info.skippedOperations.`] : [];
    await record(tx, set, completed(fetched.tools.length, changes, [...notes, ...warnings]));
    const origins = baseUrlOf(set.spec.adapter) ? set.origins : fetched.origins;
    return writeVersion(
      tx,
      await ToolSets.update(tx, set, { origins, skipped, source, deferred: null, lastSync: new Date() }),
    );
  }

  /** Syncs a stored set. A `scheduled` sync skips a source that has not changed. A failure is recorded and thrown. */
  async sync(view: ConfigView, set: ToolSetRow, scheduled = false): Promise<ToolSetRow> {
    const { db } = this.database;
    const start = () => record(db, set, started(scheduled ? 'A scheduled sync started.' : 'A sync was asked for.'));
    // A set that is still waiting for its secret has nothing new to say.
    if (!set.deferred) await start();
    try {
      const { spec } = set;
      const secrets = await this.secrets.valuesOf(view, ofToolSet(set.id));
      const credentials = (
        await this.credentials.of(view, { spec, secrets, literals: this.credentials.literalsOf(set) })
      )();
      const known = scheduled ? set.source : undefined;
      const { fetched, deferred } = await this.attempt({
        view,
        toolSetId: set.id,
        spec,
        credentials,
        known,
        ownUploadId: fieldsIn(spec.adapter).uploadId,
      });
      if (deferred) {
        if (deferred !== set.deferred) await record(db, set, failed('deferred', deferred));
        return await this.note(set, { deferred });
      }
      if (set.deferred) await start();
      if (!fetched) await record(db, set, completed(await countInSource(db, set)));
      const synced = await (fetched
        ? this.whileUnchanged(view, set, (tx, now) => {
            this.refuseMove(now, fetched);
            return this.apply(tx, now, fetched, now.spec).catch(asPolicyFailure);
          })
        : this.note(set, { deferred: null, lastSync: new Date() }));
      this.telemetry.synced(true);
      return synced;
    } catch (error) {
      this.telemetry.synced(false);
      const known = error instanceof ApiError ? error : undefined;
      const message = known
        ? (known.info.violations?.[0]?.description ?? known.message)
        : "The sync failed unexpectedly. See the server's log.";
      const type = known?.info.violations ? 'source_error' : (known?.info.reason ?? (known ? 'conflict' : 'internal'));
      if (type === INVALID_POLICY) await this.note(set, { deferred: message });
      else if (type !== 'conflict') await this.replaceDeferral(set, `The last sync failed. ${message}`);
      if (known?.kind !== 'not_found') await record(db, set, failed(type, message));
      throw error;
    }
  }

  /** Refuses to write what was worked out from a row that someone has changed since. */
  whileUnchanged<T>(
    view: ConfigView,
    read: ToolSetRow,
    change: (tx: Queries, now: ToolSetRow) => Promise<T>,
  ): Promise<T> {
    const settingsOf = (row: ToolSetRow) =>
      JSON.stringify([row.name, row.externalId, row.labels, row.spec, this.credentials.literalsOf(row)]);
    return this.database.configure(view, async (tx) => {
      const now = await ToolSets.get(tx, view.workspaceId, read.id);
      if (settingsOf(now) !== settingsOf(read))
        throw wrongState('The tool set was changed meanwhile. Send the request again.');
      return change(tx, now);
    });
  }

  private refuseMove({ spec: { adapter }, origins, lastSync }: ToolSetRow, fetched: Imported): void {
    const moved = lastSync && !baseUrlOf(adapter) && hasCredentials(adapter) && firstNew(fetched.origins, origins);
    if (!moved) return;
    const message = `The document now names the server ${moved}, which this set's credentials are not bound to. To accept it, set it as baseUrl and give the credentials again.`;
    throw new ApiError('failed_precondition', message, { reason: 'server_changed' });
  }

  /** What a set waited for has come, and did not help. It stays deferred, so that a corrected secret starts a sync. */
  private async replaceDeferral({ id, deferred }: ToolSetRow, reason: string): Promise<void> {
    if (!deferred) return;
    const stillWaits = and(eq(toolSets.id, id), eq(toolSets.deferred, deferred));
    await this.database.db.update(toolSets).set({ deferred: reason }).where(stillWaits);
  }

  /** Writes what no cache holds, and so needs no new revision. */
  private async note(
    set: ToolSetRow,
    columns: Pick<Partial<ToolSetRow>, 'deferred' | 'lastSync'>,
  ): Promise<ToolSetRow> {
    await this.database.db.update(toolSets).set(columns).where(eq(toolSets.id, set.id));
    return { ...set, ...columns };
  }
}
