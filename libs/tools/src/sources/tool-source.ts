import type { Adapter, McpAnnotations, SkippedOperation, ToolConfig, ToolSetSpec } from '@cadenya/contract';
import type { JsonObject } from '@cadenya/contract/json';
import type { HttpClient } from '@cadenya/egress';
import type { Credentials } from '../credentials';
import type { Connection, Effect, Pins, ToolDefinition } from '../definition';
import type { Carrier } from '../files/file-places';
import type { Imported, SyncState } from '../imported';
import type { Answer, Outcome } from '../outcome';
import type { WireName } from '../pins/names';
import type { PreparedCall } from '../prepare';
import type { PreparedRequest } from '../request';
import type { Sending } from '../send';
import type { SavedScript } from './bare/saved-script';
import type { ToolWatch } from './mcp/server';
import type { FindStdioServer } from './mcp/stdio-server';

export type SourceType = Adapter['type'];
export type AdapterOf<Type extends SourceType> = Extract<Adapter, { type: Type }>;

/** A field, by its name within what was checked, and what is wrong with it. */
export type FieldProblem = [field: string, problem: string];

/**
 * One kind of tool set. `A` is its adapter, which a set stores, and `B` its binding, which each of its tools stores.
 * Only `send` and `listing` do I/O, and they load what is heavy on first use, since every command loads every source.
 */
export type ToolSource<A, B, Job = unknown> = SetRules<A> & ToolRules<B> & Delivery<B> & Provenance<A, B, Job>;

interface SetRules<A> {
  /** Where calls go. Credentials are bound to its origin. Undefined if each tool says, or if nothing is sent. */
  baseUrlOf(adapter: A): string | undefined;
  /** What is wrong with the placeholders of a URL. By default it may hold secrets and pinned parameters. */
  urlProblem?(adapter: A, field: 'url' | 'baseUrl', text: string): string | undefined;
  /** A field of the adapter that does not go with the rest of the spec. */
  specProblem?(adapter: A, spec: ToolSetSpec): FieldProblem | undefined;
  /** The header in which requests carry the set's challenge token, if it has one. */
  challengeHeader?: string;
  /** The protected resource whose metadata names its OAuth server. */
  oauthResourceOf?(adapter: A): string | undefined;
}

interface ToolRules<B> {
  /** The binding as the API shows it. */
  configOf(binding: B): ToolConfig;
  effectOf(binding: B): Effect;
  /** Whether a write may be sent again under its idempotency key. */
  isIdempotent(binding: B): boolean;
  /** For a tool that is one HTTP request. */
  methodOf?(binding: B): string;
  /** For a tool that is known by a path template. Search shows it, and a sync follows the tool when it moves. */
  pathOf?(binding: B): string;
  /** For a source whose own name for a tool may be one that models cannot take. */
  ownNameOf?(binding: B): string;
  /** What MCP clients are told. By default it follows from the effect and the method. */
  annotationsOf?(binding: B): McpAnnotations | undefined;

  /** Its schemas are ours: references point only into `$defs`, and an undeclared argument goes nowhere. */
  generatesSchemas?: true;
  /** The names that the API sees, by which a sync recognises a tool. By default, those of the arguments. */
  inputsOf?(tool: ToolDefinition<B>): string[];
  /** The arguments that travel where there is no null, as in a URL or a header. */
  nonNullableOf?(binding: B): string[];

  /** How the argument at a path of property names could carry a file. By default none can. */
  carrierAt?(binding: B, path: string[]): Carrier | undefined;

  /** The names on the wire of the arguments that may have others there. A pin holds under either name. */
  wireNamesOf(binding: B): WireName[];
  /** Object arguments whose keys reach the wire as top-level names, declared or not. */
  containersOf?(binding: B): string[];
  /** What holds templates that may name a pin. */
  templatesOf?(binding: B): unknown;
  /** Whether a declared argument reaches no request. */
  dropsArgument?(binding: B, name: string): boolean;
  /** Throws a `CallError` if a value could reach the wire under a pinned name in a way that no schema shows. */
  holdPins?(binding: B, values: JsonObject, pins: Pins, exempt: string[][]): void;

  /** Stored approvals hold a hash of the result, so its fields and their order must never change. */
  requestOf(tool: ToolDefinition<B>, connection: Connection, values: JsonObject, pins: Pins): PreparedRequest;
  /** What tells an operation from the others at its address. Stored doubts hold a hash of it. */
  operationOf(binding: B, path: string): unknown;
  /** The body that a person is shown, where the request's own is an envelope. */
  shownBodyOf?(call: PreparedCall<B>): string;
}

type Delivery<B> =
  | { send(call: PreparedCall<B>, sending: Sending): Promise<Answer>; local?: undefined }
  | { local: LocalAnswers<B> };

/** For a source that sends nothing, and so has no credentials and no result to transform. */
interface LocalAnswers<B> {
  /** The call waits for the application that runs its objective to answer it. */
  waits(binding: B): boolean;
  answer(binding: B): Outcome;
}

/** A set's tools are either listed by its source or written by people. */
type Provenance<A, B, Job> =
  | { listing: Listing<A, B, Job>; authoring?: undefined }
  | { authoring: Authoring<B>; listing?: undefined };

export interface Authoring<B> {
  /** It is given only configs of its own type. `script` is the config's, with its tools looked up. */
  bindingOf(config: ToolConfig, script?: SavedScript): B;
  configProblem?(binding: B): FieldProblem | undefined;
  /** For tools with headers of their own, whose literal credentials are sealed. */
  headers?: {
    of(binding: B): Record<string, string> | undefined;
    /** `sealed` are the templates to send in place of the headers that are `masked`. */
    withSealed(binding: B, masked: Record<string, string>, sealed: Record<string, string>): B;
  };
}

export interface Listing<A, B, Job> {
  vocabulary: Vocabulary<B>;
  /** The list is asked for with the set's OAuth token, so a new way to get one makes a sync due. */
  usesOAuth?: true;
  /**
   * Gets a set's tools, or nothing if they are as `context.known` says. It must not block the event loop. In `adapter`,
   * each masked header has become a reference to its secret. Throws a `DocumentError` or a `CallError`.
   */
  sync(adapter: A, context: SyncContext<Job>): Promise<Imported | undefined>;
  /** The part of a sync that `context.convertInThread` runs. */
  convert?(job: Job): Promise<Imported>;
  /** Lists the tools as one end user sees them, for a set with `justInTime`. */
  listForUser?(connection: Connection, context: ListContext): Promise<Listed>;
}

/** What filters can ever meet in a source's tools, so that a rule which could guard nothing is refused. */
export interface Vocabulary<B> {
  /** Its tools, as an error message calls them. */
  noun: string;
  /** One for each method and effect that a later sync may bring. */
  examples: B[];
  /** With no scopes of its own, a tool still has `read` or `write`. */
  lacks: ('method' | 'tag' | 'scope')[];
}

export interface SyncContext<Job> {
  http: HttpClient;
  credentials: Credentials;
  connection: Connection;
  known?: SyncState | null;
  stdio?: FindStdioServer;
  /** A sync acts for no user, so it goes without the headers that only a user can fill. */
  sharedHeaders(headers: Record<string, string>): Record<string, string>;
  readUpload(reference: string): Promise<{ id: string; content: Buffer }>;
  /** `bytes`, which the job holds, move to the thread. `hidden` is redacted from a failure. */
  convertInThread(job: Job, bytes: Uint8Array, hidden?: string[]): Promise<Imported>;
}

export interface ListContext {
  http: HttpClient;
  credentials: Credentials;
  pins?: Pins;
  /** The objective whose calls may go on to use the session. */
  owner?: string;
  stdio?: FindStdioServer;
  watch?: ToolWatch;
  hidden?: () => string[];
}

export interface Listed {
  tools: ToolDefinition[];
  skipped: SkippedOperation[];
}
