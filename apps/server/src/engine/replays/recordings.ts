import type { Scenario } from '@cadenya/contract';
import { type ObjectiveRow, rootOf, scenarios, unpack } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { eq } from 'drizzle-orm';
import { Database } from '../../platform/database/database';
import type { ObjectiveContext } from '../context/turn-context';
import { Recording } from './matching';

/** Reads what a replay plays. A runner keeps it for as long as it holds the objective. */
@Injectable()
export class Recordings {
  private readonly held = new WeakMap<ObjectiveContext, Recording>();

  constructor(private readonly database: Database) {}

  async of(context: ObjectiveContext): Promise<Recording> {
    if (!this.held.has(context)) this.held.set(context, new Recording(await this.scenarioOf(context.objective)));
    return this.held.get(context)!;
  }

  private async scenarioOf(objective: ObjectiveRow): Promise<Scenario> {
    const [row] = await this.database.db
      .select()
      .from(scenarios)
      .where(eq(scenarios.objectiveId, rootOf(objective)));
    // It has been erased with its objective, whose next commit will fail.
    return row ? (unpack(row.content) as Scenario) : { messages: [] };
  }
}
