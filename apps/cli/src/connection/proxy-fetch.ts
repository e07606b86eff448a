import { Egress, endpointOf, headerOf, readChunks } from '@cadenya/egress';
import type { Fetch } from '@cadenya/sdk';
import { CliError } from '../terminal';

/** The client's own timeouts come first. */
const IDLE_TIMEOUT_MS = 600_000;

/** One request through the proxy, or past it for a host in NO_PROXY. */
export async function fetchThrough(httpsProxy: string, ...[url, init]: Parameters<Fetch>): ReturnType<Fetch> {
  const noProxy = process.env.NO_PROXY || process.env.no_proxy;
  const egress = new Egress({ allowedNetworks: [], proxy: { httpsProxy, noProxy } });
  const http = egress.clientFor({ granted: new Set([endpointOf(new URL(url))]) });
  const close = () => void egress.close().catch(() => {});
  const response = await http({ url, ...init, idleTimeoutMs: IDLE_TIMEOUT_MS }).catch((error: Error) => {
    close();
    throw new CliError(`${error.message} HTTPS_PROXY is set; list the server in NO_PROXY to reach it directly.`);
  });
  const body = new ReadableStream<Uint8Array>({
    start: (controller) =>
      void readChunks(response, (chunk) => controller.enqueue(chunk))
        .then(() => controller.close())
        .catch((error: unknown) => controller.error(error))
        .finally(close),
    cancel: () => response.body.destroy(),
  });
  return {
    status: response.status,
    headers: { get: (name) => headerOf(response, name) || null },
    body,
    text: () => new Response(body).text(),
  };
}
