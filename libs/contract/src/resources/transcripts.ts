// A conversation as plain data: what a replay is given, and what it leaves.
import { z } from 'zod';
import { line, pins } from '../envelope';
import { count, enumOf, jsonObject, stringMap } from '../wire';
import { ClientTools } from './client-tools';
import { ResultSource } from './events';
import { MEMORY_LAYER_LIMIT, MemoryRef } from './memory';
import { message } from './objective-routes';

export const MESSAGES_A_TRANSCRIPT = 2000;

export const toolName = line.min(1).max(200).describe('The name by which a model calls it.');

const isError = z.boolean().optional();

const fileIds = z.array(line.max(200)).max(1000).optional().describe('Stored files of this workspace.');

export const TranscriptCall = z
  .strictObject({
    tool: toolName,
    arguments: jsonObject.optional().describe('After pins and overlays, if it got that far.'),
    result: z.string().optional(),
    isError,
    outcomeUnknown: z.boolean().optional(),
    hasNoText: z.boolean().optional().describe('The API sent no text, so `result` describes its answer.'),
    note: z.string().optional().describe('What the model was told after the result, such as a link to the next page.'),
    filter: z.string().optional().describe("The jq filter that a script's result had been through."),
    http: z
      .strictObject({ status: z.int(), headers: stringMap.optional(), hasNextPage: z.literal(true).optional() })
      .optional()
      .describe('What a script was told of the answer.'),
    fileIds,
    isWrite: z.boolean().optional(),
    notSent: z.boolean().optional().describe('It was invalid, refused, denied or never decided, so it did nothing.'),
    decision: enumOf('DECISION', ['APPROVED', 'DENIED', 'UNDECIDED', 'ASSUMED'])
      .optional()
      .describe('For a call that asked. A replay with no recorded decision takes approval as `ASSUMED`.'),
    memo: z.string().max(10_000).optional().describe('The reason for a denial.'),
    isBuiltIn: z.boolean().optional().describe('A tool of the platform itself, or a sub-agent.'),
    through: toolName.optional().describe('The script or the sub-agent that made it.'),
    source: ResultSource.optional(),
    recordedCall: count.optional().describe("In a replay: which of the recording's calls it matched, from 0."),
    toolCallId: line.max(200).optional(),
  })
  .meta({ id: 'TranscriptCall' });
export type TranscriptCall = z.infer<typeof TranscriptCall>;

export const TranscriptMessage = z
  .strictObject({
    role: z.enum(['user', 'assistant']),
    text: message.optional(),
    calls: z.array(TranscriptCall).max(5000).optional().describe("An assistant's."),
    fileIds,
    date: z.iso.date().optional().describe("A user's: the day on which it came, if that is a new one."),
    isMidTurn: z.boolean().optional().describe("A user's that was queued or interrupted, so it came before an answer."),
    isSimulated: z.boolean().optional().describe("A simulated user's."),
    eventId: line.max(200).optional(),
  })
  .refine(({ role, calls }) => role === 'assistant' || !calls, { path: ['calls'], error: 'are for an assistant only' })
  .refine((one) => one.role === 'assistant' || Boolean(one.text?.trim() || one.fileIds?.length), {
    path: ['text'],
    error: 'is required',
  })
  .meta({ id: 'TranscriptMessage' });
export type TranscriptMessage = z.infer<typeof TranscriptMessage>;

export const Stub = z
  .strictObject({
    tool: toolName,
    arguments: jsonObject.optional().describe('It answers only a call that has at least these.'),
    result: z.unknown().describe('Text, or any JSON.'),
    isError,
  })
  .meta({ id: 'Stub' });
export type Stub = z.infer<typeof Stub>;

export const IgnoredArguments = z
  .array(line.max(400).regex(/^[^.]+(\.[^.]+)+$/, 'must be a tool or *, a dot and an argument, such as sendMail.body'))
  .max(200)
  .optional()
  .describe('Arguments that may differ from the recorded ones, such as free text: `sendMail.body`, or `*.note`.');

const tools = z.array(toolName).max(1000).optional();

/** All that a replay needs to know. */
export const Scenario = z.strictObject({
  messages: z
    .array(TranscriptMessage)
    .max(MESSAGES_A_TRANSCRIPT)
    .refine((messages) => messages[0]?.role === 'user', "must start with a user's message")
    .describe("The user's messages are sent, and the assistant's calls give the results."),
  stubs: z
    .array(Stub)
    .max(500)
    .optional()
    .describe('For calls that match no recorded one. The first that fits answers.'),
  writeTools: tools.describe(
    'Tools that change something. Any other that the recording calls is then taken as a read.',
  ),
  readTools: tools.describe('Tools that change nothing. For one in neither list, its own definition says.'),
  ignoredArguments: IgnoredArguments,
  userGoal: z.string().max(20_000).optional().describe('What a simulated user wants, and knows.'),
  date: z.iso.date().optional().describe('What the model is told is today.'),
  original: z
    .strictObject({ id: line.max(200), externalId: line.max(1000), labels: stringMap })
    .optional()
    .describe('What the templates of overlays get as `objective`, so that they write what they wrote then.'),
  userSecrets: z
    .array(line.max(200))
    .max(200)
    .optional()
    .describe("The names of its user's own secrets. No shared one stands in for them in a live read."),
  episodicKey: line.max(256).optional(),
  pinnedParameters: pins.optional(),
  systemPromptData: jsonObject.optional(),
  firstUserMessageData: jsonObject.optional(),
  memoryCascade: z.array(MemoryRef).max(MEMORY_LAYER_LIMIT).optional(),
  clientTools: ClientTools.optional(),
  listedTools: z
    .array(toolName)
    .max(128)
    .optional()
    .describe('Those of `clientTools` that stand in for tools that an MCP server listed just in time.'),
});
export type Scenario = z.infer<typeof Scenario>;

export const Transcript = z
  .object({
    messages: z.array(TranscriptMessage),
    output: jsonObject.optional(),
    failure: z.string().optional().describe('Why a turn ended with no answer, if one did.'),
    leftRecording: z
      .object({ message: count.describe('The place in `messages`, from 0.'), reason: z.string() })
      .optional()
      .describe('For a replay: where its path first left the recording.'),
    modelCalls: count,
    inputTokens: z.int(),
    outputTokens: z.int(),
    costCents: z.number().describe('With its sub-agents and its simulated user.'),
    costUnknown: z.boolean().optional(),
    modelMs: z.number().describe('How long its model calls took in all.'),
  })
  .meta({ id: 'Transcript' });
export type Transcript = z.infer<typeof Transcript>;

export const ReplayOptions = z.strictObject({
  liveReads: z.boolean().optional().describe('A read that matches no recorded call and no stub goes to its API.'),
  simulatedUser: z
    .strictObject({ modelId: line.min(1).max(200), maxTurns: z.int().min(1).max(100).optional() })
    .optional()
    .describe("Once the path has left the recording, this model writes the user's messages."),
});
export type ReplayOptions = z.infer<typeof ReplayOptions>;
