import { type JsonObject, getOwn, listAt, objectAt } from '@cadenya/contract/json';
import { isFormType } from './media-types';
import { DocumentError, type Location, type ParameterBinding, type Serialization, WHOLE_QUERY } from './operation';
import { type References, textAt } from './references';
import type { Schemas } from './schemas';

export const LOCATIONS: Location[] = ['path', 'query', 'header', 'cookie'];
export const PLACEHOLDER = /\{([^{}]+)\}/g;
const TEXT = { type: 'string' };
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

/** OpenAPI says to ignore the first three; the rest belong to the HTTP client. */
const RESERVED_HEADERS = new Set([
  'accept',
  'content-type',
  'authorization',
  'accept-encoding',
  'content-length',
  'transfer-encoding',
  'host',
  'connection',
  'keep-alive',
  'upgrade',
  'expect',
  'te',
  'trailer',
  'cookie',
  'proxy-authorization',
]);

export interface Parameter {
  name: string;
  in: Location;
  /** From `placeOf`. */
  place: string;
  required: boolean;
  description: string;
  schema: unknown;
  /** For an argument of the parameter's own name. */
  binding: ParameterBinding;
}

/** Names a parameter's place. Header names have no case. */
export const placeOf = (location: string, name: string) =>
  `${location} ${location === 'header' ? name.toLowerCase() : name}`;

export function serializationOf(node: JsonObject, defaultStyle: string): Serialization {
  const style = textAt(node.style) || defaultStyle;
  const explode = typeof node.explode === 'boolean' ? node.explode : style === 'form' || style === 'cookie';
  return { style, explode, ...(node.allowReserved === true && { allowReserved: true }) };
}

/**
 * OpenAPI 3.2 can describe the whole query as one value. A form with declared fields is restated as query
 * parameters, so that each can be pinned like any other.
 */
function expandQueryString(document: References, schemas: Schemas, node: JsonObject): JsonObject[] {
  const [mediaType = '', entry] = Object.entries(objectAt(node.content))[0] ?? [];
  if (!isFormType(mediaType)) return [{ ...node, in: 'query', style: WHOLE_QUERY }];
  const { schema, encoding } = document.follow(entry);
  const view = schemas.view(schema);
  if (!view.plain || view.properties.size === 0) return [{ ...node, in: 'query', content: undefined, schema }];
  return [...view.properties].map(([name, [property]]) => {
    const { style, explode, allowReserved, contentType } = objectAt(getOwn(objectAt(encoding), name));
    const asJson = style === undefined && explode === undefined && document.follow(property).type === 'object';
    const type = textAt(contentType) || (asJson ? 'application/json' : '');
    const value = type ? { content: { [type]: { schema: property } } } : { schema: property };
    return { name, in: 'query', required: view.required.has(name), style, explode, allowReserved, ...value };
  });
}

function readParameter(document: References, node: JsonObject): Parameter {
  const [name, location] = [textAt(node.name), textAt(node.in).toLowerCase() as Location];
  if (!name) throw new DocumentError('a parameter has no name');
  if (!LOCATIONS.includes(location)) {
    throw new DocumentError(`parameter "${name}" is in "${textAt(node.in)}", not the path, query, header or cookie`);
  }
  const [mediaType, media] = Object.entries(objectAt(node.content))[0] ?? [];
  const serialization = serializationOf(node, location === 'query' || location === 'cookie' ? 'form' : 'simple');
  return {
    name,
    in: location,
    place: placeOf(location, name),
    required: location === 'path' || node.required === true,
    description: textAt(node.description).trim(),
    schema: mediaType
      ? document.follow(media).schema
      : (node.schema ?? { type: node.type, items: node.items, enum: node.enum }),
    binding: { argument: name, name, in: location, ...serialization, ...(mediaType && { mediaType }) },
  };
}

function isSendable({ name, in: location, required }: Parameter): boolean {
  if (location !== 'header' || HEADER_NAME.test(name)) return true;
  if (required) throw new DocumentError(`"${name}" cannot be the name of a header`);
  return false;
}

const placeholdersIn = (path: string) => path.match(PLACEHOLDER)?.map((braced) => braced.slice(1, -1)) ?? [];

/** Reads operations' parameters. Many operations share one, so each is read once. */
export class Parameters {
  private readonly known = new Map<JsonObject, Parameter[]>();

  constructor(
    private readonly document: References,
    private readonly schemas: Schemas,
    /** The places that are filled by other means than arguments. */
    private readonly supplied: ReadonlySet<string>,
  ) {}

  /** Those of an operation and its path, and the declaration of `Accept` if there is one. */
  of(path: string, owners: JsonObject[]): { parameters: Parameter[]; accept?: Parameter } {
    const byPlace = new Map<string, Parameter | undefined>();
    const placeholders = placeholdersIn(path);
    for (const name of placeholders) byPlace.set(placeOf('path', name), undefined);
    for (const owner of owners) {
      for (const node of listAt(owner.parameters)) {
        for (const parameter of this.read(this.document.follow(node))) byPlace.set(parameter.place, parameter);
      }
    }
    const parameters: Parameter[] = [];
    for (const [place, declared] of byPlace) {
      // A placeholder that nothing declares still needs a value.
      const parameter =
        declared ?? readParameter(this.document, { name: place.slice('path '.length), in: 'path', schema: TEXT });
      if (parameter.in === 'path' ? placeholders.includes(parameter.name) : this.isArgument(parameter))
        parameters.push(parameter);
    }
    parameters.sort((a, b) => LOCATIONS.indexOf(a.in) - LOCATIONS.indexOf(b.in));
    return { parameters, accept: byPlace.get('header accept') };
  }

  private isArgument({ place, name, in: location }: Parameter): boolean {
    return !this.supplied.has(place) && !(location === 'header' && RESERVED_HEADERS.has(name.toLowerCase()));
  }

  private read(node: JsonObject): Parameter[] {
    let parameters = this.known.get(node);
    if (parameters) return parameters;
    const nodes = node.in === 'querystring' ? expandQueryString(this.document, this.schemas, node) : [node];
    parameters = nodes.map((one) => readParameter(this.document, one)).filter(isSendable);
    this.known.set(node, parameters);
    return parameters;
  }
}
