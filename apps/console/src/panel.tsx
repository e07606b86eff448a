import { Anchor, Center, Container, Paper, Stack, Title } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { Logo } from './ui/logo';

/** A page with one job, outside the console's shell. */
export function Panel({ title, children }: { title: string; children: ReactNode }) {
  return (
    <Container component="main" size={460} py="10vh">
      <title>{`${title} · Cadenya`}</title>
      <Center mb="lg">
        <Logo />
      </Center>
      <Paper withBorder shadow="xs" p="xl">
        <Stack>
          <Title size="h3">{title}</Title>
          {children}
        </Stack>
      </Paper>
    </Container>
  );
}

/** The same as the page shows before its script has loaded. */
export const Splash = () => <p className="splash">Loading Cadenya…</p>;

/** So that no such page is a dead end. Someone who is not signed in is asked to. */
export const ConsoleLink = ({ children = 'Go to the console' }: { children?: string }) => (
  <Anchor component={Link} to="/" size="sm" ta="center">
    {children}
  </Anchor>
);
