import { setTimeout as sleep } from 'node:timers/promises';
import { isTerminal } from '@cadenya/loop';
import { type ObjectiveRow, Sealer, renewLeases } from '@cadenya/store';
import { type BeforeApplicationShutdown, Injectable, type OnModuleDestroy } from '@nestjs/common';
import { Snapshots } from '../../catalog/snapshots/snapshots';
import { Database } from '../../platform/database/database';
import { Logger } from '../../platform/logging/logger';
import { Settings } from '../../platform/settings/settings';
import { Assignments } from '../context/assignments';
import { SessionBinding } from '../context/session-binding';
import type { BoundRow } from '../context/turn-context';
import { Feed } from '../feed/feed';
import { Objectives } from '../log/collections';
import { Journal } from '../log/journal';
import { openSecrets } from '../log/objective-secrets';
import { Tails } from '../log/tails';
import { ScriptedUser } from '../replays/scripted-user';
import { type TakenTurn, TurnSlots } from '../slots/turn-slots';
import { TurnTelemetry } from '../telemetry/turn-telemetry';
import { ModelStep } from './model-step';
import { ToolStep } from './tool-step';
import { Turn, type TurnServices } from './turn';

const HAND_OVER_MS = 25_000;

/** Runs the turns that this process takes, renews their leases, and hands them over at shutdown. */
@Injectable()
export class Runner implements OnModuleDestroy, BeforeApplicationShutdown {
  /** By lease token. */
  private readonly running = new Map<string, { objectiveId: string; turn?: Turn; done: Promise<void> }>();
  private readonly renewer: NodeJS.Timeout;
  private readonly services: TurnServices;
  private stopping = false;

  constructor(
    private readonly slots: TurnSlots,
    private readonly settings: Settings,
    private readonly database: Database,
    private readonly logger: Logger,
    private readonly snapshots: Snapshots,
    private readonly sessions: SessionBinding,
    private readonly sealer: Sealer,
    assignments: Assignments,
    journal: Journal,
    feed: Feed,
    model: ModelStep,
    tools: ToolStep,
    tails: Tails,
    telemetry: TurnTelemetry,
    user: ScriptedUser,
  ) {
    this.services = {
      assignments,
      journal,
      feed,
      logger,
      model,
      tools,
      tails,
      telemetry,
      user,
      reload: async ({ workspaceId, id }) => {
        const row = await Objectives.find(database.db, workspaceId, id);
        return row && this.bind(row);
      },
    };
    this.renewer = setInterval(() => void this.renew(), (settings.env.CADENYA_LEASE_SECONDS * 1000) / 3).unref();
    slots.taken.subscribe((taken) => this.start(taken));
  }

  onModuleDestroy(): void {
    this.stopping = true;
    this.slots.close();
    for (const { turn } of this.running.values()) turn?.handOver();
  }

  /** The wait is in this later hook, so that every module has stopped taking work by then. */
  async beforeApplicationShutdown(): Promise<void> {
    const turns = [...this.running.values()].map(({ done }) => done);
    await Promise.race([Promise.all(turns), sleep(HAND_OVER_MS, undefined, { ref: false })]);
    clearInterval(this.renewer);
  }

  private start(taken: TakenTurn): void {
    const token = taken.row.lease!;
    const done = this.run(taken, token).finally(() => {
      this.running.delete(token);
      taken.release();
    });
    this.running.set(token, { objectiveId: taken.row.id, done });
  }

  private async run({ row, revision, tail }: TakenTurn, token: string): Promise<void> {
    this.services.telemetry.turnTaken(row);
    try {
      const snapshot = await this.snapshots.get(row.snapshotId);
      const view = { accountId: row.accountId, workspaceId: row.workspaceId, revision };
      const log = tail ?? (await this.services.tails.read(row));
      const turn = new Turn(this.services, { objective: await this.bind(row), view, snapshot }, log, token);
      this.running.get(token)!.turn = turn;
      if (this.stopping) turn.handOver();
      await turn.run();
    } catch (error) {
      // The lease runs out, and a takeover goes on from the log.
      this.logger.error('a turn stopped', error, { objectiveId: row.id });
    } finally {
      this.services.telemetry.turnLeft();
    }
  }

  /** A sub-agent runs with the secrets, pins and ancestors that the top of its tree has now. It keeps no secrets of its own. */
  private async bind(row: ObjectiveRow): Promise<BoundRow> {
    const { delegation } = row.setup;
    if (!delegation) return this.sessions.apply(row);
    const found = await Objectives.find(this.database.db, row.workspaceId, delegation.rootId);
    if (!found || isTerminal(found.state)) return { ...row, hasLostRoot: true };
    const root = await this.sessions.apply(found);
    const pinnedParameters = { ...row.setup.pinnedParameters, ...root.setup.pinnedParameters };
    return {
      ...row,
      setup: { ...row.setup, pinnedParameters, forkedFrom: root.setup.forkedFrom },
      sealedSecrets: this.sealer.seal(openSecrets(this.sealer, root), row.id),
    };
  }

  /** With no lease to renew, it still shows that the database can be reached. */
  private async renew(): Promise<void> {
    const held = [...this.running].map(([token, { objectiveId }]): [string, string] => [objectiveId, token]);
    try {
      const heads = await renewLeases(this.database.db, held, this.settings.env.CADENYA_LEASE_SECONDS);
      this.slots.takeovers.noteContact();
      for (const [, token] of held) this.running.get(token)?.turn?.renewed(heads.get(token));
    } catch (error) {
      this.logger.warn('leases were not renewed', error);
    }
  }
}
