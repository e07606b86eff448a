import type { ToolSet } from '@cadenya/sdk';
import { forPeople } from '../ui/explain';

export interface Trouble {
  /** Short enough for a badge. */
  label: string;
  sentence: string;
  /** Calls fail for certain, and not only perhaps. */
  isSevere: boolean;
  /** The tab of the set's page on which it is put right. */
  tab?: 'Source' | 'Credentials' | 'OAuth';
  hostToTrust?: string;
}

function syncTrouble({ info }: ToolSet): Trouble | undefined {
  const isSevere = !info?.availableTools;
  if (info?.syncError) {
    const cause = forPeople(info.syncError).replace(/\.?$/, '.');
    const kept = isSevere ? '' : ' Agents keep the tools of the last good one.';
    return { label: 'Sync failed', sentence: `The last sync failed: ${cause}${kept}`, isSevere: true, tab: 'Source' };
  }
  if (!info?.syncDeferred) return undefined;
  const tab = /secret/.test(info.syncDeferred) ? 'Credentials' : 'OAuth';
  return { label: 'Waiting to sync', sentence: forPeople(info.syncDeferred), isSevere, tab };
}

function credentialTrouble({ info }: ToolSet): Trouble | undefined {
  const [label, tab] = ['Needs a credential', 'Credentials'] as const;
  const secrets = info?.credentialsNeeded?.flatMap(({ secret }) => secret ?? []) ?? [];
  if (secrets.length > 0) {
    const subject =
      secrets.length > 1 ? `secrets ${secrets.join(', ')}, which have` : `secret ${secrets[0]}, which has`;
    return { label, sentence: `It needs the ${subject} no value.`, isSevere: true, tab };
  }
  if (!info?.credentialsNeeded?.length) return undefined;
  return { label, sentence: 'The API asks for a credential that this tool set does not have.', isSevere: false, tab };
}

function signInTrouble({ info }: ToolSet): Trouble | undefined {
  const sentence = info?.signIn?.isForOtherOrigins
    ? 'Its sign-in was set up for another address, so calls are refused until it is saved again.'
    : info?.signIn?.needsOwnConnection && 'Every call uses one shared account, and none is connected.';
  return sentence ? { label: 'Needs a sign-in', sentence, isSevere: true, tab: 'OAuth' } : undefined;
}

const NO_SERVER: Trouble = {
  label: 'Needs a base URL',
  sentence: 'Its document names no server, so no tool can be called until it has a base URL.',
  isSevere: true,
  tab: 'Source',
};

const untrusted = (host: string): Trouble => ({
  label: 'Host not trusted',
  sentence: `${host} is not a trusted endpoint, so nothing is sent there.`,
  isSevere: true,
  hostToTrust: host,
});

/** All that is wrong with a set that was read with its info, causes before their effects. */
export function troublesOf(set: ToolSet): Trouble[] {
  if (set.state !== 'STATE_ACTIVE') return [];
  return [
    ...(set.info?.untrustedHosts ?? []).map(untrusted),
    set.info?.needsBaseUrl ? NO_SERVER : undefined,
    syncTrouble(set),
    signInTrouble(set),
    credentialTrouble(set),
  ].filter((trouble) => trouble !== undefined);
}

/** Why a set may not work, in a sentence. */
export const troubleOf = (set: ToolSet): string | undefined => troublesOf(set)[0]?.sentence;
