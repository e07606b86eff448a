import type { SkippedOperation } from '@cadenya/contract';
import { type JsonObject, cleanText, isObject, listAt, objectAt } from '@cadenya/contract/json';
import { layOutArguments } from './arguments';
import type { Defects } from './defects';
import { guessOf, locateApi } from './guess-server';
import { distinctNames, fallbackNameOf, toolNameOf } from './names';
import { type DescribedScheme, DocumentError, type OperationTool, type ServerGuess } from './operation';
import { type Parameter, Parameters, placeOf } from './parameters';
import { isSwagger } from './parse-document';
import { References, textAt } from './references';
import { requestBodyOf } from './request-body';
import { Responses } from './responses';
import { Routes } from './routes';
import { Schemas } from './schemas';
import { securityOf, securitySchemesOf } from './security';
import { type ServerChoice, Servers } from './servers';
import { upgradeOperation } from './swagger';

const METHODS = new Set(['get', 'put', 'post', 'delete', 'options', 'head', 'patch', 'trace', 'query']);
const PATH_LIMIT = 2000;
const OTHER_ROUTES_LIMIT = 200;
const IDEMPOTENCY_KEY = 'idempotency-key';

export interface ConvertOptions extends ServerChoice {
  /** Headers that the tool set sends, which are therefore not arguments. */
  suppliedHeaders?: string[];
  /** Why references to other files could not be followed. */
  unresolved?: ReadonlyMap<string, string>;
}

export interface Conversion {
  tools: OperationTool[];
  skipped: SkippedOperation[];
  securitySchemes: DescribedScheme[];
  serverGuess?: ServerGuess;
  /** Mistakes that cost a field, and not its operation. */
  warnings: string[];
}

const extensionOf = ({ 'x-speakeasy-mcp': speakeasy, 'x-gram': gram }: JsonObject): JsonObject =>
  speakeasy || gram ? { ...objectAt(speakeasy), ...objectAt(gram) } : {};

function nameOf(operation: JsonObject, extension: JsonObject, key: string): string {
  const override = textAt(operation['x-speakeasy-name-override']);
  const grouped = override && [textAt(operation['x-speakeasy-group']), override].filter(Boolean).join('_');
  const given = [textAt(extension.name), grouped, textAt(operation.operationId)].find((name) =>
    /[a-zA-Z0-9]/.test(name),
  );
  return given ? toolNameOf(given) : fallbackNameOf(key);
}

/** An API that lists the values of `Accept` compares the whole header, so it gets no fallback. */
function acceptOf(references: References, declared: Parameter | undefined, preferred: string | undefined) {
  if (!declared) return preferred && `${preferred}, */*;q=0.8`;
  const allowed = listAt(references.followIfSound(declared.schema).enum).map(textAt);
  return allowed.length === 0 || allowed.includes(preferred ?? '') ? preferred : allowed[0];
}

function operationsOf(item: JsonObject): [method: string, operation: unknown][] {
  const standard = Object.entries(item).filter(([name]) => METHODS.has(name.toLowerCase()));
  return [...standard, ...Object.entries(objectAt(item.additionalOperations))];
}

/** A body whose description is lost is taken to be JSON. */
function withKnownBody(references: References, operation: JsonObject): JsonObject {
  if (!references.problemOf(operation.requestBody)) return operation;
  const requestBody = { content: { 'application/json': { schema: {} } }, ...references.follow(operation.requestBody) };
  return { ...operation, requestBody };
}

/** Keeps parameters that span segments from leading to other operations. */
function fenceRoutes(tools: OperationTool[], routes: Routes, defects: Defects): void {
  for (const { key, operation } of tools) {
    if (!operation.parameters.some(({ shape }) => shape)) continue;
    const others = routes.reachableFrom(operation.method, operation.path, operation.parameters);
    if (others.length > OTHER_ROUTES_LIMIT) {
      operation.parameters = operation.parameters.map((binding) => ({ ...binding, shape: undefined }));
      defects.place = key;
      defects.note(`${operation.path} could lead to ${others.length} other operations, so its slashes are encoded`);
    } else if (others.length > 0) operation.otherRoutes = others;
  }
}

/** Makes one tool of each operation. One that cannot be made is reported and does not affect the rest. */
export function convertDocument(root: JsonObject, options: ConvertOptions = {}): Conversion {
  const { document, isDoubtful } = locateApi(root, options.source);
  const references = new References(document, options.unresolved);
  const schemas = new Schemas(references);
  const responses = new Responses(references);
  const servers = new Servers(options);
  const securitySchemes = securitySchemesOf(references);
  const plainSchemes = securitySchemes.map(({ name, type, in: place, parameter }) => ({
    name,
    type,
    in: place,
    parameter,
  }));
  // The model is never asked for a credential.
  const supplied = new Set([
    ...securitySchemes.map((scheme) => placeOf(scheme.in, scheme.parameter)),
    ...(options.suppliedHeaders ?? []).map((name) => placeOf('header', name)),
  ]);

  const parameterReader = new Parameters(references, schemas, supplied);
  const swagger = isSwagger(document);

  function convert(key: string, method: string, path: string, pathItem: JsonObject, given: unknown): OperationTool {
    if (!isObject(given)) throw new DocumentError('the operation is not an object');
    const [item, node] = swagger
      ? [{}, upgradeOperation(references, pathItem, references.followOrThrow(given), options.source)]
      : [pathItem, withKnownBody(references, references.followOrThrow(given))];
    const extension = extensionOf(node);
    if (extension.disabled === true) throw new DocumentError('the document disables it as a tool');

    const { parameters: declared, accept: acceptHeader } = parameterReader.of(path, [item, node]);
    const idempotency = declared.find((one) => one.in === 'header' && one.name.toLowerCase() === IDEMPOTENCY_KEY);
    // Generators often declare a body on a read that has none, and many proxies refuse one.
    const bodiless =
      (method === 'GET' || method === 'HEAD') && references.followIfSound(node.requestBody).required !== true;
    const { schema, parameters, body } = layOutArguments(
      schemas,
      declared.filter((parameter) => parameter !== idempotency),
      bodiless ? undefined : requestBodyOf(references, schemas, node),
    );
    const title = textAt(extension.summary ?? extension.title ?? node.summary).trim();
    const detail = textAt(extension.description ?? node.description).trim();
    const headed =
      extension.description || detail.startsWith(title) ? detail : title && detail ? `${title}\n\n${detail}` : title;
    const { accept, fields, types } = responses.describe(node);
    return {
      key,
      name: nameOf(node, extension, key),
      title,
      description:
        (node.deprecated === true && !/^\W*deprecated/i.test(headed) ? 'Deprecated. ' : '') + (headed || key),
      tags: listAt(node.tags).map(textAt),
      scopes: listAt(extension.scopes).map(textAt),
      parameters: schema,
      responseFields: fields,
      response: {
        headers: responses.headersOf(node),
        type: types?.type,
        declarations: types?.declarations,
        sample: types?.sample,
      },
      responseFilter: extension.responseFilterType === 'jq' ? 'jq' : undefined,
      confirm: extension.confirm && extension.confirm !== 'never' ? true : undefined,
      operation: {
        method,
        path,
        serverUrl: servers.urlOf([node, item, document]),
        parameters,
        body,
        accept: acceptOf(references, acceptHeader, accept),
        idempotencyHeader: idempotency && IDEMPOTENCY_KEY,
        security: securityOf(node, document, plainSchemes),
      },
    };
  }

  const tools: OperationTool[] = [];
  const skipped: SkippedOperation[] = [];
  const routes = new Routes();
  const attempt = (operation: string, action: () => void) => {
    references.defects.place = operation;
    try {
      action();
    } catch (error) {
      if (!(error instanceof DocumentError)) throw error;
      skipped.push({ operation: cleanText(operation), reason: cleanText(error.message) });
    }
  };
  for (const [path, entry] of Object.entries(objectAt(document.paths))) {
    if (path.startsWith('x-')) continue;
    schemas.checkTotal();
    attempt(path, () => {
      if (Buffer.byteLength(path) > PATH_LIMIT || cleanText(path) !== path)
        throw new DocumentError(`its path is over ${PATH_LIMIT} bytes long, or holds NUL or half a character`);
      const item = references.followOrThrow(entry);
      for (const [verb, node] of operationsOf(item)) {
        const key = `${verb.toUpperCase()} ${path}`;
        let tool: OperationTool | undefined;
        attempt(key, () => tools.push((tool = convert(key, verb.toUpperCase(), path, item, node))));
        routes.add(verb.toUpperCase(), path, tool?.operation.parameters);
      }
    });
  }

  schemas.checkTotal();
  if (tools.length > 0) servers.checkChoice();
  fenceRoutes(tools, routes, references.defects);
  const names = distinctNames(tools.map(({ name, key }) => ({ name, identity: key })));
  for (const [index, tool] of tools.entries()) tool.name = names[index]!;
  const serverGuess = isDoubtful ? guessOf(tools, options.source!) : undefined;
  return { tools, skipped, securitySchemes, serverGuess, warnings: references.defects.warnings };
}
