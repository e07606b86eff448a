import { ApiError } from '@cadenya/sdk';
import { Button, Text } from '@mantine/core';
import { useEffect, useState } from 'react';
import { Link, useLocation } from 'react-router';
import { sessions, useSession } from '../api';
import { Entry } from '../entry';
import { Form } from '../form';
import { ConsoleLink, Panel } from '../panel';
import { useChosenAccount } from '../shell/chosen';
import { explain } from '../ui/explain';
import { Loading } from '../ui/page';

const WORDING = {
  'set-up': {
    title: () => 'Set up this server',
    intro: "You will be the admin of the operator's account.",
    verb: 'set up',
    done: 'The server is set up',
    next: 'This link no longer works. From now on, sign in with your email address and password.',
  },
  invitation: {
    title: (name: string) => `Join ${name}`,
    intro: 'An admin of this account has invited you.',
    verb: 'join',
    done: 'You have joined',
    next: 'From now on, sign in with your email address and password.',
  },
  claim: {
    title: (name: string) => `Claim ${name}`,
    intro: 'Claiming keeps everything in this workspace, lifts its limits and ends its temporary key.',
    verb: 'claim',
    done: 'The workspace is yours',
    next: 'Its temporary key has ended. To carry on in a terminal, run "cadenya auth login".',
  },
};

type Props = { kind: keyof typeof WORDING };
type Found = { link?: Awaited<ReturnType<typeof sessions.inspectLink>>; problem?: string; mayPass?: boolean };

/** The page behind a one-time link, whose token is the fragment. */
export function LinkPage({ kind }: Props) {
  const token = useLocation().hash.slice(1) || 'missing';
  return <LinkFlow key={token} kind={kind} token={token} />;
}

function LinkFlow({ kind, token }: Props & { token: string }) {
  const { title, intro, verb, done, next } = WORDING[kind];
  const { person } = useSession();
  const [, choose] = useChosenAccount();
  const [{ link, problem, mayPass }, setFound] = useState<Found>({});
  const [used, setUsed] = useState(false);

  // Not a loader, which would run again once the link is used and find it dead.
  useEffect(() => {
    sessions.inspectLink({ token }).then(
      (found) => setFound({ link: found }),
      (error: unknown) =>
        setFound({ problem: explain(error), mayPass: !(error instanceof ApiError && error.status === 400) }),
    );
  }, [token]);

  if (problem) {
    return (
      <Panel title={mayPass ? 'This link could not be checked' : 'This link cannot be used'}>
        <Text>{problem}</Text>
        {mayPass && <Button onClick={() => location.reload()}>Try again</Button>}
        <ConsoleLink />
      </Panel>
    );
  }
  if (!link)
    return (
      <Panel title="Checking this link">
        <Loading />
      </Panel>
    );
  if (used) {
    return (
      <Panel title={done}>
        <Text>{next}</Text>
        <Button component={Link} to="/" disabled={!person}>
          Open the console
        </Button>
      </Panel>
    );
  }

  const finish = () => {
    choose(link.accountId);
    setUsed(true);
  };
  return (
    <Panel title={title(link.accountName)}>
      <Text>{intro}</Text>
      {person ? (
        <>
          <Form
            submit={`${verb[0]!.toUpperCase()}${verb.slice(1)} as ${person.email}`}
            action={() => sessions.acceptLink({ token }).then(finish)}
          />
          <Form submit="Sign out" variant="default" action={() => sessions.signOut()} />
          <ConsoleLink />
        </>
      ) : (
        <Entry pass={{ token }} email={link.email} signUpLabel={`Create account and ${verb}`} onSignUp={finish} />
      )}
    </Panel>
  );
}
