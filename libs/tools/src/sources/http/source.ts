import type { HttpConfig, ToolConfig } from '@cadenya/contract';
import { effectOfMethod } from '../../definition';
import type { WireName } from '../../pins/names';
import { under } from '../../request';
import type { Sending } from '../../send';
import { sendHttpCall } from '../../send-http-call';
import type { AdapterOf, ToolSource } from '../tool-source';
import { buildHttpRequest, dropsArgument, httpConfigProblem, wholeBodyArgumentOf } from './build-request';
import { holdPinsInTemplates } from './hold-pins';

export interface HttpBinding {
  type: 'http';
  http: HttpConfig;
  /** Templates that are sent in place of the headers that `http` shows masked. */
  sealedHeaders?: Record<string, string>;
}

/** `name={{ value }}`, `"name": {{ value }}` or `<name>{{ value }}`. */
const NAMED_OUTPUT = /(?<![\w.[\]-])([\w.[\]-]+)["']?\s*[:=>][\s"'[]*\{\{-?\s*([\w.-]*\w)/g;

function namedOutputsIn(template = '', isTopLevel: boolean): WireName[] {
  return [...template.matchAll(NAMED_OUTPUT)].map(([, name, variable]) => {
    const path = variable!.split('.');
    return { path, name: name!, isTopLevel: isTopLevel && path.length === 1 };
  });
}

const tracingHeaders = ({ callId, objective }: Sending['context']) => ({
  'x-cadenya-tool-call-id': callId,
  ...(objective && {
    'x-cadenya-objective-id': objective.id,
    'x-cadenya-agent-id': objective.agentId,
    'x-cadenya-agent-variation-id': objective.variationId,
  }),
});

/** Tools that people write, each as the templates of one HTTP request. */
export const http: ToolSource<AdapterOf<'http'>, HttpBinding> = {
  baseUrlOf: (adapter) => adapter.http.baseUrl || undefined,

  configOf: (binding) => ({ type: 'http', http: binding.http }),
  effectOf: (binding) => effectOfMethod(binding.http.requestMethod),
  isIdempotent: () => false,
  methodOf: (binding) => binding.http.requestMethod,

  carrierAt: ({ http: config }, path) => (path.join('.') === wholeBodyArgumentOf(config) ? 'bytes' : 'string'),

  wireNamesOf({ http: { path, query, headers = {}, requestBodyTemplate } }) {
    const outside = [path, query, ...Object.entries(headers).map(([name, value]) => `${name}: ${value}`)];
    return [...outside.flatMap((text) => namedOutputsIn(text, true)), ...namedOutputsIn(requestBodyTemplate, false)];
  },
  templatesOf: (binding) => binding.http,
  dropsArgument: (binding, name) => dropsArgument(binding.http, name),
  holdPins: (binding, values, pins, exempt) => holdPinsInTemplates(binding.http, values, pins, exempt),

  requestOf({ binding }, connection, values, pins) {
    const config = { ...binding.http, headers: { ...binding.http.headers, ...binding.sealedHeaders } };
    return under(connection.baseUrl, connection, pins, buildHttpRequest(config, values, pins));
  },
  operationOf: (binding, path) => [path, binding.http],

  send(call, sending) {
    Object.assign(sending.target.headers, tracingHeaders(sending.context));
    return sendHttpCall(call, sending);
  },

  authoring: {
    bindingOf: (config: ToolConfig & { type: 'http' }) => config,
    configProblem: (binding) => httpConfigProblem(binding.http),
    headers: {
      of: (binding) => binding.http.headers,
      withSealed: (binding, headers, sealedHeaders) => ({
        ...binding,
        http: { ...binding.http, headers },
        sealedHeaders,
      }),
    },
  },
};
