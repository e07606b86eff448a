import type { ClientTool, Scenario, Transcript, TranscriptCall, TranscriptMessage } from '@cadenya/contract';
import {
  type CallState,
  type Entry,
  LEFT_RECORDING,
  type LoopState,
  fold,
  isFailure,
  isUnpriced,
  turnOutcomeOf,
} from '@cadenya/loop';
import type { ObjectiveRow } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { Snapshots } from '../../catalog/snapshots/snapshots';
import type { WorkspaceCaller } from '../../identity/accounts/caller';
import { Database } from '../../platform/database/database';
import { LargeResults } from '../built-ins/large-results';
import { Objectives } from '../log/collections';
import { LogCache } from '../log/log-cache';
import { wasTemplated } from '../objectives/set-up';
import { ASKS } from '../toolbox/toolboxes';
import { callsIn } from './matching';
import { type Remarks, remarksIn, transcribeCall, transcribeUser } from './transcribe';

const CLIENT_TOOLS = 128;

interface Log {
  row: ObjectiveRow;
  entries: Entry[];
  state: LoopState;
  remarks: Map<string, Remarks>;
}

const sum = <T>(list: T[], amountOf: (one: T) => number) => list.reduce((total, one) => total + amountOf(one), 0);

const departureIn = (entries: Entry[]) =>
  entries.find((entry): entry is Entry<'notice'> => entry.type === 'notice' && entry.key === LEFT_RECORDING);

function failureIn(entries: Entry[]): string | undefined {
  const end = entries.find((entry): entry is Entry<'stateChanged'> => isFailure(turnOutcomeOf(entry)));
  const error = entries.find((entry): entry is Entry<'error'> => entry.type === 'error');
  return end ? end.message || 'The turn failed.' : error?.message;
}

/** Sub-agents match calls each for itself, so two may have taken the same recorded write. The later one is extra. */
function matchWritesOnce(calls: TranscriptCall[]): void {
  const taken = new Set<number | undefined>();
  for (const call of calls.filter(({ isWrite }) => isWrite)) {
    if (taken.has(call.recordedCall)) call.recordedCall = undefined;
    taken.add(call.recordedCall);
  }
}

/** The tools that its caller brought, and those that a server listed for its user, which a replay will not ask again. */
function ownToolsOf({ row, entries, state }: Log): ClientTool[] {
  const own = new Map<string, ClientTool>();
  for (const entry of entries) {
    const { tools = [], ownTools = [] } = entry.type === 'promptChanged' || entry.type === 'toolResult' ? entry : {};
    for (const { name, description, parameters } of tools.filter((tool) => ownTools.includes(tool.name))) {
      const requiresApproval = description.startsWith(ASKS) || undefined;
      own.set(name, {
        name,
        description: description.replace(ASKS, '').trim().slice(0, 10_000),
        parameters,
        requiresApproval,
      });
    }
  }
  for (const { name, description, parameters, requiresApproval } of row.setup.clientTools ?? [])
    if (own.has(name) || !state.prompt || state.prompt.deferred)
      own.set(name, { name, description, parameters, requiresApproval });
  const isUnused = ({ name }: ClientTool) => Number(!state.calledTools.includes(name));
  const all = [...own.values()];
  return all.length > CLIENT_TOOLS ? all.toSorted((a, b) => isUnused(a) - isUnused(b)).slice(0, CLIENT_TOOLS) : all;
}

/** Any objective as plain messages, with the calls of its scripts and its sub-agents after the call that led to them. */
@Injectable()
export class Transcripts {
  constructor(
    private readonly database: Database,
    private readonly large: LargeResults,
    private readonly logs: LogCache,
    private readonly snapshots: Snapshots,
  ) {}

  async retrieve({ workspaceId }: WorkspaceCaller, id: string): Promise<Transcript> {
    return this.of(await Objectives.get(this.database.db, workspaceId, id));
  }

  async of(row: ObjectiveRow): Promise<Transcript> {
    const tree = [await this.read(row)];
    const { messages, leftRecording } = await this.messagesOf(tree[0]!, tree);
    matchWritesOnce(callsIn(messages));
    const entries = tree.flatMap((log) => log.entries);
    const replies = entries.filter(({ type }) => type === 'assistantMessage');
    return {
      messages,
      output: row.state === 'OBJECTIVE_STATE_FINALIZED' ? tree[0]!.state.output : undefined,
      failure: failureIn(tree[0]!.entries),
      leftRecording,
      modelCalls: sum(tree, ({ state }) => state.totals.modelCalls),
      inputTokens: sum(tree, ({ state }) => state.totals.inputTokens),
      outputTokens: sum(tree, ({ state }) => state.totals.outputTokens),
      costCents: sum(tree, ({ state }) => state.totals.costCents),
      costUnknown: entries.some((entry) => 'usage' in entry && isUnpriced(entry)) || undefined,
      modelMs: sum(replies, ({ at, startedAt = at }) => Math.max(0, at - startedAt)),
    };
  }

  /** All that is needed to play it again. */
  async scenarioOf(row: ObjectiveRow): Promise<Scenario> {
    const tree = [await this.read(row)];
    const { messages } = await this.messagesOf(tree[0]!, tree);
    for (const call of callsIn(messages)) {
      call.source = call.recordedCall = undefined;
      if (call.decision === 'DECISION_ASSUMED') call.decision = undefined;
    }
    const { setup, createdAt } = row;
    const used = tree.flatMap(({ state }) => [...state.calls.values()]).flatMap(({ result }) => result?.secrets ?? []);
    const own = used.flatMap(({ key, source }) => (source === 'RESOLVED_SECRET_SOURCE_OBJECTIVE' ? key : []));
    const userSecrets = [...new Set([...own, ...(setup.lentSecrets ?? [])])];
    const definitions = ownToolsOf(tree[0]!);
    const { variation } = await this.snapshots.get(row.snapshotId);
    return {
      messages,
      date: setup.replay?.date ?? createdAt.toISOString().slice(0, 10),
      userSecrets: userSecrets.length > 0 ? userSecrets : undefined,
      episodicKey: setup.memory?.episodic?.key,
      pinnedParameters: Object.keys(setup.pinnedParameters).length > 0 ? setup.pinnedParameters : undefined,
      systemPromptData: setup.systemPromptData,
      firstUserMessageData: wasTemplated(row, variation) ? (setup.firstUserMessageData ?? {}) : undefined,
      memoryCascade: setup.memory?.given.length ? setup.memory.given : undefined,
      clientTools: definitions.length > 0 ? { definitions } : undefined,
    };
  }

  private async read(row: ObjectiveRow): Promise<Log> {
    const entries = await this.logs.read(row);
    return { row, entries, state: fold(entries), remarks: remarksIn(entries) };
  }

  /** Adds to `tree` each sub-agent's log that it reads. */
  private async messagesOf(log: Log, tree: Log[], through?: string) {
    const messages: TranscriptMessage[] = [];
    let leftRecording: Transcript['leftRecording'];
    const departure = departureIn(log.entries);
    for (const entry of log.entries) {
      if (entry.type === 'userMessage') messages.push(transcribeUser(entry));
      else if (entry === departure) leftRecording ??= { message: messages.length - 1, reason: entry.message };
      else if (entry.type === 'assistantMessage') {
        const [calls, known] = [[] as TranscriptCall[], tree.length];
        for (const { callId } of entry.calls) calls.push(...(await this.callsFrom(log, callId, tree, through)));
        const below = tree
          .slice(known)
          .map((child) => departureIn(child.entries))
          .find(Boolean);
        leftRecording ??= below && { message: messages.length, reason: below.message };
        messages.push({
          role: 'assistant',
          text: entry.text || undefined,
          calls: calls.length > 0 ? calls : undefined,
          eventId: entry.id,
        });
      }
    }
    return { messages, leftRecording };
  }

  /** A call, and then all that it led to. One that was asked about anew stands under its last id. */
  private async callsFrom(log: Log, id: string, tree: Log[], through?: string): Promise<TranscriptCall[]> {
    const anew =
      log.state.calls.get(id)!.approval &&
      log.entries.find(
        (entry): entry is Entry<'toolApprovalRequested'> =>
          entry.type === 'toolApprovalRequested' && entry.replacesCallId === id,
      );
    if (anew) return this.callsFrom(log, anew.callId, tree, through);
    const call = log.state.calls.get(id)!;
    const text = await this.large.textOf({ objective: log.row }, call);
    const calls = [transcribeCall(call, text, log.remarks.get(id), through)];
    for (const inner of call.inner ?? []) calls.push(...(await this.callsFrom(log, inner.id, tree, call.name)));
    return [...calls, ...(await this.callsOfChild(log, call, tree))];
  }

  private async callsOfChild({ row }: Log, { child, name }: CallState, tree: Log[]): Promise<TranscriptCall[]> {
    const found = child && (await Objectives.find(this.database.db, row.workspaceId, child.id));
    if (!found) return [];
    const log = await this.read(found);
    tree.push(log);
    return callsIn((await this.messagesOf(log, tree, name)).messages);
  }
}
