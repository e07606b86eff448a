import { randomInt } from 'node:crypto';
import {
  type BodyOf,
  type QueryOf,
  type UpdateBody,
  type Widget,
  WidgetSpec,
  specified,
  type widgetRoutes,
} from '@cadenya/contract';
import { type Queries, widgetSessions, widgets } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { eq } from 'drizzle-orm';
import { type AgentRow, Agents, Variations } from '../../catalog/references/agents';
import type { WorkspaceCaller } from '../../identity/accounts/caller';
import { makersOf } from '../../identity/accounts/makers';
import { REVOKED, type WidgetRow, Widgets } from '../../identity/visitors/collections';
import { Database } from '../../platform/database/database';
import { invalid } from '../../platform/http/api-error';
import { mapPage } from '../../platform/resources/collection';
import { updated } from '../../platform/resources/field-mask';
import { metaOf } from '../../platform/resources/metadata';
import { PublicAddress } from '../../platform/settings/public-address';

type Routes = typeof widgetRoutes;

const newLabel = () => Array.from({ length: 12 }, () => randomInt(36).toString(36)).join('');

/** Call after writing the widget's row, which waits for any session that is being minted. */
const revokeSessions = (tx: Queries, { id }: WidgetRow) =>
  tx.update(widgetSessions).set(REVOKED).where(eq(widgetSessions.widgetId, id));

async function columnsOfSpec(tx: Queries, workspaceId: string, spec: WidgetSpec) {
  const agent = await Agents.named(tx, workspaceId, spec.agentId, 'spec.agent_id');
  if (agent.state === 'STATE_ARCHIVED')
    throw invalid('spec.agent_id', 'archived agents cannot serve a widget, unarchive the agent first');
  if (agent.spec.outputDefinition)
    throw invalid('spec.agent_id', 'an agent with structured output cannot serve a widget');
  const variation = spec.variationId
    ? await Variations.named(tx, agent.id, spec.variationId, 'spec.variation_id')
    : undefined;
  // As a browser spells an origin: in lower case, and without its scheme's own port.
  const originAllowlist = [...new Set(spec.originAllowlist?.map((origin) => URL.parse(origin)?.origin ?? origin))];
  return {
    agentId: agent.id,
    variationId: variation?.id ?? null,
    spec: { agentId: agent.id, variationId: variation?.id, originAllowlist, allowAttachments: spec.allowAttachments },
  };
}

const problemWith = (agent: AgentRow | undefined) =>
  agent?.state === 'STATE_PUBLISHED' ? undefined : 'Its agent is not published, so no conversation can start.';

@Injectable()
export class WidgetsService {
  constructor(
    private readonly database: Database,
    private readonly address: PublicAddress,
  ) {}

  async list({ workspaceId }: WorkspaceCaller, query: QueryOf<Routes['list']>) {
    const { db } = this.database;
    const agent = query.agentId ? await Agents.named(db, workspaceId, query.agentId, 'agent_id') : undefined;
    const state = specified(query.state);
    const page = await Widgets.page(
      db,
      workspaceId,
      query,
      agent && eq(widgets.agentId, agent.id),
      state && eq(widgets.state, state),
    );
    return mapPage(page, (rows) => this.present(rows, query.includeInfo));
  }

  create(caller: WorkspaceCaller, { metadata, spec }: BodyOf<Routes['create']>) {
    return this.write(caller, async (tx) =>
      Widgets.insert(tx, caller, metadata, {
        ...(await columnsOfSpec(tx, caller.workspaceId, spec)),
        dnsLabel: newLabel(),
      }),
    );
  }

  async retrieve({ workspaceId }: WorkspaceCaller, id: string): Promise<Widget> {
    return (await this.present([await Widgets.get(this.database.db, workspaceId, id)], true))[0]!;
  }

  update(caller: WorkspaceCaller, id: string, body: UpdateBody) {
    return this.write(caller, async (tx) => {
      const current = await Widgets.get(tx, caller.workspaceId, id);
      const next = updated(current, WidgetSpec, body);
      return Widgets.update(tx, current, { ...next, ...(await columnsOfSpec(tx, caller.workspaceId, next.spec)) });
    });
  }

  setState(caller: WorkspaceCaller, id: string, state: WidgetRow['state']) {
    return this.write(caller, async (tx) => {
      const row = await Widgets.update(tx, await Widgets.get(tx, caller.workspaceId, id), { state });
      if (state === 'STATE_ARCHIVED') await revokeSessions(tx, row);
      return row;
    });
  }

  delete(caller: WorkspaceCaller, id: string): Promise<void> {
    return this.database.configure(caller, async (tx) => {
      const row = await Widgets.get(tx, caller.workspaceId, id);
      await Widgets.remove(tx, row);
      await revokeSessions(tx, row);
    });
  }

  private async write(caller: WorkspaceCaller, change: (tx: Queries) => Promise<WidgetRow>): Promise<Widget> {
    return (await this.present([await this.database.configure(caller, change)], true))[0]!;
  }

  private async present(rows: WidgetRow[], withInfo = false): Promise<Widget[]> {
    const { db } = this.database;
    const makerOf = withInfo ? await makersOf(db, rows) : undefined;
    const agents = await Agents.byIds(db, withInfo ? rows.map(({ agentId }) => agentId) : []);
    return rows.map((row) => ({
      metadata: metaOf(row),
      spec: row.spec,
      info: makerOf && {
        dnsLabel: row.dnsLabel,
        ...this.address.ofWidget(row.dnsLabel),
        agent: { id: row.agentId, name: agents.get(row.agentId)?.name },
        problem: row.state === 'STATE_ACTIVE' ? problemWith(agents.get(row.agentId)) : undefined,
        createdBy: makerOf(row),
      },
      state: row.state,
    }));
  }
}
