import { Anchor, Code, List, Text, TextInput } from '@mantine/core';
import { useState } from 'react';
import { sessions, useSession } from './api';
import { Form } from './form';

const required = { required: true, withAsterisk: false };

export function Password({ name = 'password', label = 'Password', isNew = false }) {
  const forNew = { description: 'At least 10 characters.', minLength: 10, autoComplete: 'new-password' };
  const rules = isNew ? forNew : { autoComplete: 'current-password' };
  return <TextInput type="password" name={name} label={label} maxLength={128} {...required} {...rules} />;
}

/** The server sends no mail, so every way back in starts with someone else, or at the server. */
const SignInHelp = () => (
  <Text component="details" size="sm" c="dimmed">
    <summary>Cannot sign in?</summary>
    <List size="sm" spacing={6} mt="xs">
      <List.Item>
        For an invitation or a new password, ask an admin. They make the link in Settings, under Members.
      </List.Item>
      <List.Item>If this server is new, open the set-up link that it printed when it started.</List.Item>
      <List.Item>
        If you run this server, start it once with <Code>CADENYA_RESET_PASSWORD</Code> set to your email address. It
        prints a link.
      </List.Item>
    </List>
  </Text>
);

interface Props {
  /** What lets a new person sign up while sign-up is closed. */
  pass?: { token: string } | { userCode: string };
  email?: string;
  signUpLabel?: string;
  onSignUp?: () => void;
}

/** Signs a person in, or up where that is allowed. */
export function Entry({ pass, email, signUpLabel = 'Create account', onSignUp }: Props) {
  const { signUpOpen } = useSession();
  const [isNew, setIsNew] = useState(pass !== undefined);

  async function enter(field: (name: string) => string) {
    const login = { email: field('email'), password: field('password') };
    if (!isNew) return sessions.signIn(login);
    await sessions.signUp({ name: field('name'), ...login, ...pass });
    onSignUp?.();
  }

  return (
    <>
      <Form submit={isNew ? signUpLabel : 'Sign in'} action={enter}>
        {isNew && <TextInput name="name" label="Name" autoComplete="name" maxLength={64} {...required} />}
        <TextInput type="email" name="email" label="Email" autoComplete="username" defaultValue={email} {...required} />
        <Password isNew={isNew} />
      </Form>
      {(pass || signUpOpen) && (
        <Anchor component="button" size="sm" onClick={() => setIsNew(!isNew)}>
          {isNew ? 'I have an account on this server' : 'I am new here'}
        </Anchor>
      )}
      {!isNew && <SignInHelp />}
    </>
  );
}
