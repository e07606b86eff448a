import type { MemoryEntry, MemoryLayer } from '@cadenya/sdk';
import { BookOpenText, StickyNote } from 'lucide-react';
import { useParams } from 'react-router';
import { useLoad } from '../data';
import { Snippet } from '../ui/bits';
import { moment } from '../ui/format';
import { LoadedPage, Page } from '../ui/page';
import { ResourceActions } from './actions';
import { DESCRIPTION, type Field, NAME } from './fields';
import { type Kind, crud, crudWithin } from './kind';
import { ResourceSection } from './list';

const isRemembered = ({ spec }: MemoryLayer) => spec.type === 'MEMORY_LAYER_TYPE_EPISODIC';

export const memoryLayers: Kind<MemoryLayer> = {
  title: 'Memory',
  noun: 'memory layer',
  about: 'Skills that you write for agents to read, and what agents have remembered.',
  icon: BookOpenText,
  empty: 'Put policies and how-tos in a layer, and tick it under “Skills” in a variation of an agent.',
  manage: 'memory:manage',
  hasDependents: true,
  ...crud((api) => api.memoryLayers),
  searchable: true,
  href: ({ metadata }) => `/memory/${metadata.id}`,
  columns: {
    Kind: (layer) => (isRemembered(layer) ? 'Remembered' : 'Skills'),
    Entries: ({ info }) => info.entryCount,
    Description: ({ spec }) => spec.description,
  },
  fields: [{ ...NAME, implies: { 'spec.type': 'MEMORY_LAYER_TYPE_SKILLS' } }, DESCRIPTION],
};

const CONTENT: Field = { path: 'spec.content', label: 'Content', type: 'long', required: true };

const entriesOf = (layerId: string): Kind<MemoryEntry> => ({
  title: 'Entries',
  noun: 'note',
  about: "An agent sees each note's key and description, and reads its content when it needs to.",
  icon: StickyNote,
  manage: 'memory:manage',
  ...crudWithin<MemoryEntry>(layerId, (api) => api.memoryLayers.entries),
  // A list leaves the content out.
  retrieve: async (api, id) => {
    const { content, spec, metadata } = await api.memoryLayers.entries.retrieve(layerId, id);
    return { metadata, spec: { ...spec, content } };
  },
  create: (api, { metadata, spec }: { metadata: { name: string }; spec: { key: string; content: string } }) =>
    api.memoryLayers.entries.create(layerId, { metadata, spec: { type: 'content', ...spec } }),
  columns: {
    Key: ({ spec }) => spec.key,
    Description: ({ spec }) => spec.description,
    Changed: ({ metadata }) => moment(metadata.updatedAt ?? metadata.createdAt),
  },
  fields: [
    NAME,
    { path: 'spec.key', label: 'Key', required: true, placeholder: 'policies/refunds' },
    DESCRIPTION,
    CONTENT,
  ],
  actions: [
    {
      label: 'Read',
      needs: null,
      run: async (api, { metadata }) => (
        <Snippet label="Content">{(await api.memoryLayers.entries.retrieve(layerId, metadata.id)).content}</Snippet>
      ),
    },
  ],
});

const WRITTEN_BY_AGENT = {
  about: 'What an agent has remembered. Only it writes here, but you can delete a note.',
  create: undefined,
  update: undefined,
};

export function MemoryLayerPage() {
  const id = useParams().id!;
  return (
    <LoadedPage query={useLoad(['memory layer', id], (api) => api.memoryLayers.retrieve(id))}>
      {(layer) => (
        <Page
          title={layer.metadata.name}
          about={layer.spec.description}
          back={{ to: '/memory', label: 'Memory' }}
          actions={<ResourceActions kind={memoryLayers} item={layer} />}
        >
          <ResourceSection kind={{ ...entriesOf(id), ...(isRemembered(layer) && WRITTEN_BY_AGENT) }} />
        </Page>
      )}
    </LoadedPage>
  );
}
