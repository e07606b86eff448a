import { type Lane, lanesWithDueWork } from '@cadenya/store';
import { Processor } from '@nestjs/bullmq';
import type { Job } from 'bullmq';
import { Database } from '../../platform/database/database';
import { QueueWorker } from '../../platform/queues/queue-worker';
import { TURNS } from '../../platform/queues/queues';
import { Sweep } from '../../platform/queues/sweeps';
import { TurnSlots } from '../slots/turn-slots';

/** A job only starts turns. They then run under their leases, and the job is done. */
@Processor(TURNS, { concurrency: 4 })
export class TurnsWorker extends QueueWorker {
  constructor(
    private readonly slots: TurnSlots,
    private readonly database: Database,
  ) {
    super();
  }

  @Sweep('turns')
  async enqueueDue(): Promise<void> {
    for (const lane of await lanesWithDueWork(this.database.db)) this.slots.enqueue(lane);
  }

  process({ data: { workspaceId, isReplay = false } }: Job<Pick<Lane, 'workspaceId'> & Partial<Lane>>): Promise<void> {
    return this.slots.claim({ workspaceId, isReplay });
  }
}
