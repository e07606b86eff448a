import { Alert, Stack } from '@mantine/core';
import { useState } from 'react';
import { sessions } from '../api';
import { Password } from '../entry';
import { Form } from '../form';
import { Page } from '../ui/page';

export function PasswordPage() {
  const [changed, setChanged] = useState(false);

  async function change(field: (name: string) => string) {
    await sessions.changePassword({ currentPassword: field('current'), newPassword: field('new') });
    setChanged(true);
  }

  return (
    <Page title="Password">
      <Stack maw={400}>
        {changed ? (
          <Alert>Your password is changed, and your other browsers are signed out.</Alert>
        ) : (
          <Form submit="Change password" action={change}>
            <Password name="current" label="Current password" />
            <Password name="new" label="New password" isNew />
          </Form>
        )}
      </Stack>
    </Page>
  );
}
