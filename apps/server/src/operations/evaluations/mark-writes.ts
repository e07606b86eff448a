import type { CaseSpec, TranscriptCall } from '@cadenya/contract';
import { effectOf } from '@cadenya/tools';
import type { Toolbox } from '../../engine/context/turn-context';
import { callsIn } from '../../engine/replays/matching';

/**
 * A case that was written by hand may not say which of its calls are writes, and leaving one out would then pass. So
 * the tools' definitions say, and a tool that neither side has is taken to write.
 */
export function withWritesMarked(spec: CaseSpec, toolboxes: Toolbox[]): CaseSpec {
  const { writeTools, readTools = [] } = spec;
  // Whoever named the writes had the recorded calls before them, and no others.
  if (writeTools)
    return { ...spec, readTools: [...new Set([...readTools, ...callsIn(spec.messages).map(({ tool }) => tool)])] };
  const marked = (call: TranscriptCall): TranscriptCall => {
    // One that was kept from a log has its id, and says so if it wrote.
    if ((call.isWrite ?? call.isBuiltIn ?? call.toolCallId) !== undefined) return call;
    if (toolboxes.some(({ reserved }) => reserved.has(call.tool))) return { ...call, isBuiltIn: true };
    const effects = toolboxes
      .flatMap(({ byName }) => byName.get(call.tool) ?? [])
      .map(({ definition }) => effectOf(definition));
    return { ...call, isWrite: effects.length === 0 || effects.includes('write') };
  };
  return { ...spec, messages: spec.messages.map((message) => ({ ...message, calls: message.calls?.map(marked) })) };
}
