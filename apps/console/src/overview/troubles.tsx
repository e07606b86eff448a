import type { Cadenya } from '@cadenya/sdk';
import { Paper, Text } from '@mantine/core';
import { Link } from 'react-router';
import { useLoad } from '../data';
import { troubleOf } from '../tool-sets/trouble';
import { Status } from '../ui/bits';
import { forPeople } from '../ui/explain';
import { Heading, Problem } from '../ui/page';

async function loadTroubles(api: Cadenya) {
  const page = { limit: 100 };
  const [sets, schedules, widgets, pools] = await Promise.all([
    api.toolSets.list({ ...page, includeInfo: true }).all(),
    api.agents.schedules.listAll(page).all(),
    api.widgets.list({ ...page, includeInfo: true }).all(),
    api.agentPools.list(page).all(),
  ]);
  return [
    ...sets.map((set) => ({
      ...set.metadata,
      noun: 'Tool set',
      why: troubleOf(set),
      to: `/tool-sets/${set.metadata.id}`,
    })),
    ...schedules.map(({ metadata, info }) => ({
      ...metadata,
      noun: 'Schedule',
      why: info.problem,
      to: `/agents/${info.agent?.id}/schedules/${metadata.id}`,
    })),
    ...widgets.map(({ metadata, info }) => ({ ...metadata, noun: 'Widget', why: info?.problem, to: '/widgets' })),
    ...pools.map(({ metadata, info }) => ({ ...metadata, noun: 'Pool', why: info.problem, to: '/pools' })),
  ].filter(({ why }) => why);
}

/** What is switched on and does not work. Nothing, if all does. */
export function Troubles() {
  const { data = [], error } = useLoad(['troubles'], loadTroubles, { refetchInterval: 30_000 });
  if (data.length === 0) return <Problem error={error} />;
  return (
    <>
      <Heading>Not working</Heading>
      <Paper withBorder component="ul" className="troubles" aria-label="Not working">
        {data.map(({ id, name, noun, why, to }) => (
          <li key={id}>
            <Link to={to}>
              <Status tone="bad">{noun}</Status>
              <Text span size="sm" fw={550} className="prose">
                {name}
              </Text>
              <Text span size="sm" c="dimmed" className="prose">
                {forPeople(why!)}
              </Text>
            </Link>
          </li>
        ))}
      </Paper>
    </>
  );
}
