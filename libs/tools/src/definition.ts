import type { HttpConfig, McpAnnotations, Overlay, ToolConfig } from '@cadenya/contract';
import type { JsonObject } from '@cadenya/contract/json';
import type { Operation, SecurityScheme } from '@cadenya/openapi';

export type Binding =
  | { type: 'openapi'; operation: Operation }
  | {
      type: 'http';
      http: HttpConfig;
      /** Templates that are sent in place of the headers that `http` shows masked. */
      sealedHeaders?: Record<string, string>;
    }
  | {
      type: 'mcp';
      /** The server's own name for the tool. */
      name: string;
      annotations?: McpAnnotations;
      /** The server's names for arguments that had to be renamed. */
      renamed?: Record<string, string>;
      /** The server's own schema, when it asks for some arguments in headers too. */
      inputSchema?: JsonObject;
    }
  | { type: 'bare'; alwaysSetResult?: string };

/** A tool as its source describes it, before any policy. Treated as immutable, so work on it can be cached. */
export interface ToolDefinition {
  /** Identifies the tool within its source, across syncs. */
  key: string;
  name: string;
  /** Set once a person has renamed it: what models called it before, and the new name as it was typed. */
  renamed?: { from: string; to: string };
  title: string;
  description: string;
  tags: string[];
  scopes: string[];
  parameters: JsonObject;
  binding: Binding;
  /** The names of the fields in a successful answer. */
  responseFields?: string[];
  responseFilter?: 'jq';
  /** The source itself asks that each call be approved. */
  confirm?: true;
}

export type OpenApiTool = ToolDefinition & { binding: { type: 'openapi' } };

/** What a tool set adds to each of its tools. URLs and headers are templates over secrets and pinned parameters. */
export interface Connection {
  baseUrl?: string;
  headers: Record<string, string>;
  /** The credential for each security scheme, by the scheme's name. */
  security?: Record<string, string>;
  /** The schemes to send for an operation whose document does not say. */
  defaultSchemes?: SecurityScheme[];
  overlays?: Overlay[];
  /** How long a bare call waits for its content. */
  contentTimeoutMs?: number;
}

export type Pins = Record<string, string>;

/** A `write` may have taken effect even when no answer says so. */
export type Effect = 'read' | 'write';

/** A call that fails before anything is sent. The message is written for the model and holds no secret or pin. */
export class CallError extends Error {}

const READS = new Set(['GET', 'HEAD', 'OPTIONS', 'QUERY']);

/** Empty for a tool that is not one HTTP request. */
export const methodOf = ({ binding }: ToolDefinition): string =>
  binding.type === 'openapi' ? binding.operation.method : binding.type === 'http' ? binding.http.requestMethod : '';

export function effectOf(tool: ToolDefinition): Effect {
  const { binding } = tool;
  return READS.has(methodOf(tool)) || (binding.type === 'mcp' && binding.annotations?.readOnlyHint) ? 'read' : 'write';
}

/** Whether sending a call again, under the same idempotency key, does no more than sending it once. */
export function isRepeatable(tool: ToolDefinition): boolean {
  const { binding } = tool;
  if (effectOf(tool) === 'read' || binding.type === 'bare') return true;
  if (binding.type === 'mcp') return binding.annotations?.idempotentHint === true;
  return binding.type === 'openapi' && Boolean(binding.operation.idempotencyHeader);
}

export function configOf({ binding }: ToolDefinition): ToolConfig {
  switch (binding.type) {
    case 'openapi': {
      const { path, method, serverUrl } = binding.operation;
      return { type: 'openapi', openapi: { path, method, serverUrl } };
    }
    case 'http':
      return { type: 'http', http: binding.http };
    case 'mcp':
      return { type: 'mcp', mcp: { annotations: binding.annotations } };
    case 'bare':
      return { type: 'bare', bare: { alwaysSetResult: binding.alwaysSetResult } };
  }
}
