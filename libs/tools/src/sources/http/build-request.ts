import type { HttpConfig } from '@cadenya/contract';
import { type JsonObject, isContainer, isExactNumber, stringifyJson } from '@cadenya/contract/json';
import { type BodyContent, FileValue, isJsonType, joinPieces, percentEncode } from '@cadenya/openapi';
import type { Liquid } from 'liquidjs';
import { CallError, type Pins } from '../../definition';
import { TemplateError, Templates, liquid } from '../../liquid';
import { type Template, markSecrets } from '../../template';

/*
 * A template's output tags write no value. Each leaves a slot and puts its value aside, and the slots are filled once
 * the text around them is known, so that every value is escaped for the place where it lands.
 */
const SLOT = '\0';
const SECRET = '\u0001';

/** Text that a filter has already put in some notation, and that must not be escaped for it again. */
class Written {
  constructor(
    readonly notation: 'json' | 'url' | 'xml',
    readonly text: string,
  ) {}

  toString(): string {
    return this.text;
  }
}

const isAbsent = (value: unknown) => value === undefined || value === null;
const textOf = (value: unknown): string =>
  value instanceof Written
    ? value.text
    : typeof value === 'string'
      ? value
      : isAbsent(value)
        ? ''
        : stringifyJson(value);
const escapeFor = (notation: Written['notation'], escape: (text: string) => string) => (value: unknown) =>
  value instanceof Written && value.notation === notation ? value.text : escape(textOf(value).toWellFormed());
const inUrl = escapeFor('url', percentEncode);
const inXml = escapeFor('xml', (text) => text.replaceAll(/[<>&"']/g, (one) => `&#${one.codePointAt(0)};`));

const ARITHMETIC = 'abs at_least at_most ceil divided_by floor minus modulo plus round sum times'.split(' ');

const holdsExactNumber = (value: unknown): boolean =>
  isContainer(value) ? Object.values(value).some(holdsExactNumber) : isExactNumber(value);

/** Liquid computes with doubles, so the API would get a result that is not of the number that was given. */
function refuseRounding(engine: Liquid, name: string): void {
  const filter = engine.filters[name]!;
  const compute = typeof filter === 'function' ? filter : filter.handler;
  engine.registerFilter(name, function (value: unknown, ...operands: unknown[]): unknown {
    if (holdsExactNumber([value, operands]))
      throw new Error(`the filter "${name}" would round a number. Give one of at most 15 digits`);
    return compute.call(this, value, ...operands);
  });
}

const VALUES = Symbol('values');
let shared: Templates | undefined;

function templates(): Templates {
  if (shared) return shared;
  shared = new Templates({
    outputEscape(this: { context: { globals: { [VALUES]: unknown[] } } }, value: unknown) {
      this.context.globals[VALUES].push(liquid().toValue(value));
      return SLOT;
    },
  });
  const { engine } = shared;
  // These would write a value with no slot.
  for (const tag of ['echo', 'cycle', 'capture']) delete engine.tags[tag];
  for (const name of ARITHMETIC) refuseRounding(engine, name);
  engine.registerFilter('raw', (value: unknown) => value);
  engine.registerFilter('json', (value: unknown) => new Written('json', stringifyJson(value ?? null)));
  engine.registerFilter('url_encode', (value: unknown) => new Written('url', inUrl(value)));
  engine.registerFilter('escape', (value: unknown) => new Written('xml', inXml(value)));
  engine.registerFilter('needed_pin', (value: unknown, pin: string) => {
    if (isAbsent(value)) throw new Error(`it needs the pinned parameter "${pin}", which is not set`);
    return value;
  });
  return shared;
}

const marked = (text: string) => markSecrets(text, (name) => SECRET + name + SECRET);

const PIN_OUTPUT = /(\{\{-?\s*pinned(?:Parameters|_parameters))\.([\w.:-]+?)(?=\s*(?:-?\}\}|\|(?!\s*default\b)))/g;

/** A pin that is written with no default must be set: leaving its pair out would lift the limit that it stands for. */
const needingPins = (text: string) => text.replaceAll(PIN_OUTPUT, '$1["$2"] | needed_pin: "$2"');

/** The template's own text with its slots, and their values in order. */
function render(text: string, scope: JsonObject): { shape: string; values: unknown[] } {
  const values: unknown[] = [];
  try {
    return { shape: templates().render(needingPins(marked(text)), scope, { [VALUES]: values }), values };
  } catch (error) {
    throw error instanceof TemplateError
      ? new CallError('TOOL_MISCONFIGURED', `The tool's template failed: ${error.message}.`)
      : error;
  }
}

/** Fills a text's slots, taking the values from the front of the list. */
const fill = (shape: string, values: unknown[], escape: (value: unknown) => string) =>
  shape.replaceAll(SLOT, () => escape(values.shift()));

const withSecrets = (shape: string, values: unknown[], escape: (value: unknown) => string): Template =>
  shape.split(SECRET).map((part, index) => (index % 2 ? { secret: part } : fill(part, values, escape)));

/** Names only the arguments, since the rest of a path is not the model's to see. */
function badPath(template: string, args: JsonObject): CallError {
  const names = [...template.split('?')[0]!.matchAll(/\{\{-?\s*(\w+)\s*-?\}\}/g)].map(([, name]) => name!);
  const missing = names.find((name) => isAbsent(args[name]));
  const cause = missing ? ` The path needs "${missing}".` : '';
  return new CallError('INVALID_ARGUMENTS', `An argument in the path cannot be missing, empty, "." or "..".${cause}`);
}

function pathOf(shape: string, values: unknown[], refusal: () => CallError): string {
  const segments = shape.split('/').map((segment) => {
    const filled = fill(segment.replaceAll(/[ #]/g, percentEncode), values, inUrl);
    if (segment.includes(SLOT) && /^\.{0,2}$/.test(filled)) throw refusal();
    return filled;
  });
  return segments.join('/').replace(/^(?=[^/])/, '/');
}

/** A pair whose value is one absent argument is left out, and one whose value is a list is repeated. */
function pairsOf(shape: string, values: unknown[]): Template[] {
  return shape.split('&').flatMap((written) => {
    const pair = written.trim().replaceAll(/[ #]/g, percentEncode);
    if (!pair) return [];
    const single = pair.endsWith(`=${SLOT}`) && pair.indexOf(SLOT) === pair.length - 1;
    if (!single) return [withSecrets(pair, values, inUrl)];
    return [values.shift() ?? []].flat().map((value) => withSecrets(pair, [value], inUrl));
  });
}

/** Inside a string a value is escaped as its content; elsewhere it is one whole JSON value. */
function jsonOf(shape: string, values: unknown[]): string {
  const inString = (value: unknown) => JSON.stringify(textOf(value)).slice(1, -1);
  const asValue = (value: unknown) =>
    value instanceof Written && value.notation === 'json'
      ? value.text
      : stringifyJson(value instanceof Written ? value.text : (value ?? null));
  const body = shape
    .split(/("(?:[^"\\]|\\[^])*")/)
    .map((part, index) => fill(part, values, index % 2 ? inString : asValue))
    .join('');
  try {
    if (!shape.includes(`\\${SLOT}`)) return (JSON.parse(body), body);
  } catch {
    // Reported below, without the parser's message, which would quote the body.
  }
  throw new CallError(
    'TOOL_MISCONFIGURED',
    "The tool's requestBodyTemplate does not give valid JSON for these arguments.",
  );
}

/** The argument that a body's template consists of, if it is just one. */
export const wholeBodyArgumentOf = ({ requestBodyTemplate = '' }: HttpConfig) =>
  /^\s*\{\{-?\s*([\w.-]*\w)\s*-?\}\}\s*$/.exec(requestBodyTemplate)?.[1];

function bodyOf({ shape, values }: ReturnType<typeof render>, type: string): string {
  if (isJsonType(type.split(';')[0]!.trim().toLowerCase())) return jsonOf(shape, values);
  if (!/urlencoded/i.test(type)) return fill(shape, values, /xml|html/i.test(type) ? inXml : textOf);
  return pairsOf(shape, values)
    .map(([pair]) => pair as string)
    .join('&');
}

const HAS_BODY = new Set(['POST', 'PUT', 'PATCH']);
const isPlain = (pair: Template) => pair.length === 1;

/** The request of a tool that is described by templates. Secrets stay names. */
export function buildHttpRequest(config: HttpConfig, args: JsonObject, pins: Pins) {
  const scope = { ...args, pinnedParameters: pins, pinned_parameters: pins };
  const path = render(config.path ?? '', scope);
  const [pathShape = '', ownQuery = ''] = path.shape.split(/\?(.*)/s);
  const query = render((config.query ?? '').replace(/^\?/, ''), scope);
  const target = pathOf(pathShape, path.values, () => badPath(config.path ?? '', args));
  const pairs = [...pairsOf(ownQuery, path.values), ...pairsOf(query.shape, query.values)];
  const search = pairs.flatMap((pair) => (isPlain(pair) ? (pair as string[]) : [])).join('&');

  const headers: Record<string, Template> = {};
  for (const [name, text] of Object.entries(config.headers ?? {})) {
    const { shape, values } = render(text, scope);
    if (shape === SLOT && isAbsent(values[0])) continue;
    if (values.some((value) => /[^\t\x20-\x7e]/.test(textOf(value))))
      throw new CallError('INVALID_ARGUMENTS', `The header ${name} must be one line of ASCII text.`);
    headers[name.toLowerCase()] = withSecrets(shape, values, /^cookie$/i.test(name) ? inUrl : textOf);
  }

  let body: BodyContent | undefined;
  if (HAS_BODY.has(config.requestMethod)) {
    const type = config.requestBodyContentType || 'application/json';
    const rendered = config.requestBodyTemplate ? render(config.requestBodyTemplate, scope) : undefined;
    const file = rendered?.values.find((value) => value instanceof FileValue);
    if (file) body = joinPieces([file.content]);
    else body = rendered ? bodyOf(rendered, type) : defaultBody(config, args);
    // With no type in the tool, a file goes under its own.
    if (body !== undefined)
      headers['content-type'] = [file && !config.requestBodyContentType ? file.typeAmong(['*/*']) : type];
  }
  const secretQuery = pairs.filter((pair) => !isPlain(pair));
  return { method: config.requestMethod, target: target + (search && `?${search}`), headers, body, secretQuery };
}

function placedBy({ path, query, headers = {}, requestBodyTemplate }: HttpConfig): Set<string> {
  const texts = [path, query, requestBodyTemplate, ...Object.values(headers)].map((text) => marked(text ?? ''));
  return new Set(texts.flatMap((text) => templates().engine.globalVariablesSync(text)));
}

/** Whether the request has no place for an argument. */
export const dropsArgument = (config: HttpConfig, name: string) =>
  (!HAS_BODY.has(config.requestMethod) || Boolean(config.requestBodyTemplate)) && !placedBy(config).has(name);

/** With no template, the arguments that have no other place are a JSON object. */
function defaultBody(config: HttpConfig, args: JsonObject): string | undefined {
  const placed = placedBy(config);
  const rest = Object.entries(args).filter(([name]) => !placed.has(name));
  return rest.length > 0 ? stringifyJson(Object.fromEntries(rest)) : undefined;
}

/** The first field of an HTTP tool that cannot be used, and why. */
export function httpConfigProblem(config: HttpConfig): [field: string, problem: string] | undefined {
  const { requestMethod, path = '', query = '', requestBodyTemplate: body = '', headers = {} } = config;
  const type = config.requestBodyContentType ?? '';
  if (requestMethod === 'HTTP_METHOD_UNSPECIFIED') return ['request_method', 'must be GET, POST, PUT, PATCH or DELETE'];
  if (body && !HAS_BODY.has(requestMethod)) return ['request_body_template', 'needs the method POST, PUT or PATCH'];
  if (body.includes(SLOT) || body.includes(SECRET))
    return ['request_body_template', 'must not hold control characters'];
  if (/^multipart\//i.test(type)) return ['request_body_content_type', 'cannot be multipart; use an OpenAPI tool set'];
  if (!body && type && !/json/i.test(type) && HAS_BODY.has(requestMethod))
    return ['request_body_template', `is required for a body of type ${type}`];
  if (/^https?:\/\//i.test(path)) return ['path', "must be a path under the tool set's baseUrl, not a URL"];
  for (const [field, text] of Object.entries({ path, request_body_template: body })) {
    if (marked(text) !== text) return [field, 'cannot hold a secret; put it in a header or the query'];
  }
  const named = Object.entries(headers).map(([name, text]): [string, string] => [`headers.${name}`, text]);
  for (const [field, text] of [...Object.entries({ path, query, request_body_template: body }), ...named]) {
    if (/\{\{-?\s*secrets[.[]/.test(marked(text)))
      return [field, 'can hold a secret only as {{ secrets.NAME }}, with no filter'];
    const problem = templates().problemOf(marked(text));
    if (problem) return [field, problem];
  }
  return undefined;
}
