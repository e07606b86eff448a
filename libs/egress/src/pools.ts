import { Agent, type Dispatcher, EnvHttpProxyAgent } from 'undici';
import type { EgressOptions } from './egress';
import { guardedConnector } from './guarded-connector';

/** Separate pools, so that a connection opened under a grant never serves a caller without one. */
export interface Pools {
  guarded: Dispatcher;
  granted: Dispatcher;
}

export function openPools(permits: (address: string) => boolean, proxy: EgressOptions['proxy']): Pools {
  const noProxy = proxy?.noProxy === '*' ? '*' : `localhost,127.0.0.1,[::1],${proxy?.noProxy ?? ''}`;
  const pool = (check: typeof permits) => {
    const connect = guardedConnector(check);
    return proxy ? new EnvHttpProxyAgent({ ...proxy, noProxy, connect }) : new Agent({ connect });
  };
  return { guarded: pool(permits), granted: pool(() => true) };
}
