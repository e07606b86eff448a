import { Alert, Button, Stack } from '@mantine/core';
import { type ReactNode, useRef, useState } from 'react';
import { useRevalidator } from 'react-router';
import { explain } from './ui/explain';

interface Props {
  submit: string;
  variant?: 'filled' | 'default' | 'subtle';
  /** Given a reader of the form's fields by name. */
  action: (field: (name: string) => string) => Promise<unknown>;
  children?: ReactNode;
}

/** Runs its action, then reloads the page's data. If it fails, it says why and keeps what was typed. */
export function Form({ submit, variant, action, children }: Props) {
  const [{ busy, problem }, setState] = useState<{ busy?: boolean; problem?: string }>({});
  const inFlight = useRef(false);
  const { revalidate } = useRevalidator();

  async function run(data: FormData) {
    if (inFlight.current) return;
    inFlight.current = true;
    setState({ busy: true });
    try {
      await action((name) => data.get(name) as string);
      await revalidate();
      setState({});
    } catch (error) {
      setState({ problem: explain(error) });
    }
    inFlight.current = false;
  }

  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        void run(new FormData(event.currentTarget));
      }}
    >
      <Stack>
        {children}
        {problem && <Alert color="red">{problem}</Alert>}
        <Button type="submit" variant={variant} loading={busy}>
          {submit}
        </Button>
      </Stack>
    </form>
  );
}
