import type { CreateObjective, ForkObjective, Objective } from '@cadenya/contract';
import { type Entry, type Fact, type Idempotency, fold } from '@cadenya/loop';
import { type Alongside, type ObjectiveRow, type Snapshot, rootOf } from '@cadenya/store';
import { hashOf } from '@cadenya/tools';
import { Injectable } from '@nestjs/common';
import { Agents } from '../../catalog/references/agents';
import { Snapshots, type StoredSnapshot } from '../../catalog/snapshots/snapshots';
import type { WorkspaceCaller } from '../../identity/accounts/caller';
import { Database } from '../../platform/database/database';
import { alreadyExists, invalid, notFound, wrongState } from '../../platform/http/api-error';
import { Objectives } from '../log/collections';
import { LogCache } from '../log/log-cache';
import { sendOnce } from '../objectives/idempotency';
import { type NewRow, ObjectiveWriter } from '../objectives/objective-writer';
import { ObjectivesService } from '../objectives/objectives.service';
import { Replays } from '../replays/replays';
import { dayOf } from '../replays/transcribe';
import { Transcripts } from '../replays/transcripts';
import { Ancestry } from './ancestry';
import { ForkCredentials } from './credentials';
import { inheriting } from './inheritance';
import { type Branch, branchOf, openingOf, resumed } from './opening';

/** What a fork is made from. The original has the pins that it runs with. */
interface Plan {
  original: ObjectiveRow;
  entries: Entry[];
  branch: Branch;
  snapshot: StoredSnapshot;
  body: ForkObjective;
}

interface Prepared {
  row: NewRow;
  history: Fact[];
  alongside?: Alongside;
}

/** All of a snapshot that decides what its model is given. */
const configurationOf = ({ agent, variation, toolSets, scriptSets, delegates }: Snapshot) =>
  hashOf([agent.spec, variation.spec, toolSets, scriptSets, delegates]);

function checkOptions({ isReplay }: ObjectiveRow, body: ForkObjective): void {
  const { live, liveReads, simulatedUser, secrets, useConnections } = body;
  if (live && isReplay)
    throw invalid('live', 'is not for a fork of a replay, whose history is made up; fork the objective that it played');
  if (live && (liveReads || simulatedUser))
    throw invalid(liveReads ? 'live_reads' : 'simulated_user', 'is for a replay; leave out either it or live');
  if (!live && !liveReads && (secrets?.length || useConnections))
    throw invalid(useConnections ? 'use_connections' : 'secrets', 'needs live or liveReads: a replay reaches no API');
}

/** Starts an objective from a point of another, which is only read. */
@Injectable()
export class Forks {
  constructor(
    private readonly ancestry: Ancestry,
    private readonly credentials: ForkCredentials,
    private readonly database: Database,
    private readonly logs: LogCache,
    private readonly objectives: ObjectivesService,
    private readonly replays: Replays,
    private readonly snapshots: Snapshots,
    private readonly transcripts: Transcripts,
    private readonly writer: ObjectiveWriter,
  ) {}

  async create(caller: WorkspaceCaller, id: string, body: ForkObjective, key?: Idempotency): Promise<Objective> {
    const row = await sendOnce(
      key,
      () => this.start(caller, id, body, key),
      (repeated) => this.objectives.findStarted(caller, repeated),
    );
    return (await this.objectives.present([row]))[0]!;
  }

  private async start(caller: WorkspaceCaller, id: string, body: ForkObjective, idempotency?: Idempotency) {
    const stored = await Objectives.get(this.database.db, caller.workspaceId, id);
    checkOptions(stored, body);
    const entries = await this.logs.read(stored);
    const tree = await this.ancestry.treeOf(rootOf(stored));
    if (!tree[0] || entries.length === 0) throw notFound('objective', id);
    const pinnedParameters = { ...stored.setup.pinnedParameters, ...tree[0].setup.pinnedParameters };
    const original = { ...stored, setup: { ...stored.setup, pinnedParameters } };
    const branch = branchOf(entries, body);
    const had = await this.snapshots.get(original.snapshotId);
    const snapshot = await this.snapshotFor(caller, original, had, body);

    const secretNames = await this.credentials.secretNamesOf(tree);
    if (body.live || body.liveReads) {
      this.credentials.requireSecrets(secretNames, body);
      if (original.subjectId && !body.useConnections) await this.credentials.requireConsent(caller, snapshot);
    }

    const plan = { original, entries, branch, snapshot, body };
    const { row, history, alongside } = await (body.live ? this.live(caller, plan) : this.replay(caller, plan));
    const isReconfigured = configurationOf(snapshot) !== configurationOf(had);
    setUpAsFork(row, plan, isReconfigured, secretNames);
    const opening = { originalId: original.id, isReconfigured, isReplay: !body.live, by: caller.profileId };
    const facts = [...history, ...openingOf(branch, { ...opening, idempotency })];
    const ancestors = body.live ? await this.ancestry.lineOf(tree) : [];
    const inherit = inheriting({ original, ancestors, facts, laterFileIds: row.setup.replay?.fileIds });
    const made = await this.writer.create(caller, row, facts, async (tx, forkId) => {
      await inherit(tx, forkId);
      await alongside?.(tx, forkId);
    });
    if (!made) throw alreadyExists();
    return made.row;
  }

  private async snapshotFor(
    caller: WorkspaceCaller,
    { agentId, setup }: ObjectiveRow,
    had: StoredSnapshot,
    { variationId, live }: ForkObjective,
  ): Promise<StoredSnapshot> {
    const agent = await Agents.find(this.database.db, caller.workspaceId, agentId);
    if (!agent) throw wrongState("This objective's agent has been deleted, so a fork would have nothing to run on.");
    if (live && agent.state !== 'STATE_PUBLISHED')
      throw invalid('live', 'needs a published agent; publish it, or leave this out for a replay');
    if (!variationId) return had;
    const named = await this.snapshots.named(caller, agentId, variationId);
    return setup.memory?.given.length ? this.snapshots.withCascade(named) : named;
  }

  private async live(caller: WorkspaceCaller, { original, branch, snapshot, body }: Plan): Promise<Prepared> {
    const { agentId, tenantId, subjectId, setup } = original;
    const created: CreateObjective = {
      agentId,
      // The real one is set later: it may be empty beside attachments.
      firstUserMessage: original.id,
      systemPromptData: setup.systemPromptData,
      firstUserMessageData: setup.firstUserMessageData,
      pinnedParameters: setup.pinnedParameters,
      memoryCascade: setup.memory?.given,
      clientTools: setup.clientTools && { definitions: setup.clientTools },
      secrets: body.secrets,
    };
    const placing = {
      originOf: () => ({ tenantId, subjectId }),
      episodicKey: setup.memory?.episodic?.key ?? original.id,
    };
    return { row: await this.objectives.prepareOn(caller, snapshot, created, placing), history: branch.history };
  }

  private async replay(
    caller: WorkspaceCaller,
    { original, entries, branch, snapshot, body }: Plan,
  ): Promise<Prepared> {
    const { tenantId, subjectId, setup } = original;
    const { liveReads, simulatedUser, secrets } = body;
    const { scenario, startsAt, history } = resumed(await this.transcripts.scenarioOf(original), branch, fold(entries));
    // A conversation may have gone on for days.
    const date = setup.replay?.date ?? dayOf(branch.event.at);
    const played = { ...scenario, date, firstUserMessageData: setup.firstUserMessageData };
    const options = { tenantId, subjectId, liveReads, simulatedUser, secrets, startsAt, staysOpen: true } as const;
    return { ...(await this.replays.prepare(caller, snapshot, played, options)), history };
  }
}

/** What its model was told of itself and of its memory stays as it was, as far as the configuration does. */
function setUpAsFork(row: NewRow, { original, branch, body }: Plan, isReconfigured: boolean, secretNames: string[]) {
  const [{ setup }, was] = [row, original.setup];
  row.externalId = body.metadata?.externalId || null;
  row.labels = { ...original.labels, ...body.metadata?.labels };
  setup.forkedFrom = { objectiveId: original.id, eventId: branch.event.id };
  setup.lentSecrets = secretNames.length > 0 ? secretNames : undefined;
  const isFirst = !branch.history.some(({ type }) => type === 'userMessage');
  setup.firstUserMessage = isFirst ? branch.message!.text : was.firstUserMessage;
  if (!isReconfigured) setup.systemPrompt = was.systemPrompt;
  if (setup.memory && was.memory) {
    const { skills } = (isReconfigured ? setup.memory : was.memory).manifests;
    setup.memory.manifests = { skills, episodic: setup.memory.episodic ? was.memory.manifests.episodic : '' };
  }
}
