import { type Adapter, type ToolSetSpec, secretKey } from '@cadenya/contract';
import { endpointOf, findEndpoint, refusalOf } from '@cadenya/egress';
import {
  FilterError,
  compileFilter,
  isTemplated,
  overlayProblem,
  sourceOf,
  splitOrigin,
  stubTemplate,
  templateProblem,
} from '@cadenya/tools';
import { invalid, notTrusted } from '../../platform/http/api-error';
import { HEADER_FIELDS, adapterField, fieldsIn, filtersOf } from './adapter';
import type { Trust } from './health';

/** Framing and routing are the HTTP client's business. */
const FORBIDDEN_HEADERS = /^(host|content-length|transfer-encoding|connection|upgrade|expect|keep-alive)$/i;

function checkUrl(adapter: Adapter, name: 'url' | 'baseUrl', text: string, trust: Trust): void {
  const refuse = (why: string) => invalid(adapterField(adapter, name), why);
  const source = sourceOf(adapter);
  const problem = source.urlProblem ? source.urlProblem(adapter, name, text) : templateProblem(text);
  if (problem) throw refuse(problem);
  const url = URL.parse(stubTemplate(text, '1')) ?? URL.parse(stubTemplate(text, 'x'));
  if (!url || !/^https?:$/.test(url.protocol)) throw refuse('must be an absolute http:// or https:// URL');
  if (url.username || url.password) throw refuse('cannot hold credentials; put them in a header');
  if (name === 'baseUrl' && /[?#]/.test(text)) throw refuse('cannot have a query or a fragment');
  // A templated host is checked on each call, once it is known.
  if (isTemplated(splitOrigin(text)[0]) || trust.always(text)) return;
  const endpoint = endpointOf(url);
  if (trust.trusted && !findEndpoint(endpoint, trust.trusted))
    throw invalid(adapterField(adapter, name), refusalOf(endpoint, 'untrusted', trust.remedy), notTrusted(endpoint));
}

export function checkHeaderNames(headers: Record<string, string> | undefined, field: string): void {
  const name = Object.keys(headers ?? {}).find((one) => FORBIDDEN_HEADERS.test(one));
  if (name) throw invalid(`${field}.${name}`, 'is set by the server and cannot be given');
}

/** `before` is the stored adapter. A URL that stays is not judged again, so a set can always be tightened. */
function checkAdapter(adapter: Adapter, trust: Trust, before?: Adapter): void {
  const fields = fieldsIn(adapter);
  for (const name of ['url', 'baseUrl'] as const) {
    const stays = before && fieldsIn(before)[name] === fields[name];
    if (fields[name]) checkUrl(adapter, name, fields[name], stays ? { always: () => true } : trust);
  }
  for (const field of HEADER_FIELDS) {
    checkHeaderNames(fields[field], adapterField(adapter, field));
    for (const [name, value] of Object.entries(fields[field] ?? {})) {
      const problem = templateProblem(value);
      if (problem) throw invalid(`${adapterField(adapter, field)}.${name}`, problem);
    }
  }

  for (const [name, filter] of Object.entries(filtersOf(adapter))) {
    try {
      compileFilter(filter);
    } catch (error) {
      throw error instanceof FilterError ? invalid(adapterField(adapter, name), error.message) : error;
    }
  }
}

const firstRepeat = (keys: string[]) => keys.findIndex((key, index) => keys.indexOf(key) < index);

/** Everything about a tool set that can be judged without its source. */
export function checkSpec(spec: ToolSetSpec, trust: Trust, before?: Adapter): void {
  const { adapter, overlays = [], secrets = [] } = spec;
  if (before && before.type !== adapter.type)
    throw invalid('spec.adapter', `cannot change from ${before.type} to ${adapter.type}; create another tool set`);
  checkAdapter(adapter, trust, before);

  const twice = firstRepeat(overlays.map(({ key }) => key));
  if (twice >= 0) throw invalid(`spec.overlays[${twice}].key`, 'is the key of an earlier overlay');
  for (const [index, overlay] of overlays.entries()) {
    if (sourceOf(adapter).local && overlay.resultActions?.length)
      throw invalid(`spec.overlays[${index}].result_actions`, `cannot be used in a ${adapter.type} tool set`);
    const [field, problem] = overlayProblem(overlay) ?? [];
    if (problem) throw invalid(`spec.overlays[${index}].${field}`, problem);
  }

  const keys = secrets.map(({ name }) => secretKey(name));
  if (firstRepeat(keys) >= 0) throw invalid(`spec.secrets[${firstRepeat(keys)}].name`, 'names an earlier secret');
  const conflict = sourceOf(adapter).specProblem?.(adapter, spec);
  if (conflict) throw invalid(adapterField(adapter, conflict[0]), conflict[1]);
}
