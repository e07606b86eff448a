import type { CreateObjective, ReplayOptions, Scenario, SecretValues } from '@cadenya/contract';
import { emptyState } from '@cadenya/loop';
import {
  type Alongside,
  type ObjectiveRow,
  type ReplaySetup,
  cases,
  files,
  isAmong,
  objectives,
  pack,
} from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { and, eq, or } from 'drizzle-orm';
import { Files } from '../../catalog/files/files';
import { enabledModel } from '../../catalog/models/collections';
import { Snapshots, type StoredSnapshot } from '../../catalog/snapshots/snapshots';
import type { ConfigView } from '../../platform/database/cache';
import { Database } from '../../platform/database/database';
import { invalid } from '../../platform/http/api-error';
import { type NewRow, ObjectiveWriter } from '../objectives/objective-writer';
import { ObjectivesService, type Starter, newTurn } from '../objectives/objectives.service';
import { fileIdsOf } from './matching';

export interface Replaying extends Omit<ReplaySetup, keyof Scenario | 'fileIds' | 'matchedBefore'> {
  /** Given, so that a takeover makes the same replay or finds it. */
  id?: string;
  tenantId?: string | null;
  subjectId?: string | null;
  secrets?: SecretValues;
  labels?: Record<string, string>;
}

/** Starts objectives that play a scenario. They run like any other, and their writes reach no API. */
@Injectable()
export class Replays {
  constructor(
    private readonly database: Database,
    private readonly files: Files,
    private readonly objectives: ObjectivesService,
    private readonly snapshots: Snapshots,
    private readonly writer: ObjectiveWriter,
  ) {}

  /** Undefined if the id is taken. */
  async start(
    caller: Starter,
    snapshot: StoredSnapshot,
    scenario: Scenario,
    options: Replaying,
  ): Promise<ObjectiveRow | undefined> {
    const { row, alongside } = await this.prepare(caller, snapshot, scenario, options);
    const { fileIds } = scenario.messages[0]!;
    const message = { text: row.setup.firstUserMessage, files: fileIds && (await this.files.of(row).find(fileIds)) };
    const opening = newTurn(emptyState(), { ...message, by: row.profileId });
    return (await this.writer.create(caller, row, opening, alongside))?.row;
  }

  /** Checks that a scenario can run on a snapshot. `alongside` stores it, in the commit that makes the row. */
  async prepare(
    caller: Starter,
    given: StoredSnapshot,
    scenario: Scenario,
    options: Replaying,
  ): Promise<{ row: NewRow; alongside: Alongside }> {
    const { id, tenantId = null, subjectId = null, secrets = [], labels } = options;
    const { evaluationId, maxCostCents, staysOpen, startsAt, liveReads } = options;
    const { messages, userSecrets = [], episodicKey = '', memoryCascade, firstUserMessageData } = scenario;
    const snapshot = memoryCascade?.length ? await this.snapshots.withCascade(given) : given;
    const body: CreateObjective = {
      agentId: snapshot.agent.metadata.id,
      metadata: { labels },
      // A message that a template wrote is written anew, by the candidate's.
      firstUserMessage:
        firstUserMessageData && snapshot.variation.spec.firstUserMessageTemplate ? undefined : messages[0]!.text,
      firstUserMessageData,
      systemPromptData: scenario.systemPromptData,
      pinnedParameters: scenario.pinnedParameters,
      clientTools: scenario.clientTools,
      memoryCascade,
      // An empty secret keeps a shared one of that name from standing in.
      secrets: liveReads ? [...userSecrets.map((name) => ({ name, value: '' })), ...secrets] : undefined,
    };
    const replay: ReplaySetup = {
      evaluationId,
      maxCostCents,
      staysOpen,
      startsAt,
      liveReads,
      simulatedUser: await this.checkSimulatedUser(caller, options),
      date: scenario.date,
      original: scenario.original,
      listedTools: scenario.listedTools,
      fileIds: await this.checkFiles(caller, scenario),
    };
    const row = await this.objectives.prepareOn(caller, snapshot, body, {
      id,
      originOf: () => ({ tenantId, subjectId }),
      episodicKey,
      replay,
    });
    // For a fork of this replay that makes live reads.
    row.setup.lentSecrets = scenario.userSecrets;
    const content = pack(scenario);
    const alongside: Alongside = async (tx, objectiveId) => {
      await tx`insert into scenarios (objective_id, content) values (${objectiveId}, ${content})`;
    };
    return { row, alongside };
  }

  private async checkSimulatedUser({ workspaceId }: ConfigView, { simulatedUser }: ReplayOptions) {
    if (!simulatedUser) return undefined;
    const field = 'simulated_user.model_id';
    const model = await enabledModel(this.database.db, workspaceId, simulatedUser.modelId, field);
    return { ...simulatedUser, modelId: model.id };
  }

  /** The files that it may read. A result's may be gone, but a message would lose its meaning. */
  private async checkFiles({ workspaceId }: ConfigView, { messages }: Scenario) {
    const named = fileIdsOf(messages);
    if (named.length === 0) return undefined;
    const rows = await this.database.db
      .select({ id: files.id })
      .from(files)
      .leftJoin(objectives, eq(objectives.id, files.objectiveId))
      .leftJoin(cases, eq(cases.id, files.caseId))
      .where(
        and(isAmong(files.id, named), or(eq(objectives.workspaceId, workspaceId), eq(cases.workspaceId, workspaceId))),
      );
    const found = rows.map(({ id }) => id);
    const gone = messages.flatMap(({ fileIds = [] }) => fileIds).find((id) => !found.includes(id));
    if (gone) throw invalid('messages', `name the attachment ${gone}, which this workspace does not have`);
    return found;
  }
}
