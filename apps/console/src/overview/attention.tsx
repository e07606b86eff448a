import { Anchor, Group, Paper, SimpleGrid, Text } from '@mantine/core';
import { CircleCheck, CircleX, Inbox, TriangleAlert } from 'lucide-react';
import { Link } from 'react-router';
import { useLoad } from '../data';
import { useAttention } from '../objectives/approvals';
import { objectivesAt } from '../objectives/filters';
import { Outcome, causeOf, titleOf } from '../objectives/outcome';
import { amount, moment } from '../ui/format';
import { Heading, Loaded } from '../ui/page';
import { Tile } from './tile';
import './overview.css';

const LATEST_SHOWN = 3;

/** `counts` has it load again when they change. */
function Latest({ counts }: { counts: number[] }) {
  const { data } = useLoad(
    ['in trouble', counts],
    (api) => api.objectives.list({ needsAttention: true, includeInfo: true, limit: LATEST_SHOWN }),
    { keep: true },
  );
  if (!data?.items.length) return null;
  return (
    <Paper withBorder component="ul" className="latest" aria-label="The latest objectives that need attention">
      {data.items.map((objective) => (
        <li key={objective.metadata.id}>
          <span>
            <Outcome of={objective} />
          </span>
          <div>
            <Anchor component={Link} to={`/objectives/${objective.metadata.id}`} size="sm" fw={550} className="prose">
              {titleOf(objective)}
            </Anchor>
            <Text size="xs" c="dimmed" className="prose">
              {[objective.info?.agent.name, causeOf(objective)].filter(Boolean).join(' · ')}
            </Text>
          </div>
          <Text size="xs" c="dimmed">
            {moment(objective.metadata.createdAt)}
          </Text>
        </li>
      ))}
    </Paper>
  );
}

/** The runs and the approvals that wait for a person. */
export function Attention() {
  return (
    <>
      <Heading>Needs attention</Heading>
      <Loaded query={useAttention()}>
        {({ pendingApprovals, failed, outcomeUnknown }) =>
          pendingApprovals + failed + outcomeUnknown === 0 ? (
            <Paper withBorder p="md">
              <Group gap="xs" fz="sm" wrap="nowrap">
                <CircleCheck size={18} color="var(--second)" /> No failed run, unknown outcome or approval is waiting.
              </Group>
            </Paper>
          ) : (
            <>
              <SimpleGrid cols={3} spacing={{ base: 'xs', sm: 'md' }}>
                <Tile label="To approve" icon={Inbox} tone={pendingApprovals ? 'warn' : undefined} to="/approvals">
                  {amount(pendingApprovals)}
                </Tile>
                <Tile
                  label="Failed"
                  icon={CircleX}
                  tone={failed ? 'bad' : undefined}
                  to={objectivesAt({ outcome: 'failed', attention: 'yes' })}
                >
                  {amount(failed)}
                </Tile>
                <Tile
                  label="Outcome unknown"
                  icon={TriangleAlert}
                  tone={outcomeUnknown ? 'warn' : undefined}
                  to={objectivesAt({ outcome: 'unknown' })}
                >
                  {amount(outcomeUnknown)}
                </Tile>
              </SimpleGrid>
              <Latest counts={[failed, outcomeUnknown]} />
            </>
          )
        }
      </Loaded>
    </>
  );
}
