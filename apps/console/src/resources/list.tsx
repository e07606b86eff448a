import { Anchor, Button, Group, Menu, Modal, Paper, Table, Text, TextInput, VisuallyHidden } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { type ReactNode, createContext, isValidElement, use, useState } from 'react';
import { Link, useNavigate } from 'react-router';
import { useAction, usePages } from '../data';
import { Empty, Loaded, More, Page, Problem } from '../ui/page';
import { FieldForm } from './field-form';
import { type Action, type Kind, identify } from './kind';

type Dialog = { title: string; content: ReactNode };

const CloseDialog = createContext(() => {});

export const useCloseDialog = () => use(CloseDialog);

interface Props<T> {
  kind: Kind<T>;
  /** Controls beside the search box. */
  toolbar?: ReactNode;
  refetchInterval?: number;
}

/** The table of one kind, with its dialogs. */
export function ResourceList<T>({ kind, toolbar, refetchInterval }: Props<T>) {
  const { title, noun, fields = [], create, update, remove, href } = kind;
  const navigate = useNavigate();
  const [search, setSearch] = useState('');
  const [query] = useDebouncedValue(search.trim(), 200);
  const [dialog, setDialog] = useState<Dialog>();
  const pages = usePages(
    ['list', title, kind.scope, query],
    (api, cursor) => kind.list(api, { cursor, includeInfo: true, ...(query && { query }) }),
    { keep: true, refetchInterval },
  );
  const show = (heading: string, content: unknown) =>
    setDialog(isValidElement(content) ? { title: heading, content } : undefined);
  const titleOf = ({ label }: Action<T>, item: T) => `${label}: ${identify(kind, item).name}`;
  const immediate = useAction(async (api, [action, item]: [Action<T>, T]) =>
    show(titleOf(action, item), await action.run(api, item, undefined as never)),
  );

  function add() {
    const done = (item?: T) => {
      show(`New ${noun}`, kind.created?.(item!));
      if (href) void navigate(href(item!));
    };
    show(`New ${noun}`, <FieldForm fields={fields} submit="Create" save={create!} onDone={done} />);
  }

  const edit: Action<T>['run'] = async (api, item) => {
    const { id } = identify(kind, item);
    return (
      <FieldForm
        fields={fields}
        item={(await kind.retrieve?.(api, id)) ?? item}
        submit="Save"
        save={(_, body) => update!(api, id, body)}
        onDone={() => setDialog(undefined)}
      />
    );
  };

  function start(action: Action<T>, item: T) {
    if (!action.confirm && !action.fields) return immediate.mutate([action, item]);
    const form = (
      <FieldForm
        fields={action.fields ?? []}
        submit={action.label}
        save={(api, body) => action.run(api, item, body)}
        onDone={(result) => show(titleOf(action, item), result)}
      >
        {action.confirm && <Text size="sm">{action.confirm}</Text>}
      </FieldForm>
    );
    return show(titleOf(action, item), form);
  }

  const actions: Action<T>[] = [...(update ? [{ label: 'Edit', run: edit }] : []), ...(kind.actions ?? [])];
  if (remove)
    actions.push({
      label: 'Delete',
      confirm: `The ${noun} is deleted for good.`,
      run: (api, item) => remove(api, identify(kind, item).id),
    });
  const hasMenu = actions.length > 0;

  function row(item: T) {
    const { id, name } = identify(kind, item);
    return (
      <Table.Tr key={id}>
        <Table.Td fw={500} miw={150} className="prose">
          {href ? (
            <Anchor component={Link} to={href(item)} inherit>
              {name}
            </Anchor>
          ) : (
            name
          )}
        </Table.Td>
        {Object.entries(kind.columns).map(([label, cell]) => (
          <Table.Td key={label}>{cell(item)}</Table.Td>
        ))}
        {hasMenu && (
          <Table.Td ta="right" className="actions">
            <Menu position="bottom-end">
              <Menu.Target>
                <Button variant="default" size="compact-sm" aria-label={`Actions for ${name}`}>
                  ···
                </Button>
              </Menu.Target>
              <Menu.Dropdown>
                {actions
                  .filter(({ when }) => when?.(item) ?? true)
                  .map((action) => (
                    <Menu.Item key={action.label} onClick={() => start(action, item)}>
                      {action.label}
                    </Menu.Item>
                  ))}
              </Menu.Dropdown>
            </Menu>
          </Table.Td>
        )}
      </Table.Tr>
    );
  }

  const table = (items: T[]) => (
    <Paper withBorder className="table" tabIndex={0} role="region" aria-label={title}>
      <Table verticalSpacing="xs" horizontalSpacing="md">
        <Table.Thead>
          <Table.Tr>
            {[kind.nameLabel ?? 'Name', ...Object.keys(kind.columns)].map((label) => (
              <Table.Th key={label}>{label}</Table.Th>
            ))}
            {hasMenu && (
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
  const empty = query ? (
    <Empty title="Nothing matches">Try other words.</Empty>
  ) : (
    <Empty title={`No ${noun}s`}>{create ? `Add one with “New ${noun}”.` : 'They will be listed here.'}</Empty>
  );

  return (
    <>
      {(kind.searchable || toolbar || create) && (
        <Group gap="xs">
          {kind.searchable && (
            <TextInput
              type="search"
              aria-label={`Search ${noun}s`}
              placeholder="Search"
              flex={1}
              maw={280}
              value={search}
              onChange={({ target }) => setSearch(target.value)}
            />
          )}
          {toolbar}
          {create && (
            <Button ml="auto" onClick={add}>
              New {noun}
            </Button>
          )}
        </Group>
      )}
      <Problem error={immediate.error} />
      <Loaded query={pages}>{(items) => (items.length > 0 ? table(items) : empty)}</Loaded>
      <More query={pages} />
      {dialog && (
        <Modal opened title={dialog.title} onClose={() => setDialog(undefined)}>
          <CloseDialog value={() => setDialog(undefined)}>{dialog.content}</CloseDialog>
        </Modal>
      )}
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
