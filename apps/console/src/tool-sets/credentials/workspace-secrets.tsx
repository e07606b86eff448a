import type { ToolSet } from '@cadenya/sdk';
import { Anchor, Paper, Stack, Text } from '@mantine/core';
import { Link } from 'react-router';
import { useLoad } from '../../data';
import { ResourceList } from '../../resources/list';
import { secrets } from '../../resources/secrets';
import { Heading, Page } from '../../ui/page';
import { secretKeyOf } from '../adapter';

const useToolSets = () =>
  useLoad(['tool sets'], (api) => api.toolSets.list({ includeInfo: true, limit: 100 }).all()).data ?? [];

const SetLink = ({ metadata }: ToolSet) => (
  <Anchor component={Link} to={`/tool-sets/${metadata.id}?tab=Credentials`} inherit underline="always">
    {metadata.name}
  </Anchor>
);

/** The tool sets that name a secret of the workspace, and those among them that get another value. */
function SecretUsers({ name }: { name: string }) {
  return useToolSets().map((set) => {
    const source = set.info?.secretSources?.find((one) => one.name === secretKeyOf(name));
    const instead = source?.level === 'LEVEL_USER' ? "each user's" : 'its own';
    return (
      source && (
        <div key={set.metadata.id}>
          {source.overridesWorkspace && 'Not '}
          <SetLink {...set} />
          {source.overridesWorkspace && `, which uses ${instead}`}
        </div>
      )
    );
  });
}

/** A workspace secret of one of these names would change nothing for that set. */
function OwnSecrets() {
  const holders = useToolSets().filter(({ spec }) => spec.secrets?.length);
  if (holders.length === 0) return null;
  return (
    <Paper withBorder p="md">
      <Stack gap={6}>
        <Heading>Tool sets with secrets of their own</Heading>
        <Text size="sm" c="dimmed">
          These win over a workspace secret of the same name. Change one on its tool set.
        </Text>
        {holders.map((set) => (
          <Text key={set.metadata.id} size="sm" className="prose">
            <SetLink {...set} />: {set.spec.secrets!.map(({ name }) => name).join(', ')}
          </Text>
        ))}
      </Stack>
    </Paper>
  );
}

const kind: typeof secrets = {
  ...secrets,
  emptyTitle: 'No secrets for the whole workspace',
  columns: { 'Used by': ({ metadata }) => <SecretUsers name={metadata.name} />, ...secrets.columns },
};

/** The workspace's secrets, and the tool sets that do and do not get them. */
export const SecretsPage = () => (
  <Page title={kind.title} about={kind.about}>
    <ResourceList kind={kind} />
    <OwnSecrets />
  </Page>
);
