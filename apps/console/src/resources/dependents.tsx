import type { Dependent } from '@cadenya/sdk';
import { Anchor, List, Text } from '@mantine/core';
import { Link } from 'react-router';
import { useLoad } from '../data';
import { Loaded } from '../ui/page';

const PAGES: Record<Dependent['type'], (dependent: Dependent) => string> = {
  variation: ({ agentId }) => `/agents/${agentId}?tab=Variations`,
  schedule: ({ agentId }) => `/agents/${agentId}?tab=Schedules`,
  pool: () => '/pools',
  widget: () => '/widgets',
  workspace: () => '/workspaces',
  suite: ({ id }) => `/suites/${id}`,
  evaluation: ({ id }) => `/evaluations/${id}`,
};

export const useDependents = (id?: string) =>
  useLoad(['dependents', id], async (api) => (await api.dependents.list({ id: id! })).dependents, {
    enabled: id !== undefined,
  });

interface Props {
  query: ReturnType<typeof useDependents>;
  /** The resource is to be deleted or disabled. */
  isRemoval: boolean;
  isBlocked: boolean;
}

export function Dependents({ query, isRemoval, isBlocked }: Props) {
  return (
    <Loaded query={query}>
      {(dependents) =>
        dependents.length === 0 ? (
          <Text size="sm">Nothing else depends on it.</Text>
        ) : (
          <div className="dependents">
            <Text size="sm" fw={600} mb={4}>
              {isBlocked ? 'These use it, and must be changed first:' : 'These depend on it:'}
            </Text>
            <List size="sm" spacing={2}>
              {dependents
                .filter(({ blocksDeletion }) => blocksDeletion || !isBlocked)
                .map((dependent) => (
                  <List.Item key={dependent.id}>
                    <Anchor component={Link} to={PAGES[dependent.type](dependent)} underline="always" inherit>
                      {dependent.name}
                    </Anchor>
                    , {dependent.relation}
                  </List.Item>
                ))}
            </List>
            {!isBlocked && isRemoval && dependents.some(({ type }) => type === 'evaluation') && (
              <Text size="sm" mt={4}>
                An evaluation's remaining trials may end in errors. Let it finish first, or cancel it.
              </Text>
            )}
          </div>
        )
      }
    </Loaded>
  );
}
