import { listen, until } from './listen';

const valueOf = ({ stringValue, intValue, doubleValue, boolValue, arrayValue }) =>
  arrayValue?.values.map(valueOf) ?? stringValue ?? boolValue ?? Number(intValue ?? doubleValue);

const flat = (attributes = []) => Object.fromEntries(attributes.map(({ key, value }) => [key, valueOf(value)]));

/** An OTLP/HTTP collector. It keeps every request, and reads the spans of those in JSON. */
export async function startOtlpReceiver() {
  const [requests, spans] = [[], []];
  const server = await listen((request, response) => {
    if (request.path !== '/v1/traces') return void response.writeHead(404).end();
    requests.push(request);
    const type = request.headers['content-type'];
    for (const { resource, scopeSpans } of type === 'application/json' ? request.json.resourceSpans : [])
      for (const span of scopeSpans.flatMap((scope) => scope.spans))
        spans.push({ ...span, attributes: flat(span.attributes), resource: flat(resource.attributes) });
    return void response.writeHead(200, { 'content-type': type }).end(type === 'application/json' ? '{}' : '');
  });
  const of = (traceId) => spans.filter((span) => span.traceId === traceId);
  return {
    ...server,
    requests,
    spans,
    /** Waits for a trace to have `count` spans, and gives them in the order that they began. */
    trace: (traceId, count) =>
      until(
        () => of(traceId).length >= count && of(traceId).toSorted((a, b) => a.startTimeUnixNano - b.startTimeUnixNano),
        `${count} spans`,
      ),
  };
}
