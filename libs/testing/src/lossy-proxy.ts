import { request as httpRequest } from 'node:http';
import { pipeline } from 'node:stream';
import { listen } from './listen';

/** A proxy to `url`. After `lose(pattern, count)`, that many POSTs to such a path are served, and their answers lost. */
export async function startLossyProxy(url) {
  let [pattern, left] = [/^/, 0];
  const proxy = await listen(({ method, path, query, headers, bytes }, response) => {
    const onAnswer = (answer) => {
      if (method !== 'POST' || !pattern.test(path) || left-- <= 0)
        return pipeline(answer, response.writeHead(answer.statusCode, answer.headers), () => {});
      proxy.lost++;
      answer.destroy();
      return response.destroy();
    };
    httpRequest(`${url}${path}?${new URLSearchParams(query)}`, { method, headers }, onAnswer)
      .on('error', () => response.destroy())
      .end(bytes);
  });
  return Object.assign(proxy, { lost: 0, lose: (paths, count = 1) => void ([pattern, left] = [paths, count]) });
}
