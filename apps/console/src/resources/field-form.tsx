import { ApiError, type Cadenya } from '@cadenya/sdk';
import { Button, Fieldset, Group, Stack, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { useAction } from '../data';
import { useEnclosingDialog } from '../ui/dialog';
import { explain } from '../ui/explain';
import { Problem } from '../ui/page';
import { TrustHost, untrustedHostOf } from '../ui/trust-host';
import { useUnsaved } from '../ui/unsaved';
import { useConflicts } from './conflict';
import { FieldInput } from './field-input';
import { type Entries, type Entry, type Field, bodyOf, changedIn, entryOf, patchOf } from './fields';

/** The field that the server means by a path, which it writes in snake case. */
function fieldAt(fields: Field[], serversPath: string) {
  const path = serversPath.replaceAll(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
  return (
    fields.find((one) => `${path.replaceAll('[', '.')}.`.startsWith(`${one.path}.`) || path.endsWith(`.${one.path}`)) ??
    fields.find((one) => one.path.startsWith(`${path}.`))
  );
}

/** With the row that is meant, in a field of several. */
function labelAt(fields: Field[], serversPath: string) {
  const field = fieldAt(fields, serversPath);
  const line = field?.type === 'lines' && /\[(\d+)\]$/.exec(serversPath)?.[1];
  const name = field?.type === 'pairs' && serversPath.split('.').slice(field.path.split('.').length).join('.');
  return field && field.label + (line ? `, line ${Number(line) + 1}` : name ? `, “${name}”` : '');
}

/** A dialog that is still opening looks for the attribute. */
function focusFirstField(form: HTMLFormElement | null) {
  const field = form?.querySelector<HTMLElement>('input, textarea, select');
  field?.setAttribute('data-autofocus', '');
  field?.focus();
}

const isBlank = (entry: Entry) => !entry || (Array.isArray(entry) && entry.length === 0);

/** It opens once it holds something, and then stays as the person leaves it. */
function Fold({ title, isInUse, children }: { title: string; isInUse: boolean; children: ReactNode }) {
  const [wasInUse, setInUse] = useState(isInUse);
  if (isInUse && !wasInUse) setInUse(true);
  return (
    <details open={wasInUse} className="fold">
      <summary>{title}</summary>
      <Stack gap="sm" mt="xs">
        {children}
      </Stack>
    </details>
  );
}

interface Props<R> {
  fields: Field[];
  /** The resource to change. Without it, the form makes a new one. */
  item?: unknown;
  /** Reads `item` again before a save, to find a change that someone made meanwhile. */
  reload?: (api: Cadenya) => Promise<unknown>;
  submit: string;
  danger?: boolean;
  disabled?: boolean;
  /** For someone who may see `item` and not change it. */
  isReadOnly?: boolean;
  save: (api: Cadenya, body: never) => Promise<R>;
  onDone?: (saved?: R) => void;
  children?: ReactNode;
}

/** A form from a list of fields. A refusal is shown, what was typed stays, and a refused host can be trusted. */
export function FieldForm<R>(props: Props<R>) {
  const { fields, item, reload, submit, danger, disabled, isReadOnly, save, onDone, children } = props;
  const closeDialog = useEnclosingDialog();
  const [typed, setTyped] = useState<Entries>({});
  const { base, ...conflicts } = useConflicts(item, Object.keys(typed).length > 0, reload);
  const stored = Object.fromEntries(fields.map((field) => [field.path, entryOf(field, base)]));
  const entries = { ...stored, ...typed };
  const shown = fields.filter(({ only, when }) => only !== (base ? 'create' : 'update') && (when?.(entries) ?? true));
  const changed = changedIn(shown, entries, base);

  const action = useAction(async (api) => {
    const body = base ? patchOf(shown, entries, base) : bodyOf(shown, entries);
    await conflicts.check(api, (one) => Object.fromEntries(changed.map((field) => [field.label, entryOf(field, one)])));
    const saved = body && (await save(api, body as never));
    onDone?.(saved);
  });
  function onSuccess() {
    setTyped((now) => (now === typed ? {} : now));
    conflicts.release();
  }
  const send = () => action.mutate(undefined, { onSuccess });
  function dropEdits(labels: string[]) {
    const kept = changed.filter(({ label }) => !labels.includes(label));
    setTyped(Object.fromEntries(kept.map(({ path }) => [path, entries[path]!])));
    action.reset();
  }
  useUnsaved(Boolean(base ?? closeDialog) && !action.isPending && changed.length > 0);

  const { error } = action;
  const refused = error instanceof ApiError ? error.violations.map(({ field }) => fieldAt(shown, field)) : [];
  const under = (heading?: string) => shown.filter(({ section }) => section === heading);
  const isInUse = (field: Field) => refused.includes(field) || !isBlank(entries[field.path]!);
  const inputOf = (field: Field) => (
    <FieldInput
      key={field.path}
      // A stored secret is never sent back, so leaving its field empty keeps it.
      field={base && field.type === 'secret' ? { ...field, required: false, placeholder: 'Unchanged' } : field}
      entry={entries[field.path]!}
      stored={stored[field.path]!}
      isRefused={refused.includes(field)}
      onChange={(entry) => setTyped((now) => ({ ...now, [field.path]: entry }))}
    />
  );
  const inputs = (
    <>
      {under(undefined).map(inputOf)}
      {[...new Set(shown.flatMap(({ section }) => section ?? []))].map((section) => (
        <Fold key={section} title={section} isInUse={under(section).some(isInUse)}>
          {under(section).map(inputOf)}
        </Fold>
      ))}
    </>
  );
  if (isReadOnly)
    return (
      <Fieldset disabled variant="unstyled" className="read-only">
        <Stack gap="sm">{inputs}</Stack>
      </Fieldset>
    );
  return (
    <form
      ref={closeDialog && focusFirstField}
      onSubmit={(event) => {
        event.preventDefault();
        // React passes a dialog's events up to a form that rendered it.
        event.stopPropagation();
        send();
      }}
    >
      <Stack gap="sm">
        {inputs}
        {children}
        <Stack gap="sm" className={closeDialog && 'dialog-foot'}>
          <Problem error={error && new Error(explain(error, (path) => labelAt(shown, path)))}>
            <TrustHost host={untrustedHostOf(error)} onTrusted={send} />
            {conflicts.choices(error, dropEdits)}
          </Problem>
          <Group gap="xs" mt={4} justify={closeDialog && 'flex-end'}>
            {closeDialog && (
              <Button variant="default" onClick={closeDialog}>
                {submit.startsWith('Cancel') ? 'Back' : 'Cancel'}
              </Button>
            )}
            <Button
              type="submit"
              color={danger ? 'red' : undefined}
              disabled={disabled}
              loading={action.isPending}
              // The second click of a double click, whose first may have opened this form or already sent it.
              onClick={(event) => event.detail > 1 && event.preventDefault()}
            >
              {submit}
            </Button>
            {!closeDialog && (
              <Text size="sm" c="dimmed" role="status">
                {action.isSuccess && Object.keys(typed).length === 0 && 'Saved.'}
              </Text>
            )}
          </Group>
        </Stack>
      </Stack>
    </form>
  );
}
