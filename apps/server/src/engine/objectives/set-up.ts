import type { ClientTool, CreateObjective } from '@cadenya/contract';
import { newId } from '@cadenya/contract/ids';
import { cleanText } from '@cadenya/contract/json';
import type { ObjectiveSetup, ReplaySetup, Snapshot } from '@cadenya/store';
import { describeViolations, schemaProblem, violationsOf } from '@cadenya/tools';
import { renderPrompt } from '../../catalog/agents/prompts';
import { ApiError, invalid } from '../../platform/http/api-error';
import { toStoredPrompt } from '../log/system-prompt';

export function checkClientTools(tools: ClientTool[], isBuiltIn: (name: string) => boolean): void {
  for (const [index, { name, parameters }] of tools.entries()) {
    const under = `client_tools.definitions[${index}]`;
    if (isBuiltIn(name)) throw invalid(`${under}.name`, 'is the name of a built-in tool');
    if (tools.findIndex((tool) => tool.name === name) < index) throw invalid(`${under}.name`, 'is used twice');
    const problem = parameters && schemaProblem(parameters);
    if (problem) throw invalid(`${under}.parameters`, problem);
  }
}

type PromptData = Pick<ObjectiveSetup, 'systemPromptData' | 'firstUserMessageData'>;

const variablesOf = ({ systemPromptData = {}, firstUserMessageData = {} }: PromptData) => ({
  system_prompt_data: systemPromptData,
  first_user_message_data: firstUserMessageData,
});

const firstMessageFrom = ({ spec }: Snapshot['variation'], data: PromptData) =>
  renderPrompt(spec.firstUserMessageTemplate, variablesOf(data), 'first_user_message_data');

/** Whether the variation's template wrote an objective's first message. */
export function wasTemplated({ setup }: { setup: ObjectiveSetup }, variation: Snapshot['variation']): boolean {
  try {
    return setup.firstUserMessage !== '' && firstMessageFrom(variation, setup) === setup.firstUserMessage;
  } catch (error) {
    if (error instanceof ApiError) return false;
    throw error;
  }
}

/** Checks what an objective is started with, and renders its prompts. */
export function setUp(snapshot: Snapshot, body: CreateObjective, replay?: ReplaySetup): ObjectiveSetup {
  const { agent, variation } = snapshot;
  const { systemPromptData, firstUserMessageData, pinnedParameters = {} } = body;
  const schema = agent.spec.systemPromptDataSchema;
  const violations = schema ? violationsOf(systemPromptData ?? {}, schema) : [];
  if (violations.length > 0) throw invalid('system_prompt_data', describeViolations(violations));

  const firstUserMessage = cleanText(body.firstUserMessage ?? '') || firstMessageFrom(variation, body);
  if (!firstUserMessage.trim() && !body.attachments?.length && !replay?.fileIds)
    throw invalid('first_user_message', "is required unless the variation's firstUserMessageTemplate gives one");
  return {
    systemPrompt: toStoredPrompt(
      renderPrompt(variation.spec.systemPromptTemplate, variablesOf(body), 'system_prompt_data'),
      snapshot,
    ),
    firstUserMessage,
    pinnedParameters,
    systemPromptData,
    firstUserMessageData,
    contextWindowId: newId('objwin'),
    clientTools: body.clientTools?.definitions,
    hasWebhook: agent.spec.webhookEventsUrl && !replay ? true : undefined,
    replay,
  };
}
