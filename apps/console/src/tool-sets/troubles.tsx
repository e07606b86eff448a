import type { ToolSet } from '@cadenya/sdk';
import { Alert, Anchor, Group, Text } from '@mantine/core';
import { TriangleAlert } from 'lucide-react';
import { Link } from 'react-router';
import { TrustHost } from '../ui/trust-host';
import { troublesOf } from './trouble';

interface Props {
  set: ToolSet;
  /** The tab on show, which needs no link. */
  tab?: string;
  /** A tab whose troubles are dealt with by another step of the page. */
  except?: string;
}

/** What is wrong with a set, each with the way to put it right. */
export function Troubles({ set, tab: shown, except }: Props) {
  if (set.state === 'STATE_ARCHIVED')
    return (
      <Alert color="orange" icon={<TriangleAlert size={18} />} role="status" py="xs">
        It is archived: no agent gets its tools, and a call that waits for approval will not be sent.
      </Alert>
    );
  const troubles = troublesOf(set).filter(({ tab }) => !except || tab !== except);
  return troubles.map(({ sentence, isSevere, tab, hostToTrust }) => (
    <Alert key={sentence} color={isSevere ? 'red' : 'orange'} icon={<TriangleAlert size={18} />} role="status" py="xs">
      <Group gap="xs" justify="space-between">
        <Text size="sm" className="prose" flex="1 1 280px">
          {sentence}
        </Text>
        <TrustHost host={hostToTrust} />
        {tab && tab !== shown && (
          <Anchor component={Link} to={`/tool-sets/${set.metadata.id}?tab=${tab}`} size="sm" fw={550}>
            Go to {tab}
          </Anchor>
        )}
      </Group>
    </Alert>
  ));
}
