import { type Assignment, type Capability, type ModelConfig, type VariationSpec, specified } from '@cadenya/contract';
import type { Queries } from '@cadenya/store';
import { invalid } from '../../platform/http/api-error';
import { snakeCase } from '../../platform/http/parse-input';
import { checkLayers } from '../memory/assign-layers';
import { type ModelRow, enabledModel } from '../models/collections';
import { hasPrice } from '../models/cost';
import { Pools } from '../pools/collections';
import { Agents } from '../references/agents';
import { idOfAssignment } from '../references/assignments';
import { ToolSets, WorkspaceTools } from '../tool-sets/collections';
import { defaultModelOf } from '../workspaces/default-model';
import { checkPrompt } from './prompts';

export interface Target {
  toolSetId: string;
  toolId: string | null;
}

interface Resolved {
  id: string;
  field: string;
  /** Whether it can be newly assigned. */
  usable: boolean;
  /** For tools and tool sets. */
  target?: Target;
}

/** What an assignment names. */
export async function resolveAssignment(
  db: Queries,
  workspaceId: string,
  assignment: Assignment,
  under: string,
): Promise<Resolved> {
  const [reference, field] = [idOfAssignment(assignment), `${under}${snakeCase(assignment.type)}`];
  if (assignment.type === 'subAgentId' || assignment.type === 'agentPoolId') {
    const { id, state } = await (assignment.type === 'subAgentId' ? Agents : Pools).named(
      db,
      workspaceId,
      reference,
      field,
    );
    return { id, field, usable: !state.endsWith('_ARCHIVED') };
  }
  const tool = assignment.type === 'toolId' ? await WorkspaceTools.named(db, workspaceId, reference, field) : undefined;
  const set = await ToolSets.named(db, workspaceId, tool?.toolSetId ?? reference, field);
  if (set.clientToolsAgentId) throw invalid(field, "belongs to an agent's client tools, which cannot be assigned");
  const usable = set.state === 'STATE_ACTIVE' && (tool?.state ?? 'STATE_AVAILABLE') === 'STATE_AVAILABLE';
  return { target: { toolSetId: set.id, toolId: tool?.id ?? null }, id: tool?.id ?? set.id, usable, field };
}

function checkSettings(config: ModelConfig, { spec, name }: ModelRow, under: string): void {
  const needs: [setting: keyof ModelConfig, isSet: boolean, capability: Capability['type']][] = [
    ['temperature', config.temperature !== undefined, 'temperature'],
    ['topP', config.topP !== undefined, 'topP'],
    ['topK', Boolean(config.topK), 'topK'],
    ['maxOutputTokens', Boolean(config.maxOutputTokens), 'maxOutputTokens'],
    ['stopSequences', Boolean(config.stopSequences?.length), 'stopSequences'],
    ['reasoningEffort', Boolean(specified(config.reasoningEffort)), 'reasoning'],
  ];
  for (const [setting, isSet, type] of needs) {
    const capability = spec.capabilities.find((one) => one.type === type);
    const field = `${under}.${snakeCase(setting)}`;
    if (isSet && !capability) throw invalid(field, `${name} does not support this setting; leave it out`);
    if (capability?.type === 'stopSequences' && (config.stopSequences?.length ?? 0) > capability.stopSequences.limit) {
      throw invalid(field, `${name} takes at most ${capability.stopSequences.limit}`);
    }
  }
  if (spec.maxOutputTokens > 0 && (config.maxOutputTokens ?? 0) > spec.maxOutputTokens) {
    throw invalid(`${under}.max_output_tokens`, `${name} writes at most ${spec.maxOutputTokens}`);
  }
}

/** Checks a variation's spec and makes its references canonical. `before` is its spec until now. */
export async function checkVariation(
  db: Queries,
  workspaceId: string,
  spec: VariationSpec,
  under: string,
  before?: VariationSpec,
) {
  if (spec.draft && spec.trafficPercent !== undefined)
    throw invalid(`${under}.traffic_percent`, 'a draft gets no traffic; set draft to false, or leave the share out');
  checkPrompt(spec.systemPromptTemplate, `${under}.system_prompt_template`);
  checkPrompt(spec.firstUserMessageTemplate, `${under}.first_user_message_template`);

  const modelField = `${under}.model_config.model_id`;
  const { modelConfig = {} } = spec;
  const reference = modelConfig.modelId || (await defaultModelOf(db, workspaceId));
  if (!reference) throw invalid(modelField, 'model_id is required, no default model is configured for this workspace');
  const model = await enabledModel(db, workspaceId, reference, modelField);
  checkSettings(modelConfig, model, `${under}.model_config`);
  if (spec.constraints?.maxCostCents && !hasPrice(model))
    throw invalid(`${under}.constraints.max_cost_cents`, `${model.name} has no price; set its pricingOverride first`);

  const held = new Set(before?.assignments?.map(idOfAssignment));
  const assigned = new Map<string, { assignment: Assignment; target?: Target }>();
  for (const [index, assignment] of (spec.assignments ?? []).entries()) {
    const { target, id, usable, field } = await resolveAssignment(
      db,
      workspaceId,
      assignment,
      `${under}.assignments[${index}].`,
    );
    if (!usable && !held.has(id)) throw invalid(field, 'is archived or omitted, so it cannot be assigned');
    assigned.set(id, { assignment: { ...assignment, [assignment.type]: id }, target });
  }
  return {
    modelId: model.id,
    targets: [...assigned.values()].flatMap(({ target }) => target ?? []),
    spec: {
      ...spec,
      modelConfig: { ...modelConfig, modelId: model.id },
      assignments: [...assigned.values()].map(({ assignment }) => assignment),
      memoryLayerAssignments: await checkLayers(db, workspaceId, spec, under),
    } satisfies VariationSpec,
  };
}
