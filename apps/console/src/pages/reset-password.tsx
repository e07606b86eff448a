import { Text } from '@mantine/core';
import { useLocation, useNavigate } from 'react-router';
import { sessions } from '../api';
import { Password } from '../entry';
import { Form } from '../form';
import { ConsoleLink, Panel } from '../panel';

export function ResetPasswordPage() {
  const [token, navigate] = [useLocation().hash.slice(1), useNavigate()];

  async function reset(field: (name: string) => string) {
    await sessions.resetPassword({ token, newPassword: field('password') });
    await navigate('/sign-in', { replace: true, state: { notice: 'Your password is saved. Sign in with it.' } });
  }

  if (!token) {
    return (
      <Panel title="This link cannot be used">
        <Text>Its end is missing. Copy the whole link, or ask an admin for a new one.</Text>
        <ConsoleLink>Back to sign in</ConsoleLink>
      </Panel>
    );
  }
  return (
    <Panel title="Choose a new password">
      <Form submit="Save, then sign in" action={reset}>
        <Password label="New password" isNew />
      </Form>
      <ConsoleLink>Back to sign in</ConsoleLink>
    </Panel>
  );
}
