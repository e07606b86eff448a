import type { Cadenya, Workspace } from '@cadenya/sdk';
import { FieldForm } from '../resources/field-form';
import { type Field, named } from '../resources/fields';
import { useCloseDialog } from '../resources/list';
import { modelOptions } from '../resources/models';

const KEY = 'spec.embeddingModel.aiProviderKeyId';

const FIELDS: Field[] = [
  {
    path: 'spec.defaultModelId',
    label: 'Default model',
    hint: 'For a new variation that names none.',
    type: 'choice',
    placeholder: 'None',
    options: modelOptions,
  },
  {
    path: KEY,
    label: 'Provider of embeddings',
    hint: 'With one, tools and memory are searched by meaning as well as by words.',
    type: 'choice',
    placeholder: 'None',
    options: async (api) => named(await api.aiProviderKeys.list({ promotional: false }).all()),
  },
  {
    path: 'spec.embeddingModel.model',
    label: 'Embedding model',
    required: true,
    placeholder: 'text-embedding-3-small',
    when: (entries) => Boolean(entries[KEY]),
  },
];

export function WorkspaceModels({ workspace }: { workspace: Workspace }) {
  function save(api: Cadenya, patch: { spec?: Workspace['spec']; updateMask: string }) {
    // Without its provider, the embedding model goes as a whole.
    const updateMask = patch.spec?.embeddingModel
      ? patch.updateMask
      : patch.updateMask.replace(KEY, 'spec.embeddingModel');
    return api.workspaceAdmin.update(workspace.metadata.id, { ...patch, updateMask });
  }
  return <FieldForm fields={FIELDS} item={workspace} submit="Save" save={save} onDone={useCloseDialog()} />;
}
