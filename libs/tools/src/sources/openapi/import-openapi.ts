import type { SkippedOperation } from '@cadenya/contract';
import { type JsonObject, objectAt, setOwn } from '@cadenya/contract/json';
import { redact } from '@cadenya/egress/redact';
import {
  type DescribedScheme,
  DocumentError,
  NoDocumentError,
  type OperationTool,
  type ReferencedFiles,
  type ServerGuess,
} from '@cadenya/openapi';
import {
  type ConvertOptions,
  type OverlaySource,
  applyOverlays,
  bundleDocument,
  convertDocument,
  parseDocument,
} from '@cadenya/openapi/convert';
import { needsDeclaring } from '../../results/headers';
import { CREDENTIALS_FIELD } from './sign-in';
import type { OpenApiTool } from './source';

export { DocumentError };

export interface ImportOptions extends Omit<ConvertOptions, 'unresolved'> {
  /** OpenAPI Overlay documents, applied in order before conversion. */
  overlays?: OverlaySource[];
  /** From `withReferencedFiles`. Without this and `source`, what is in another file is lost, and reported. */
  files?: ReferencedFiles;
  /** The credentials that the document was fetched with. */
  hidden?: string[];
}

export interface ImportedTools {
  tools: OpenApiTool[];
  skipped: SkippedOperation[];
  securitySchemes: DescribedScheme[];
  /** For `checkServer`, unless the caller knows where the API is. */
  serverGuess?: ServerGuess;
  /** What was converted: other files joined in and overlays applied. */
  document: JsonObject;
  /** Likely mistakes that stop nothing. */
  warnings: string[];
  /** The files that `files` still lacks. When there are any, the rest of the result is empty. */
  wanted: string[];
}

const PROSE = new Set(['description', 'summary', 'title', 'default', 'example', 'examples']);

/**
 * A document that is made for its reader may quote their key. Only prose and sample values are changed, in place:
 * a secret such as a tenant's name may also be part of a path or a host, which must go on working.
 */
function redactProse(node: unknown, hidden: string[], inSample = false): void {
  if (typeof node !== 'object' || node === null) return;
  const owner = node as JsonObject;
  for (const [key, value] of Object.entries(owner)) {
    if (typeof value === 'string' && (inSample || PROSE.has(key)) && key !== '$ref')
      setOwn(owner, key, redact(value, hidden));
    else if (key !== 'variables') redactProse(value, hidden, inSample || /^(examples?|x-code-?samples)$/i.test(key));
  }
}

/** Field by field, which for many tools is several times as fast as taking the rest of an object. */
function definitionOf(tool: OperationTool): OpenApiTool {
  const { key, name, title, description, tags, scopes, parameters, responseFields, responseFilter, confirm } = tool;
  const binding = { type: 'openapi', operation: tool.operation } as const;
  const { type, declarations, sample } = tool.response;
  const declared = tool.response.headers?.filter(needsDeclaring);
  const headers = declared?.length ? declared : undefined;
  // A tool with nothing to add keeps the hash that it was stored under.
  const response = headers || type ? { headers, type, declarations, sample } : undefined;
  // prettier-ignore
  return { key, name, title, description, tags, scopes, parameters, responseFields, response, responseFilter, confirm, binding };
}

const NO_OPERATIONS = 'The document has no operations under "paths", so there is nothing to make tools from.';

/** An overlay may fill an empty document. If it fails on one, the emptiness is the cause to name. */
function overlaid(document: JsonObject, overlays: OverlaySource[]) {
  const isEmpty = Object.keys(objectAt(document.paths)).length === 0;
  try {
    return applyOverlays(document, overlays);
  } catch (error) {
    throw isEmpty && error instanceof DocumentError ? new NoDocumentError(`${error.message} ${NO_OPERATIONS}`) : error;
  }
}

function importTools(bytes: Uint8Array, options: ImportOptions): ImportedTools {
  const { source, files, overlays = [], hidden = [] } = options;
  const { document: root, refersOut } = parseDocument(bytes);
  const {
    document: whole = root,
    wanted = [],
    unresolved,
  } = refersOut && source && files ? bundleDocument(root, source, files) : {};
  if (wanted.length > 0) return { tools: [], skipped: [], securitySchemes: [], document: {}, warnings: [], wanted };
  if (hidden.length > 0) redactProse(whole, hidden);
  const { document, warnings } = overlaid(whole, overlays);
  const { tools, ...found } = convertDocument(document, { ...options, unresolved });
  if (tools.length > 0)
    return { ...found, tools: tools.map(definitionOf), document, warnings: [...warnings, ...found.warnings], wanted };
  const [first] = found.skipped;
  if (!first) throw new NoDocumentError(NO_OPERATIONS);
  throw new DocumentError(
    `None of the document's operations can be used. The first, ${first.operation}, is skipped because ${first.reason}.`,
  );
}

/** From a document's bytes to its tools. Throws a `DocumentError` if there is none. */
export function importOpenApi(bytes: Uint8Array, options: ImportOptions = {}): ImportedTools {
  try {
    return importTools(bytes, options);
  } catch (error) {
    if (!(error instanceof NoDocumentError && options.source?.protocol.startsWith('http'))) throw error;
    throw new DocumentError(`${error.message} If it takes a token to read, give a valid one in ${CREDENTIALS_FIELD}.`);
  }
}
