import { Anchor, Button, Group, Paper, SegmentedControl, Table, Text, VisuallyHidden } from '@mantine/core';
import { Archive, Plus, Search, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useNavigate } from 'react-router';
import { useCan, usePages } from '../data';
import { useEnclosingDialog } from '../ui/dialog';
import { useFilters } from '../ui/filters';
import { Empty, Loaded, More, Page } from '../ui/page';
import { TypedFilter } from '../ui/typed-filter';
import { useActions } from './actions';
import { FieldForm } from './field-form';
import { type Kind, identify } from './kind';

export const useCloseDialog = () => useEnclosingDialog()!;

/** On a phone each row is a card, whose cells show their `data-label`. */
function ResourceTable<T>({ kind, items, menuOf }: { kind: Kind<T>; items: T[]; menuOf?: (item: T) => ReactNode }) {
  function row(item: T) {
    const { id, name } = identify(kind, item);
    const href = kind.href?.(item);
    return (
      <Table.Tr key={id}>
        <Table.Td fw={550} miw={150} className="prose">
          {href ? (
            <Anchor component={Link} to={href} inherit>
              {name}
            </Anchor>
          ) : (
            name
          )}
        </Table.Td>
        {Object.entries(kind.columns).map(([label, cell]) => (
          <Table.Td key={label} data-label={label}>
            <div>{cell(item)}</div>
          </Table.Td>
        ))}
        {menuOf && <Table.Td className="actions">{menuOf(item)}</Table.Td>}
      </Table.Tr>
    );
  }

  return (
    <Paper withBorder className="table cards" tabIndex={0} role="region" aria-label={kind.title}>
      <Table verticalSpacing="xs" horizontalSpacing="md">
        <Table.Thead>
          <Table.Tr>
            {[kind.nameLabel ?? 'Name', ...Object.keys(kind.columns)].map((label) => (
              <Table.Th key={label}>{label}</Table.Th>
            ))}
            {menuOf && (
              <Table.Th className="actions">
                <VisuallyHidden>Actions</VisuallyHidden>
              </Table.Th>
            )}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>{items.map(row)}</Table.Tbody>
      </Table>
    </Paper>
  );
}

interface Props<T> {
  kind: Kind<T>;
  /** Controls beside the search box. */
  toolbar?: ReactNode;
  /** The toolbar narrows the list, so an empty one does not mean that there are none. */
  isFiltered?: boolean;
  refetchInterval?: number;
}

/** The table of one kind, with its dialogs. */
export function ResourceList<T>({ kind, toolbar, isFiltered, refetchInterval }: Props<T>) {
  const { title, noun, fields = [], archive, href } = kind;
  const create = useCan()(kind.manage) ? kind.create : undefined;
  const navigate = useNavigate();
  const [filters, filter] = useFilters(['search', 'archived']);
  const query = kind.searchable ? filters.search?.trim() : undefined;
  const archived = filters.archived ? archive : undefined;
  const { show, hasMenu, menuOf, dialog } = useActions(kind);
  const pages = usePages(
    ['list', title, kind.scope, query, Boolean(archived)],
    (api, cursor) => (archived ?? kind).list(api, { cursor, includeInfo: true, ...(query && { query }) }),
    { keep: true, refetchInterval },
  );

  function add() {
    const done = (item?: T) => {
      show(`New ${noun}`, kind.created?.(item!));
      if (href) void navigate(href(item!));
      else if (archived) filter({ archived: '' });
    };
    show(`New ${noun}`, <FieldForm fields={fields} submit="Create" save={create!} onDone={done} />);
  }

  const empty =
    query || isFiltered ? (
      <Empty icon={SearchX} title="Nothing matches">
        Try other words, or fewer filters.
      </Empty>
    ) : archived ? (
      <Empty icon={Archive} title={`No archived ${noun}s`}>
        What you archive is kept here, and can be restored.
      </Empty>
    ) : (
      <Empty icon={kind.icon} title={kind.emptyTitle ?? `No ${noun}s`}>
        {kind.empty ?? (create ? `Add one with “New ${noun}”.` : 'They will be listed here.')}
      </Empty>
    );

  return (
    <>
      {(kind.searchable || archive || toolbar || create) && (
        <Group gap="xs">
          {kind.searchable && (
            <TypedFilter
              aria-label={`Search ${noun}s`}
              placeholder={kind.searchHint ?? 'Search'}
              leftSection={<Search size={15} />}
              flex="1 1 140px"
              maw={{ xs: 280 }}
              value={filters.search}
              onChange={(search) => filter({ search })}
            />
          )}
          {archive && (
            <SegmentedControl
              aria-label="Show"
              data={['Current', 'Archived']}
              value={archived ? 'Archived' : 'Current'}
              onChange={(shown) => filter({ archived: shown === 'Archived' ? 'yes' : '' })}
            />
          )}
          {toolbar}
          {create && (
            <Button ml="auto" leftSection={<Plus size={16} />} onClick={add}>
              New {noun}
            </Button>
          )}
        </Group>
      )}
      <div className="results" aria-busy={pages.isPlaceholderData}>
        <Loaded query={pages}>
          {(items) =>
            items.length > 0 ? <ResourceTable kind={kind} items={items} menuOf={hasMenu ? menuOf : undefined} /> : empty
          }
        </Loaded>
      </div>
      <More query={pages} />
      {dialog}
    </>
  );
}

export const ResourcePage = <T,>(props: Props<T>) => (
  <Page key={props.kind.title} title={props.kind.title} about={props.kind.about}>
    <ResourceList {...props} />
  </Page>
);

/** A kind inside another resource's page. */
export const ResourceSection = <T,>(props: Props<T>) => (
  <>
    <Text size="sm" c="dimmed">
      {props.kind.about}
    </Text>
    <ResourceList {...props} />
  </>
);
