// All that is needed to play a log again.
import type { ClientTool, Scenario, TranscriptCall } from '@cadenya/contract';
import { objectAt, tryParseJson } from '@cadenya/contract/json';
import type { CallState } from '@cadenya/loop';
import type { Snapshot } from '@cadenya/store';
import { wasTemplated } from '../objectives/set-up';
import { ASKS } from '../toolbox/toolboxes';
import { callsIn } from './matching';
import { type Log, dayOf, messagesIn } from './transcribe';

const CLIENT_TOOLS = 128;

const ifAny = <T>(list: T[] = []) => (list.length > 0 ? list : undefined);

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

/** What stands in for a listed tool has only the arguments that its model was shown, and none that a pin added. */
function withoutAdded(values: TranscriptCall['arguments'] = {}, { argumentsText }: CallState) {
  const written = objectAt(tryParseJson(argumentsText));
  return Object.fromEntries(Object.entries(values).filter(([name]) => Object.hasOwn(written, name)));
}

export function scenarioFrom(log: Log, { variation }: Snapshot, userSecrets: string[]): Scenario {
  const { id, externalId, labels, setup } = log.row;
  const [messages, definitions] = [messagesIn(log), ownToolsOf(log)];
  const isListed = (name: string) =>
    setup.replay?.listedTools?.includes(name) || !setup.clientTools?.some((given) => given.name === name);
  const listedTools = definitions.map(({ name }) => name).filter(isListed);
  for (const call of callsIn(messages)) {
    call.source = call.recordedCall = undefined;
    if (call.decision === 'DECISION_ASSUMED') call.decision = undefined;
    const listed = listedTools.includes(call.tool) && log.state.calls.get(call.toolCallId!);
    if (listed) call.arguments = withoutAdded(call.arguments, listed);
  }
  return {
    messages,
    date: setup.replay?.date ?? dayOf(log.entries[0]?.at ?? Date.now()),
    original: setup.replay?.original ?? { id, externalId: externalId ?? '', labels },
    userSecrets: ifAny(userSecrets),
    episodicKey: setup.memory?.episodic?.key,
    pinnedParameters: Object.keys(setup.pinnedParameters).length > 0 ? setup.pinnedParameters : undefined,
    systemPromptData: setup.systemPromptData,
    firstUserMessageData: wasTemplated(log.row, variation) ? (setup.firstUserMessageData ?? {}) : undefined,
    memoryCascade: ifAny(setup.memory?.given),
    clientTools: ifAny(definitions) && { definitions },
    listedTools: ifAny(listedTools),
  };
}
