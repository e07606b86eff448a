import { NotFoundError } from '@cadenya/sdk';
import { Alert, Anchor, Button, Group, Paper, Skeleton, Stack, Tabs, Text, Title } from '@mantine/core';
import { ChevronLeft, CircleAlert, type LucideIcon, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { explain } from './explain';
import { useFilters } from './filters';

interface PageProps {
  title: string;
  about?: ReactNode;
  back?: { to: string; label: string };
  badge?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Page({ title, about, back, badge, actions, children }: PageProps) {
  return (
    <Stack maw={1180} mx="auto">
      <title>{`${title} · Cadenya`}</title>
      <Group justify="space-between" align="flex-end">
        <Stack gap={2} miw={0} flex="1 1 220px">
          {back && (
            <Anchor component={Link} to={back.to} size="sm" c="dimmed" className="back">
              <ChevronLeft size={14} /> {back.label}
            </Anchor>
          )}
          <Group gap="sm">
            <Title size="h3" className="prose">
              {title}
            </Title>
            {badge}
          </Group>
          {about && (
            <Text size="sm" c="dimmed" className="prose">
              {about}
            </Text>
          )}
        </Stack>
        {actions && <Group gap="xs">{actions}</Group>}
      </Group>
      {children}
    </Stack>
  );
}

export const Heading = ({ children }: { children: ReactNode }) => (
  <Title order={2} size="h5" className="prose">
    {children}
  </Title>
);

export const Problem = ({ error, children }: { error: unknown; children?: ReactNode }) =>
  error ? (
    <Alert color="red" icon={<CircleAlert size={18} />}>
      <Stack gap="xs" align="flex-start" className="prose">
        {explain(error)}
        {children}
      </Stack>
    </Alert>
  ) : null;

interface EmptyProps {
  icon?: LucideIcon;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}

export const Empty = ({ icon: Icon, title, action, children }: EmptyProps) => (
  <Paper withBorder className="empty">
    {Icon && <Icon className="empty-icon" />}
    <Text fw={600}>{title}</Text>
    <Text component="div" size="sm" c="dimmed" maw={460}>
      {children}
    </Text>
    {action && <Group mt="sm">{action}</Group>}
  </Paper>
);

export const Loading = () => (
  <Stack gap="xs" role="status" aria-label="Loading">
    {[0, 1, 2, 3].map((row) => (
      <Skeleton key={row} height={38} />
    ))}
  </Stack>
);

interface Query<T> {
  data?: T;
  error: unknown;
  refetch: () => unknown;
}

/** The loading, failed and loaded states of a query. What was loaded stays while a refresh fails. */
export function Loaded<T>({ query, children }: { query: Query<T>; children: (data: T) => ReactNode }) {
  return (
    <>
      <Problem error={query.error}>
        <Button size="xs" variant="default" onClick={() => query.refetch()}>
          Try again
        </Button>
      </Problem>
      {query.data === undefined ? !query.error && <Loading /> : children(query.data)}
    </>
  );
}

/** A page about one resource, which has no title until that has loaded. */
export function LoadedPage<T>({ query, children }: { query: Query<T>; children: (data: T) => ReactNode }) {
  const loaded = <Loaded query={query}>{children}</Loaded>;
  if (query.data !== undefined || !query.error) return loaded;
  if (!(query.error instanceof NotFoundError)) return <Page title="This page could not be loaded">{loaded}</Page>;
  return (
    <Page title="Not found">
      <Empty icon={SearchX} title="There is nothing at this address">
        It may have been deleted, or be in another workspace.
      </Empty>
    </Page>
  );
}

export function More({
  query,
}: {
  query: { hasNextPage: boolean; isFetchingNextPage: boolean; fetchNextPage: () => unknown };
}) {
  return query.hasNextPage ? (
    <Button variant="default" mx="auto" loading={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
      Show more
    </Button>
  ) : null;
}

/** Tabs whose choice is in the address. A search is of one tab's list, and is not taken to the next. */
export function Sections({ of }: { of: Record<string, ReactNode> }) {
  const [{ tab }, choose] = useFilters(['tab', 'search']);
  const names = Object.keys(of).filter((name) => Boolean(of[name]));
  const chosen = names.find((name) => name === tab) ?? names[0]!;
  const idOf = (name: string) => String(names.indexOf(name));
  return (
    <Tabs value={idOf(chosen)} onChange={(id) => choose({ tab: names[Number(id)], search: '' })}>
      <Tabs.List mb="md" className="sections">
        {names.map((name) => (
          <Tabs.Tab key={name} value={idOf(name)}>
            {name}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      <Tabs.Panel key={chosen} value={idOf(chosen)}>
        <Stack>{of[chosen]}</Stack>
      </Tabs.Panel>
    </Tabs>
  );
}
