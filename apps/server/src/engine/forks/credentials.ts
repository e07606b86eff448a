import { type ForkObjective, secretKey } from '@cadenya/contract';
import { type ObjectiveRow, Sealer } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { SignIns, oauthSpecOf } from '../../catalog/oauth/sign-ins';
import { PinCheck, holdersOf } from '../../catalog/snapshots/pin-check';
import type { StoredSnapshot } from '../../catalog/snapshots/snapshots';
import type { ConfigView } from '../../platform/database/cache';
import { invalid } from '../../platform/http/api-error';
import { LogCache } from '../log/log-cache';
import { secretNamesOf } from '../log/objective-secrets';

/** A fork that reaches an API has nothing of its original's user unless its caller gives or allows it. */
@Injectable()
export class ForkCredentials {
  constructor(
    private readonly logs: LogCache,
    private readonly pins: PinCheck,
    private readonly sealer: Sealer,
    private readonly signIns: SignIns,
  ) {}

  async secretNamesOf(tree: ObjectiveRow[]): Promise<string[]> {
    const logs = [];
    for (const row of tree) logs.push(await this.logs.read(row));
    return secretNamesOf(this.sealer, tree[0]!, logs.flat());
  }

  /** Or else a shared secret of the same name would stand in for the user's. */
  requireSecrets(names: string[], { secrets = [] }: ForkObjective): void {
    const missing = names.filter((name) => !secrets.some((given) => secretKey(given.name) === name));
    if (missing.length === 0) return;
    const list = missing.join(', ');
    throw invalid('secrets', `must include ${list}, since the original's are never copied`, {
      reason: 'SECRETS_NEEDED',
      metadata: { names: list },
    });
  }

  /** A fork has its original's subject, and so would have the tokens of that subject's connections. */
  async requireConsent(view: ConfigView, { agent, variation, toolSets }: StoredSnapshot): Promise<void> {
    const { toolSetIds } = await this.pins.reachOf(view, holdersOf(agent.metadata.id, variation.metadata.id));
    const names: string[] = [];
    for (const id of new Set([...toolSets.map(({ toolSetId }) => toolSetId), ...toolSetIds])) {
      const signIn = await this.signIns.of(view, id);
      if (signIn?.spec.type === 'authorizationCode' && !oauthSpecOf(signIn)?.shared) names.push(signIn.toolSetName);
    }
    if (names.length === 0) return;
    const list = names.join(', ');
    throw invalid('use_connections', `must be true, since the fork would act in ${list} as the original's user`, {
      reason: 'CONNECTIONS_NEEDED',
      metadata: { tool_sets: list },
    });
  }
}
