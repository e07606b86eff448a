import { Alert } from '@mantine/core';
import { Navigate, type To, useLocation } from 'react-router';
import { useSession } from '../api';
import { Entry } from '../entry';
import { Panel } from '../panel';

export function SignInPage() {
  // From the router's state and never the URL, so that no link can choose where a person lands.
  const state = useLocation().state as { from?: To; notice?: string } | null;
  if (useSession().person) return <Navigate to={state?.from ?? '/'} replace />;
  return (
    <Panel title="Sign in">
      {state?.notice && <Alert role="status">{state.notice}</Alert>}
      <Entry />
    </Panel>
  );
}
