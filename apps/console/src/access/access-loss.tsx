import type { AccessLoss, Cadenya, Role } from '@cadenya/sdk';
import { Alert, Button, Checkbox, Group, Stack, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { useRevalidator } from 'react-router';
import { useAction, useLoad } from '../data';
import { useCloseDialog } from '../resources/list';
import { Loaded, Problem } from '../ui/page';

const namesOf = (items: { name?: string }[]) => items.map(({ name }) => name).join(', ');

function describe({ deviceLogin, createdBy, effect }: AccessLoss['keys'][number], isKept: boolean): string {
  const maker = createdBy?.spec.type === 'PROFILE_TYPE_API_KEY' ? `the key ${createdBy.spec.name}` : 'them';
  const fate = effect === 'EFFECT_DISABLED' ? 'Will be disabled' : 'Will lose this workspace';
  return `${isKept ? 'Will be kept' : fate}. ${deviceLogin ? 'Their CLI login' : `Made by ${maker}`}.`;
}

function Consequences({ loss, kept, onKeep }: { loss: AccessLoss; kept: string[]; onKeep: (ids: string[]) => void }) {
  const { keys, invitations, revealedKeys } = loss;
  return (
    <>
      {keys.length + revealedKeys.length === 0 && <Text size="sm">No API key stops.</Text>}
      {keys.length > 0 && (
        <Checkbox.Group
          label="API keys that stop"
          description="Tick a key to keep it as it is. They may still have its token, so rotate it afterwards."
          value={kept}
          onChange={onKeep}
        >
          <Stack gap="xs" mt="xs">
            {keys.map((key) => (
              <Checkbox
                key={key.id}
                value={key.id}
                label={key.deviceLogin ? key.name : `Keep ${key.name}`}
                description={describe(key, kept.includes(key.id))}
                disabled={key.deviceLogin}
              />
            ))}
          </Stack>
        </Checkbox.Group>
      )}
      {invitations.length > 0 && <Text size="sm">These invitation links end too: {namesOf(invitations)}.</Text>}
      {revealedKeys.length > 0 && (
        <Alert color="orange">
          They may have the tokens of these keys, which work until you rotate or disable each one:{' '}
          {namesOf(revealedKeys)}.
        </Alert>
      )}
    </>
  );
}

interface Props {
  profileId: string;
  /** What they lose, if not the whole account. */
  query?: { workspaceId?: string; role?: Role };
  about?: string;
  submit: string;
  disabled?: boolean;
  save: (api: Cadenya, keepKeys: string[]) => Promise<unknown>;
  children?: ReactNode;
}

/** Shows what stops when a person loses access, and only then offers to go on. */
export function AccessLossForm({ profileId, query, about, submit, disabled, save, children }: Props) {
  const [close, { revalidate }] = [useCloseDialog(), useRevalidator()];
  const [kept, setKept] = useState<string[]>([]);
  const preview = useLoad(['access loss', profileId, query], (api) =>
    api.workspaceAdmin.previewRemoval(profileId, query),
  );
  const action = useAction(async (api, { keys }: AccessLoss) => {
    await save(
      api,
      kept.filter((id) => keys.some((key) => key.id === id)),
    );
    close();
    // The person may be the one who is signed in.
    await revalidate();
  });

  return (
    <Stack gap="sm">
      {about && <Text size="sm">{about}</Text>}
      {children}
      <Loaded query={preview}>
        {(loss) => (
          <>
            <Consequences loss={loss} kept={kept} onKeep={setKept} />
            <Problem error={action.error} />
            <Group gap="xs" justify="flex-end">
              <Button variant="default" onClick={close}>
                Cancel
              </Button>
              <Button
                color={!query?.role || loss.keys.length > 0 ? 'red' : undefined}
                loading={action.isPending}
                disabled={disabled || preview.isFetching}
                onClick={() => action.mutate(loss)}
              >
                {submit}
              </Button>
            </Group>
          </>
        )}
      </Loaded>
    </Stack>
  );
}
