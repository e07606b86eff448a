import type { JsonObject } from '@cadenya/contract/json';

export const DOCUMENT_LIMIT_BYTES = 50 * 2 ** 20;

export type Location = 'path' | 'query' | 'header' | 'cookie';

/** The style of a parameter that is the whole query, with no name. */
export const WHOLE_QUERY = 'querystring';

/** How one value is written on the wire. With a `mediaType` it is one serialized value and has no style. */
export interface Serialization {
  style: string;
  explode: boolean;
  allowReserved?: boolean;
  mediaType?: string;
}

export interface ParameterBinding extends Serialization {
  /** The name that the model sees. */
  argument: string;
  /** The name that the API sees. */
  name: string;
  in: Location;
  /** For a path parameter that keeps its slashes: the segments of its value, such as `depots/*` or `**`. */
  shape?: string;
}

export type BodyEncoding = 'json' | 'form' | 'multipart' | 'xml' | 'text' | 'binary';

export interface FieldEncoding extends Partial<Serialization> {
  binary?: boolean;
  /** The types and ranges that a file may have, where there are more than `mediaType`. */
  accepts?: string[];
}

/** How one value is written in XML. */
export interface XmlNode {
  name: string;
  prefix?: string;
  namespace?: string;
  /** With `none`, its content goes straight into its parent. That is the default for a list, and else `element`. */
  kind?: 'element' | 'attribute' | 'none';
  items?: XmlNode;
  /** Its place in the layout's `objects`. */
  object?: number;
}

export interface XmlLayout {
  root: XmlNode;
  /** The properties of each kind of object, in order. */
  objects: [property: string, node: XmlNode][][];
}

export interface BodyBinding {
  mediaType: string;
  encoding: BodyEncoding;
  required: boolean;
  /** Argument names to property names. When absent, the body is the one argument `body`. */
  properties?: Record<string, string>;
  /** Arguments that nothing declares are properties of the body too. */
  open?: boolean;
  /** Form and multipart fields that are not written the default way. */
  fields?: Record<string, FieldEncoding>;
  /** As a field's, for a body that is one file. */
  accepts?: string[];
  /** The multipart form in which a JSON or form body is sent when it holds a file. */
  withFiles?: Pick<BodyBinding, 'mediaType' | 'fields'>;
  xml?: XmlLayout;
}

/** One of a document's `securitySchemes`, reduced to how its secret is sent. */
export interface SecurityScheme {
  /** Its key in the document. */
  name: string;
  /** `bearer` covers OAuth 2 and OpenID Connect. An `apiKey` is sent as it is. */
  type: 'bearer' | 'basic' | 'apiKey';
  in: 'header' | 'query' | 'cookie';
  /** The name of the header, in lower case, or of the query parameter or cookie. */
  parameter: string;
}

/** With the document's own note on it. Tools leave that out, since each holds a copy of its schemes. */
export interface DescribedScheme extends SecurityScheme {
  description?: string;
}

/** Where calls go for want of a server in the document, and paths at which a GET would show that the API is there. */
export interface ServerGuess {
  url: string;
  probes: string[];
}

/** All that is needed to turn arguments into a request, with no reference back to the document. */
export interface Operation {
  method: string;
  path: string;
  /** Empty when the document names no usable server. */
  serverUrl: string;
  parameters: ParameterBinding[];
  /** The shapes of other operations' paths, which a parameter that keeps its slashes must not lead to. */
  otherRoutes?: string[];
  body?: BodyBinding;
  accept?: string;
  /** The header in which the API takes an idempotency key. */
  idempotencyHeader?: string;
  /**
   * Alternatives, each needing all of its schemes. An empty one, or an empty list, allows a call with no credential.
   * Absent when the document does not say.
   */
  security?: SecurityScheme[][];
}

/** What a document says of an operation's answers, beyond the names of their fields. */
export interface ResponseDetails {
  /** In lower case. */
  headers?: string[];
  /** The TypeScript type of a successful answer, and the declarations of the named types in it. */
  type?: string;
  declarations?: string[];
  /** A small successful answer that fits its schema, as JSON. */
  sample?: string;
}

export interface OperationTool {
  /** Method and path, which identify the tool across versions of the document. */
  key: string;
  name: string;
  title: string;
  description: string;
  tags: string[];
  scopes: string[];
  /** The JSON Schema of the arguments. */
  parameters: JsonObject;
  /** Paths of the fields in a successful answer, such as `items[].id`. */
  responseFields?: string[];
  response: ResponseDetails;
  /** From `x-gram.responseFilterType`: the tool's schema is to declare the filter of its answers. */
  responseFilter?: 'jq';
  /** From `x-gram.confirm`: each call needs approval. */
  confirm?: true;
  operation: Operation;
}

/** A file that a `$ref` names, or why it cannot be had. */
export type ReferencedFile = { bytes: Uint8Array } | { problem: string };

/** By URL, without a fragment. */
export type ReferencedFiles = ReadonlyMap<string, ReferencedFile>;

/** A document, or one operation of it, that cannot be used. The message says why. */
export class DocumentError extends Error {}

/** What was read describes no API, which is how some servers answer a request with no token. */
export class NoDocumentError extends DocumentError {}

/** Arguments that no request can carry. The message is written for the model. */
export class ArgumentError extends Error {}
