import type { SecretSource, ToolSet } from '@cadenya/sdk';
import { KeyRound } from 'lucide-react';
import type { Kind } from '../../resources/kind';
import { ResourceSection } from '../../resources/list';
import { Status } from '../../ui/bits';
import { moment } from '../../ui/format';
import { Heading } from '../../ui/page';
import { secretKeyOf } from '../adapter';
import { VALUE, carriersOf, setPerUser, setSecret, stopSending } from './store';

interface Row extends SecretSource {
  carriers: string[];
  /** The set's own secret of this name. */
  own?: { id: string; lastUsedAt?: string };
}

function Origin({ level, overridesWorkspace }: Row) {
  if (level === 'LEVEL_WORKSPACE') return 'The workspace';
  if (level !== 'LEVEL_USER' && level !== 'LEVEL_TOOL_SET') return <Status tone="bad">Missing</Status>;
  return (
    <>
      {level === 'LEVEL_USER' ? 'Each user' : 'This tool set'}
      {overridesWorkspace && <span className="why">The workspace's secret of this name is not used here.</span>}
    </>
  );
}

const secretsOf = (id: string): Kind<Row> => ({
  title: 'Secrets',
  noun: 'secret',
  about: "A secret that a user brings wins over this tool set's own, and that wins over the workspace's.",
  icon: KeyRound,
  emptyTitle: 'No named secrets',
  empty: 'Its settings name none. A value that was typed into a header is sealed there, under Source.',
  manage: 'tools:manage',
  scope: id,
  async list(api) {
    const [set, secrets] = await Promise.all([
      api.toolSets.retrieve(id),
      api.toolSets.secrets.list(id, { includeInfo: true }).all(),
    ]);
    const items = (set.info?.secretSources ?? []).map((source): Row => {
      const own = secrets.find(({ metadata }) => secretKeyOf(metadata.name) === source.name);
      return { ...source, carriers: carriersOf(set, source.name), own: own && { id: own.metadata.id, ...own.info } };
    });
    return { items };
  },
  identify: ({ name }) => ({ id: name, name }),
  columns: {
    'Comes from': (row) => <Origin {...row} />,
    'Sent as': ({ carriers }) => carriers.join(', '),
    'Last used': ({ own, level }) => level === 'LEVEL_TOOL_SET' && moment(own?.lastUsedAt),
  },
  fields: [{ path: 'name', label: 'Name', required: true, placeholder: 'API_TOKEN' }, VALUE],
  async create(api, { name, value }: { name: string; value: string }) {
    await api.toolSets.secrets.create(id, { metadata: { name }, spec: { value } });
    return { name, overridesWorkspace: false, carriers: [] };
  },
  actions: [
    {
      label: 'Set its value here',
      when: ({ level }) => level !== 'LEVEL_USER',
      fields: [{ ...VALUE, hint: 'For this tool set alone.' }],
      run: (api, { name }, { value }: { value: string }) => setSecret(api, id, name, value),
    },
    {
      label: 'Require it of each user',
      when: ({ level }) => level !== 'LEVEL_USER',
      confirm:
        'Your backend must then give it with each objective or widget session. No stored value stands in for it.',
      run: (api, { name }) => setPerUser(api, id, name, true),
    },
    {
      label: 'Use a stored value',
      when: ({ level }) => level === 'LEVEL_USER',
      confirm: "A user who brings none will then act with this tool set's value, or the workspace's.",
      run: (api, { name }) => setPerUser(api, id, name, false),
    },
    {
      label: 'Stop sending it',
      when: ({ carriers }) => carriers.length > 0,
      danger: true,
      confirm: 'The headers and security schemes that carry it are taken off this tool set.',
      run: (api, { name }) => stopSending(api, id, name),
    },
    {
      label: 'Delete',
      when: ({ own }) => own !== undefined,
      danger: true,
      confirm:
        "This tool set's value is deleted for good. Calls then use the workspace's secret of this name, or fail if they need it and there is none.",
      run: (api, { own }) => api.toolSets.secrets.delete(id, own!.id),
    },
  ],
});

/** Every secret that a set names or holds, and which value a call would get. */
export const SecretsOfSet = ({ set }: { set: ToolSet }) => (
  <>
    <Heading>Secrets</Heading>
    <ResourceSection kind={secretsOf(set.metadata.id)} />
  </>
);
