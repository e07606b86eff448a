import { ActionIcon, Menu, Text } from '@mantine/core';
import { Ellipsis } from 'lucide-react';
import { type ReactNode, isValidElement, useRef, useState } from 'react';
import { useNavigate } from 'react-router';
import { useAction, useCan } from '../data';
import { Dialog } from '../ui/dialog';
import { Loading, Problem } from '../ui/page';
import { Dependents, useDependents } from './dependents';
import { FieldForm } from './field-form';
import { type Action, type Kind, identify, isArchived } from './kind';

/** A kind's own actions, between those that every kind has. */
function actionsOf<T>(kind: Kind<T>, close: () => void, onDeleted?: () => unknown): Action<T>[] {
  const { noun, fields = [], retrieve, update, remove, archive, hasDependents } = kind;
  const idOf = (item: T) => identify(kind, item).id;
  const isChangeable = (item: T) => !kind.isFixed?.(item);
  const actions: (Action<T> | undefined)[] = [
    update && {
      label: 'Edit',
      when: isChangeable,
      run: async (api, item) => (
        <FieldForm
          fields={fields}
          item={(await retrieve?.(api, idOf(item))) ?? item}
          reload={retrieve && (() => retrieve(api, idOf(item)))}
          submit="Save"
          save={(_, body) => update(api, idOf(item), body)}
          onDone={close}
        />
      ),
    },
    ...(kind.actions ?? []),
    archive && { label: 'Restore', when: isArchived, run: (api, item) => archive.restore(api, idOf(item)) },
    archive && {
      label: 'Archive',
      when: (item) => !isArchived(item),
      danger: true,
      confirm: `${archive.effect} You can restore it from Archived.`,
      dependents: hasDependents ? 'affected' : undefined,
      run: (api, item) => archive.archive(api, idOf(item)),
    },
    remove && {
      label: 'Delete',
      when: isChangeable,
      danger: true,
      confirm: (item) =>
        `${[`The ${noun} is deleted for good`, kind.removedWith?.(item)].filter(Boolean).join(', with ')}.`,
      dependents: hasDependents ? 'blocking' : undefined,
      run: (api, item) => remove(api, idOf(item)).then(onDeleted),
    },
  ];
  return actions.filter((action) => action !== undefined);
}

interface FormProps<T> {
  action: Action<T>;
  item: T;
  id: string;
  onDone: (result: unknown) => void;
}

function ActionForm<T>({ action, item, id, onDone }: FormProps<T>) {
  const dependents = useDependents(action.dependents && id);
  const isRemoval = action.dependents === 'blocking';
  const isBlocked = isRemoval && dependents.data?.some((one) => one.blocksDeletion) === true;
  return (
    <FieldForm
      fields={action.fields ?? []}
      submit={action.label}
      danger={action.danger}
      disabled={dependents.isFetching || isBlocked}
      save={(api, body) => action.run(api, item, body)}
      onDone={onDone}
    >
      {action.confirm && (
        <Text component="div" size="sm">
          {typeof action.confirm === 'function' ? action.confirm(item) : action.confirm}
        </Text>
      )}
      {action.dependents && <Dependents query={dependents} isRemoval={isRemoval} isBlocked={isBlocked} />}
    </FieldForm>
  );
}

interface MenuProps<T> {
  name: string;
  actions: Action<T>[];
  isBusy: boolean;
  onChoose: (action: Action<T>) => void;
}

function ActionMenu<T>({ name, actions, isBusy, onChoose }: MenuProps<T>) {
  const button = useRef<HTMLButtonElement>(null);
  if (actions.length === 0) return null;
  return (
    <Menu returnFocus>
      <Menu.Target>
        <ActionIcon ref={button} variant="default" aria-label={`Actions for ${name}`} aria-busy={isBusy}>
          <Ellipsis size={16} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown miw={150}>
        {actions.map((action) => (
          <Menu.Item
            key={action.label}
            c={action.danger ? 'var(--mantine-color-error)' : undefined}
            onClick={() => {
              // So that a dialog hands the keyboard back to it.
              button.current!.focus();
              onChoose(action);
            }}
          >
            {action.label}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}

const dialogOf = (title: string, content: unknown) => (isValidElement(content) ? { title, content } : undefined);

/** The menus of a kind's resources, and the one dialog that they share, which outlives a row that leaves its list. */
export function useActions<T>(kind: Kind<T>, onDeleted?: () => unknown) {
  const can = useCan();
  const [shown, setShown] = useState<{ title: string; content: ReactNode }>();
  const close = () => setShown(undefined);
  const show = (title: string, content: unknown) => setShown(dialogOf(title, content));
  const actions = actionsOf(kind, close, onDeleted).filter(({ needs = kind.manage }) => can(needs ?? undefined));
  const titleOf = ({ label }: Action<T>, item: T) => `${label}: ${identify(kind, item).name}`;
  /** For what arrives late: it goes only where its dialog is still open. */
  const replace = (waiting: ReactNode, title: string, content: unknown) =>
    setShown((now) => (now?.content === waiting ? dialogOf(title, content) : now));

  const immediate = useAction(async (api, [action, item]: [Action<T>, T]) => {
    const title = titleOf(action, item);
    const waiting = action.label === 'Edit' ? <Loading /> : undefined;
    show(title, waiting);
    const result = await action.run(api, item, undefined as never).catch((error: unknown) => <Problem error={error} />);
    replace(waiting, title, result);
  });

  function start(action: Action<T>, item: T) {
    if (!action.confirm && !action.fields) return immediate.mutate([action, item]);
    const [title, { id }] = [titleOf(action, item), identify(kind, item)];
    // A result such as a new token is shown even if the form was closed meanwhile.
    const done = (result: unknown): void =>
      isValidElement(result) ? show(title, result) : replace(form, title, undefined);
    const form = <ActionForm action={action} item={item} id={id} onDone={done} />;
    return show(title, form);
  }

  return {
    show,
    hasMenu: actions.length > 0,
    menuOf: (item: T) => (
      <ActionMenu
        name={identify(kind, item).name}
        actions={actions.filter(({ when }) => when?.(item) ?? true)}
        isBusy={immediate.isPending && immediate.variables[1] === item}
        onChoose={(action) => start(action, item)}
      />
    ),
    dialog: shown && (
      <Dialog title={shown.title} onClose={close}>
        {shown.content}
      </Dialog>
    ),
  };
}

/** A resource's menu, on its own page. Deleting it leads to its `list`. */
export function ResourceActions<T>({ kind, item, list = '..' }: { kind: Kind<T>; item: T; list?: string }) {
  const navigate = useNavigate();
  const { menuOf, dialog } = useActions(kind, () => navigate(list, { relative: 'path' }));
  return (
    <>
      {menuOf(item)}
      {dialog}
    </>
  );
}
