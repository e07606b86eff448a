import { externalIdIn } from '@cadenya/contract';
import { type Queries, models, providerKeys } from '@cadenya/store';
import { invalid } from '../../platform/http/api-error';
import { Collection } from '../../platform/resources/collection';

export type ProviderKeyRow = typeof providerKeys.$inferSelect;
export type ModelRow = typeof models.$inferSelect;

export const ProviderKeys = new Collection(providerKeys, {
  noun: 'provider key',
  prefix: 'aipk',
  parent: providerKeys.workspaceId,
});
export const Models = new Collection(models, { noun: 'model', prefix: 'model', parent: models.workspaceId });
export const ModelsOfKey = new Collection(models, { noun: 'model', prefix: 'model', parent: models.providerKeyId });

/** Finds a model by its id or by `<key external id>.<model external id>`. Otherwise says what there is instead. */
export async function findModel(
  db: Queries,
  workspaceId: string,
  given: string,
  field: string,
): Promise<ModelRow | string> {
  const reference = externalIdIn(given);
  const dot = reference.lastIndexOf('.');
  if (dot < 0 && reference.startsWith('model_'))
    return (await Models.find(db, workspaceId, reference)) ?? `there is no model "${reference}"`;
  if (dot < 1) {
    throw invalid(
      field,
      'model_id must be a reference key in the form <provider-key-slug>.<model-slug> or a canonical model_ ID',
    );
  }
  const key = await ProviderKeys.find(db, workspaceId, reference.slice(0, dot));
  const model = key && (await ModelsOfKey.find(db, key.id, `external_id:${reference.slice(dot + 1)}`));
  if (model) return model;

  // A model's external id has dashes where the provider's id has dots, so the key may end at an earlier dot.
  const meant = key ?? (await ProviderKeys.find(db, workspaceId, reference.split('.')[0]!));
  if (!meant)
    return `there is no provider key with the external id "${reference.split('.')[0]}"; add one, or use demo.demo`;
  const known = (await ModelsOfKey.all(db, meant.id)).map(({ externalId }) => `${meant.externalId}.${externalId}`);
  return `there is no model "${reference}"; this key has ${known.slice(0, 30).join(', ') || 'none'}${known.length > 30 ? ' and more' : ''}`;
}

/** For a field that names a model to be called. */
export async function enabledModel(db: Queries, workspaceId: string, reference: string, field: string) {
  const model = await findModel(db, workspaceId, reference, field);
  if (typeof model === 'string') throw invalid(field, model);
  if (model.state !== 'STATE_ENABLED') throw invalid(field, `${model.name} is disabled; enable it first`);
  return model;
}
