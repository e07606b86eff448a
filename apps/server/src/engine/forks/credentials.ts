import { type ForkObjective, secretKey } from '@cadenya/contract';
import { type ObjectiveRow, Sealer } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { SignIns, oauthSpecOf } from '../../catalog/oauth/sign-ins';
import { PinCheck, holdersOf } from '../../catalog/snapshots/pin-check';
import type { StoredSnapshot } from '../../catalog/snapshots/snapshots';
import type { ConfigView } from '../../platform/database/cache';
import { invalid } from '../../platform/http/api-error';
import { LogCache } from '../log/log-cache';
import { openSecrets } from '../log/objective-secrets';

/** A fork that reaches an API has nothing of its original's user unless its caller gives or allows it. */
@Injectable()
export class ForkCredentials {
  constructor(
    private readonly logs: LogCache,
    private readonly pins: PinCheck,
    private readonly sealer: Sealer,
    private readonly signIns: SignIns,
  ) {}

  /** The names of a tree's own secrets. Their values are deleted when it ends, so its logs are asked too. */
  async secretNamesOf(tree: ObjectiveRow[]): Promise<string[]> {
    const [top] = tree as [ObjectiveRow];
    const names = new Set([...Object.keys(openSecrets(this.sealer, top)), ...(top.setup.lentSecrets ?? [])]);
    for (const row of tree) {
      for (const entry of await this.logs.read(row)) {
        const used = ('secrets' in entry && entry.secrets) || [];
        const own = used.flatMap(({ key, source }) => (source === 'RESOLVED_SECRET_SOURCE_OBJECTIVE' ? key : []));
        for (const name of [...own, ...(entry.secretNames ?? [])]) names.add(name);
      }
    }
    return [...names].toSorted();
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
