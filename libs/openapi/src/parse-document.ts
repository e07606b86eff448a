import { type JsonObject, isObject } from '@cadenya/contract/json';
import { DocumentError } from './operation';
import { type Findings, parseData } from './parse-data';
import { textAt } from './references';

const versionOf = (document: JsonObject) => textAt(document.openapi ?? document.swagger);

export const isSwagger = (document: JsonObject) => /^2(\.|$)/.test(versionOf(document));

/** Reads an OpenAPI 3 or Swagger 2.0 document, in JSON or YAML. */
export function parseDocument(bytes: Uint8Array): Findings & { document: JsonObject } {
  const { data: document, refersOut } = parseData(bytes, 'The document');
  if (!isObject(document) || !versionOf(document)) {
    throw new DocumentError(
      'This is not an OpenAPI document: it has no "openapi" or "swagger" field at the top. ' +
        "Give the API's OpenAPI description, often at /openapi.json.",
    );
  }
  if (/^[23](\.|$)/.test(versionOf(document))) return { document, refersOut };
  throw new DocumentError(`OpenAPI version ${versionOf(document)} is not supported. Use 3.0, 3.1, 3.2 or Swagger 2.0.`);
}
