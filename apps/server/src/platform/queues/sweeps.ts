import { Injectable, type OnModuleInit, SetMetadata } from '@nestjs/common';
import { DiscoveryService, MetadataScanner, Reflector } from '@nestjs/core';

export const SWEEP_MS = 2000;
const REST_MS = 3_600_000;
const HANDLES = Symbol('sweep');

/**
 * Every check that one worker of the deployment runs at each tick, in this order. Most are an indexed query and a few
 * enqueues. An hourly one is a scan that no index serves: it goes on while it says that there is more, and then rests.
 */
const SWEEP_TABLE = {
  turns: 'each tick',
  'sub-agents': 'each tick',
  webhooks: 'each tick',
  schedules: 'each tick',
  syncs: 'each tick',
  evaluations: 'each tick',
  'connect links': 'each tick',
  'temporary workspaces': 'each tick',
  'expired credentials': 'each tick',
  'secrets of expired sessions': 'each tick',
  'expired memory': 'each tick',
  'MCP calls': 'each tick',
  'tenant erasure': 'each tick',
  retention: 'each tick',
  'evaluation retention': 'each tick',
  'approval tickets': 'hourly',
  'open writes': 'hourly',
  'unfinished files': 'hourly',
  'deleted MCP sessions': 'hourly',
  'ended sessions': 'hourly',
  'audit retention': 'hourly',
} as const;

type SweepName = keyof typeof SWEEP_TABLE;
type Check = () => Promise<unknown>;

/** Deletes or changes a bounded number of rows, so that no one statement is long. */
type Batch = () => Promise<{ hasMore: boolean }>;

/** Makes a provider's method the handler of a sweep. */
export function Sweep<N extends SweepName>(name: N) {
  return <H extends ((typeof SWEEP_TABLE)[N] extends 'hourly' ? Batch : Check)>(
    target: object,
    method: string,
    descriptor: TypedPropertyDescriptor<H>,
  ) => void SetMetadata(HANDLES, name)(target, method, descriptor);
}

/** Repeats a batch for half of a tick at most, which leaves the database time for requests. */
export async function inBatches(batch: Batch): ReturnType<Batch> {
  for (const deadline = Date.now() + SWEEP_MS / 2; ;) {
    const { hasMore } = await batch();
    if (!hasMore || Date.now() >= deadline) return { hasMore };
  }
}

export function hourly(batch: Batch): Check {
  let restsUntil = 0;
  return async () => {
    if (Date.now() >= restsUntil && !(await inBatches(batch)).hasMore) restsUntil = Date.now() + REST_MS;
  };
}

/** Finds the handler of each sweep. It stops the start unless they match the table one to one. */
@Injectable()
export class Sweeps implements OnModuleInit {
  readonly all = new Map<string, Check>();

  constructor(
    private readonly discovery: DiscoveryService,
    private readonly scanner: MetadataScanner,
    private readonly reflector: Reflector,
  ) {}

  onModuleInit(): void {
    const handlers = this.findHandlers();
    for (const [name, pace] of Object.entries(SWEEP_TABLE)) {
      const handler = handlers.get(name);
      if (!handler) throw new Error(`The sweep "${name}" has no handler. Give a provider's method @Sweep('${name}').`);
      this.all.set(name, pace === 'hourly' ? hourly(handler as Batch) : handler);
    }
  }

  private findHandlers(): Map<string, Check> {
    const handlers = new Map<string, Check>();
    for (const wrapper of this.discovery.getProviders()) {
      if (!wrapper.metatype || wrapper.isFactory) continue;
      const provider = wrapper.instance as Record<string, Check>;
      for (const method of this.scanner.getAllMethodNames(Object.getPrototypeOf(provider) as object)) {
        const name = this.reflector.get<string | undefined>(HANDLES, provider[method]!);
        if (name === undefined) continue;
        if (!(name in SWEEP_TABLE)) throw new Error(`The sweep "${name}" is not declared. Add it to SWEEP_TABLE.`);
        if (handlers.has(name)) throw new Error(`The sweep "${name}" has two handlers. Remove one.`);
        handlers.set(name, () => provider[method]!());
      }
    }
    return handlers;
  }
}
