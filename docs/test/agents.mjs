// The agent that most pages assume.
export const SCRIPTED = { modelConfig: { modelId: 'openai.gpt-4-1' } };
export const withSet = (toolSetId) => ({ assignments: [{ type: 'toolSetId', toolSetId }] });

/** An agent on the scripted model, with the shop's tools. */
export async function addShopAgent(reader, name) {
  await Promise.all([reader.addKey('openai', 'AI_PROVIDER_OPENAI'), reader.addToolSet('api')]);
  await reader.addAgent(name, { ...SCRIPTED, ...withSet('api') });
}
