import { Alert, Button, Checkbox, Code, NativeSelect, Stack, Text, TextInput } from '@mantine/core';
import { useState } from 'react';
import { type LoaderFunctionArgs, Form as Search, useLoaderData } from 'react-router';
import { sessions, useSession } from '../api';
import { Entry } from '../entry';
import { Form } from '../form';
import { ConsoleLink, Panel } from '../panel';
import { optionsOf } from '../resources/fields';
import { useChosenAccount } from '../shell/chosen';
import { explain } from '../ui/explain';

type Device = Awaited<ReturnType<typeof sessions.inspectDevice>> & { userCode: string };
type Answer = 'approved' | 'refused';

export async function loadDevice({ request }: LoaderFunctionArgs): Promise<{ device?: Device; problem?: string }> {
  const userCode = new URL(request.url).searchParams.get('code');
  try {
    return userCode ? { device: { ...(await sessions.inspectDevice({ userCode })), userCode } } : {};
  } catch (error) {
    return { problem: explain(error) };
  }
}

export function DevicePage() {
  const { device, problem } = useLoaderData<typeof loadDevice>();
  const { person } = useSession();
  const [, choose] = useChosenAccount();
  const [answer, setAnswer] = useState<Answer>();

  if (answer) {
    return (
      <Panel title={`Device ${answer}`}>
        <Text>You can close this tab and go back to your terminal.</Text>
        <ConsoleLink />
      </Panel>
    );
  }
  if (!device) {
    return (
      <Panel title="Log a device in">
        <Search>
          <Stack>
            <TextInput
              name="code"
              label="The code in your terminal"
              description="“cadenya auth login” shows one, which lasts 15 minutes."
              autoComplete="off"
              required
              withAsterisk={false}
            />
            {problem && <Alert color="red">{problem}</Alert>}
            <Button type="submit">Continue</Button>
          </Stack>
        </Search>
        <ConsoleLink />
      </Panel>
    );
  }
  const { userCode, deviceName, claims } = device;
  return (
    <Panel title={`Log in on ${deviceName}`}>
      <Text>
        Go on only if you started this login yourself, and your terminal shows <Code>{userCode.toUpperCase()}</Code>.
      </Text>
      {claims && <Text>This also claims the temporary workspace “{claims.accountName}” and ends its key.</Text>}
      {person ? (
        <Approval device={device} onAnswer={setAnswer} />
      ) : (
        <Entry
          pass={claims && { userCode }}
          signUpLabel={claims && 'Create account and claim'}
          onSignUp={() => choose(claims?.accountId ?? '')}
        />
      )}
    </Panel>
  );
}

function Approval({ device: { userCode, claims }, onAnswer }: { device: Device; onAnswer: (answer: Answer) => void }) {
  const { accounts, person } = useSession();
  const [chosen, choose] = useChosenAccount();
  const [unticked, setUnticked] = useState<string[]>([]);
  const account = claims ? undefined : (accounts.find(({ id }) => id === chosen) ?? accounts[0]);
  const all = account?.workspaces.map(({ id }) => id) ?? [];
  const ticked = all.filter((id) => !unticked.includes(id));

  async function approve() {
    if (!claims && all.length === 0) throw new Error('You are in no workspace here yet. Ask an admin to add you.');
    if (account && ticked.length === 0) throw new Error('Choose at least one workspace.');
    const workspaceIds = ticked.length < all.length ? ticked : undefined;
    await sessions.approveDevice({ userCode, accountId: claims?.accountId ?? account!.id, workspaceIds });
    onAnswer('approved');
  }

  return (
    <>
      <Form submit="Approve" action={approve}>
        {account && accounts.length > 1 && (
          <NativeSelect
            label="Account"
            data={optionsOf(accounts)}
            value={account.id}
            onChange={(event) => choose(event.target.value)}
          />
        )}
        {account && (
          <Checkbox.Group
            label="It will act as you in"
            value={ticked}
            onChange={(ids) => setUnticked(all.filter((id) => !ids.includes(id)))}
          >
            {account.workspaces.map(({ id, name }) => (
              <Checkbox key={id} value={id} label={name} mt="xs" />
            ))}
          </Checkbox.Group>
        )}
      </Form>
      <Form
        submit="Refuse"
        variant="default"
        action={() => sessions.denyDevice({ userCode }).then(() => onAnswer('refused'))}
      />
      <Text size="sm" c="dimmed" ta="center" mb={-12} className="prose">
        Signed in as {person!.email}
      </Text>
      <Form submit="Sign out" variant="subtle" action={() => sessions.signOut()} />
    </>
  );
}
