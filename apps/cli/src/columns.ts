// The columns of a table of resources. A table shows those that any of its rows fills.

/** An item's values, by their dotted paths. */
type Row = Map<string, string>;
type Cell = (row: Row) => string;

/** The first of these that a row has. */
export const field =
  (...paths: string[]): Cell =>
  (row) =>
    paths.map((path) => row.get(path)).find(Boolean) ?? '';

/** Several values in one cell, if a row has them all. */
const joined =
  (separator: string, ...paths: string[]): Cell =>
  (row) =>
    paths.every((path) => row.get(path)) ? paths.map((path) => row.get(path)).join(separator) : '';

const RESOURCE: Record<string, Cell> = {
  ID: field('metadata.id'),
  NAME: field('metadata.name'),
  'EXTERNAL ID': field('metadata.externalId'),
  STATE: field('state'),
  TRAFFIC: (row) =>
    row.get('spec.draft') === 'true' ? 'draft' : field('spec.trafficPercent')(row).replace(/.$/, '$&%'),
  KEY: field('spec.key'),
  HOST: field('spec.host'),
  MODEL: joined('.', 'info.aiProviderKey.metadata.externalId', 'metadata.externalId'),
  OPERATION: joined(' ', 'spec.config.openapi.method', 'spec.config.openapi.path'),
  TOOL: (row) => row.get(`data.callable.${row.get('data.callable.type')}.name`) ?? '',
  STATUS: field('status'),
  EXECUTION: field('executionStatus'),
  'OUTCOME UNKNOWN': field('outcomeUnknown'),
  CREATED: field('metadata.createdAt'),
  MESSAGE: field('stateMessage'),
};

/** The values of an event's own payload. */
function payloadOf(row: Row): Row {
  const prefix = `data.${row.get('data.type')}.`;
  return new Map(
    [...row].flatMap(([path, text]) => (path.startsWith(prefix) ? [[path.slice(prefix.length), text]] : [])),
  );
}

const under = (payload: Row, pattern: RegExp) => [...payload].filter(([path]) => pattern.test(path));

/** What an event says, in a line: the request of a call, the text of a message, an error or a result, or a new state. */
function detailOf(row: Row): string {
  const payload = payloadOf(row);
  const call =
    joined(' ', 'request.method', 'request.url')(payload) ||
    under(payload, /^(arguments|output)\./)
      .map(([path, text]) => `${path.replace(/^\w+\./, '')}=${text}`)
      .join(' ');
  const text = field('message', 'content', 'result.content.0.text.text', 'memo', 'task', 'summary')(payload);
  return [payload.get('toState'), call, text].filter(Boolean).join(': ');
}

const EVENT: Record<string, Cell> = {
  ID: field('metadata.id'),
  SEQUENCE: field('sequence'),
  CREATED: field('metadata.createdAt'),
  TYPE: field('data.type'),
  TOOL: (row) =>
    under(payloadOf(row), /^(llmToolName|toolCalls\.\d+\.functionName|agent\.name)$/)
      .map(([, name]) => name)
      .join(', '),
  DETAIL: detailOf,
};

const SYNC_EVENT: Record<string, Cell> = {
  ID: field('metadata.id'),
  CREATED: field('metadata.createdAt'),
  TYPE: field('event.type'),
  ERROR: field('event.syncFailed.errorType'),
  MESSAGE: (row) => row.get(`event.${row.get('event.type')}.message`) ?? '',
};

export function columnsFor(first: Row): Record<string, Cell> {
  if (first.has('event.type')) return SYNC_EVENT;
  return first.has('sequence') && first.has('data.type') ? EVENT : RESOURCE;
}
