import { setTimeout as sleep } from 'node:timers/promises';
import { MODEL_CHECKS, type ModelCheckName, type ModelTest } from '@cadenya/contract';
import { cleanText } from '@cadenya/contract/json';
import { ProviderError } from '@cadenya/models';
import { Injectable } from '@nestjs/common';
import { ProviderKeys, findModel } from '../../catalog/models/collections';
import { costOf } from '../../catalog/models/cost';
import { Providers, type ReadyModel } from '../../catalog/models/providers';
import { retryCompletion } from '../../engine/context/retry-completion';
import type { WorkspaceCaller } from '../../identity/accounts/caller';
import { Database } from '../../platform/database/database';
import { notFound, wrongState } from '../../platform/http/api-error';
import { CHECKS, CheckSkipped } from './checks';
import { type Ask, CheckFailed, Conversation } from './conversation';

const CHECK_TIMEOUT_MS = 120_000;
/** Bounds what a check can cost, and leaves room to think. */
const MOST_OUTPUT_TOKENS = 4096;

async function runCheck({ row, provider }: ReadyModel, check: ModelCheckName): Promise<ModelTest['results'][number]> {
  const signal = AbortSignal.timeout(CHECK_TIMEOUT_MS);
  const spent = { inputTokens: 0, outputTokens: 0, costCents: costOf(row, undefined) };
  const windowTokens = row.spec.maxInputTokens || Number.POSITIVE_INFINITY;
  // Some servers refuse an output limit that does not fit in the window beside the prompt.
  const most = Math.min(MOST_OUTPUT_TOKENS, Math.ceil(windowTokens / 4));
  const maxOutputTokens = Math.min(row.spec.maxOutputTokens || most, most);

  const ask: Ask = async ({ settings, ...given }) => {
    const request = {
      model: row.spec,
      system: '',
      tools: [],
      ...given,
      settings: { maxOutputTokens, ...settings },
      signal,
    };
    const reply = await retryCompletion(() => provider.complete(request), signal);
    if (reply instanceof ProviderError) throw reply;
    spent.inputTokens += reply.usage?.inputTokens ?? 0;
    spent.outputTokens += reply.usage?.outputTokens ?? 0;
    if (spent.costCents !== undefined) spent.costCents += costOf(row, reply.usage) ?? 0;
    return reply;
  };
  const ended = (outcome: 'PASSED' | 'FAILED' | 'SKIPPED', message: string) =>
    ({ check, outcome: `OUTCOME_${outcome}`, message: cleanText(message), ...spent }) as const;

  try {
    const seen = await CHECKS[check]({
      start: (opening) => new Conversation(ask, opening),
      has: (capability) => row.spec.capabilities.some(({ type }) => type === capability),
      windowTokens,
      listsDeferred: Boolean(provider.listsDeferred),
      pause: (milliseconds) => sleep(milliseconds, undefined, { signal }),
    });
    return ended('PASSED', seen);
  } catch (error) {
    if (signal.aborted) return ended('FAILED', `The check did not end within ${CHECK_TIMEOUT_MS / 1000} seconds.`);
    if (error instanceof CheckSkipped) return ended('SKIPPED', error.message);
    if (error instanceof CheckFailed || error instanceof ProviderError) return ended('FAILED', error.message);
    throw error;
  }
}

/** Tries a model's features against its provider, through the client that objectives use. */
@Injectable()
export class ModelTests {
  constructor(
    private readonly database: Database,
    private readonly providers: Providers,
  ) {}

  async run(caller: WorkspaceCaller, id: string, checks: ModelCheckName[] = []): Promise<ModelTest> {
    const { db } = this.database;
    const found = await findModel(db, caller.workspaceId, id, 'id');
    const model = typeof found === 'string' ? undefined : await this.providers.model(caller, found.id);
    if (!model) throw notFound('model', id);
    if ((await ProviderKeys.get(db, caller.workspaceId, model.row.providerKeyId)).isDemo)
      throw wrongState('The demo model is scripted, and has no provider to test. Add a provider key.');
    // Nothing changes but the audit trail, which is written before anything is spent.
    await this.database.transact(caller, () => Promise.resolve(model.row));
    const chosen = MODEL_CHECKS.filter((check) => checks.length === 0 || checks.includes(check));
    return { metadata: model.meta, results: await Promise.all(chosen.map((check) => runCheck(model, check))) };
  }
}
