// Checks, stubs and ignored arguments name calls. One that no call can fit would let a bad run pass, so it is a fault.
import type { CallPattern, CaseSpec, TranscriptCall } from '@cadenya/contract';
import { type JsonObject, objectAt, stringifyJson } from '@cadenya/contract/json';
import { defineClientTool, misfitOf, nearestAmong, pathMisfitOf, rootOf } from '@cadenya/tools';
import { callsIn, comparedOf, includes, sameJson } from '../../engine/replays/matching';

const ANY_TOOL = '*';

export interface AgentTools {
  /** By name. Variations may differ in what a tool of one name takes. */
  schemas: Map<string, Set<JsonObject>>;
  /** A case may bring one that no variation has, as with its memory. */
  isBuiltIn(name: string): boolean;
  /** Some are listed just in time, so any name may be one. */
  isPartial: boolean;
}

export interface Guard {
  /** Where it was written, such as `checks.calls[0]`. */
  place: string;
  tool: string;
  /** The path of an ignored one. */
  argument?: string;
  fits(call: TranscriptCall): boolean;
  misfitOf(schema: JsonObject): string | undefined;
}

const ofPatterns = (list: string, patterns: CallPattern[] = []) =>
  patterns.map(({ tool, arguments: part = {} }, at): Guard => ({
    place: `${list}[${at}]`,
    tool,
    fits: (call) => call.tool === tool && includes(call.arguments ?? {}, part),
    misfitOf: (schema) => misfitOf(part, schema),
  }));

function ofIgnored(ignored: string, at: number): Guard {
  const [tool, ...path] = ignored.split('.') as [string, ...string[]];
  return {
    place: `ignoredArguments[${at}]`,
    tool,
    argument: path.join('.'),
    fits: (call) => !sameJson(comparedOf(call, { ignoredArguments: [ignored] }), comparedOf(call, {})),
    misfitOf: (schema) => pathMisfitOf(path, schema),
  };
}

export const guardsIn = ({
  checks,
  stubs,
  ignoredArguments = [],
}: Pick<CaseSpec, 'checks' | 'stubs' | 'ignoredArguments'> = {}): Guard[] => [
  ...ofPatterns('checks.calls', checks?.calls),
  ...ofPatterns('checks.forbiddenCalls', checks?.forbiddenCalls),
  ...ofPatterns('stubs', stubs),
  ...ignoredArguments.map(ofIgnored),
];

/** Judges some guards by an agent's tools, and by the client tools and the recordings of the cases that it is shown. */
export class GuardReview {
  private readonly doubted: Set<Guard>;
  private readonly recorded = new Set<string>();
  /** By their JSON, since most cases bring the same. */
  private readonly clientTools = new Map<string, { name: string; schema: JsonObject }>();

  constructor(
    guards: Guard[],
    private readonly tools: AgentTools,
  ) {
    this.doubted = new Set(guards.filter((guard) => this.faultOf(guard)));
  }

  show({ messages, clientTools }: CaseSpec): this {
    if (this.doubted.size === 0) return this;
    const calls = callsIn(messages);
    for (const { tool } of calls) this.recorded.add(tool);
    for (const tool of clientTools?.definitions ?? [])
      this.clientTools.set(stringifyJson(tool), { name: tool.name, schema: rootOf(defineClientTool(tool)) });
    for (const guard of this.doubted) if (calls.some((call) => guard.fits(call))) this.doubted.delete(guard);
    return this;
  }

  faults(): { guard: Guard; fault: string }[] {
    return [...this.doubted].flatMap((guard) => {
      const fault = this.faultOf(guard);
      return fault ? { guard, fault } : [];
    });
  }

  private schemasOf(tool: string): JsonObject[] {
    const brought = [...this.clientTools.values()].filter(({ name }) => name === tool);
    return [...(this.tools.schemas.get(tool) ?? []), ...brought.map(({ schema }) => schema)];
  }

  private faultOf(guard: Guard): string | undefined {
    const [{ tool }, { schemas, isPartial }] = [guard, this.tools];
    const names = () => [...schemas.keys(), ...[...this.clientTools.values()].map(({ name }) => name)];
    const misfitsOf = (name: string) => this.schemasOf(name).map((schema) => guard.misfitOf(schema));
    if (tool === ANY_TOOL && guard.argument) {
      const misfits = names()
        .filter((name) => !this.tools.isBuiltIn(name))
        .flatMap(misfitsOf);
      return isPartial || misfits.includes(undefined) ? undefined : this.noToolHas(guard.argument, names());
    }
    const misfits = misfitsOf(tool);
    if (misfits.length > 0) return misfits.includes(undefined) ? undefined : `${tool} ${misfits[0]}`;
    // Removing a tool is a fix, and what it took is no longer known.
    if (isPartial || this.recorded.has(tool) || this.tools.isBuiltIn(tool)) return undefined;
    return `there is no tool ${tool}${nearestAmong(tool, [...names(), ...this.recorded])}`;
  }

  private noToolHas(argument: string, tools: string[]): string {
    const schemas = tools.flatMap((name) => this.schemasOf(name));
    const names = schemas.flatMap(({ properties }) => Object.keys(objectAt(properties)));
    return `no tool has an argument ${argument}${nearestAmong(argument, names)}`;
  }
}
