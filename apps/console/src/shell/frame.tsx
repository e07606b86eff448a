import { AppShell, Badge, Burger, Group, NavLink, Stack } from '@mantine/core';
import { useDisclosure, useHotkeys } from '@mantine/hooks';
import { CodeXml, type LucideIcon, Settings } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import { Link, NavigationType, matchPath, useLocation, useNavigationType } from 'react-router';
import { usePlace } from '../data';
import { useAttention } from '../objectives/approvals';
import { listedIn } from '../screens';
import { Logo } from '../ui/logo';
import { preloadMarkdown } from '../ui/markdown';
import { PersonMenu } from './person-menu';
import './shell.css';
import { WorkspaceMenu } from './workspace-menu';

function WaitingCount() {
  const waiting = useAttention().data?.pendingApprovals ?? 0;
  return waiting > 0 && <Badge color="orange">{waiting}</Badge>;
}

interface EntryProps {
  label?: string;
  icon?: LucideIcon;
  /** It leads to the first, and is marked while any is on show. */
  paths: string[];
}

function Entry({ label, icon: Icon, paths }: EntryProps) {
  const { pathname } = useLocation();
  const isCurrent = paths.some((path) => matchPath({ path, end: path === '/' }, pathname));
  return (
    <NavLink
      component={Link}
      to={paths[0]!}
      label={label}
      aria-current={isCurrent ? 'page' : undefined}
      leftSection={Icon && <Icon size={17} />}
      rightSection={paths[0] === '/approvals' && <WaitingCount />}
    />
  );
}

/** A new page starts at its top. Going back keeps the browser's own place. */
function useScrollToTop() {
  const [{ pathname }, how] = [useLocation(), useNavigationType()];
  const last = useRef(pathname);
  useEffect(() => {
    if (last.current !== pathname && how !== NavigationType.Pop) scrollTo(0, 0);
    last.current = pathname;
  }, [pathname, how]);
}

/** The menu beside a page, which a phone keeps behind a button. */
export function Frame({ children }: { children: ReactNode }) {
  const { account } = usePlace();
  const [opened, { toggle, close }] = useDisclosure();
  const main = useRef<HTMLElement>(null);
  const settings = listedIn('Settings', account).map(({ path }) => path);
  useScrollToTop();
  useEffect(preloadMarkdown, []);
  useHotkeys([['Escape', close, { preventDefault: false }]]);

  return (
    <AppShell
      header={{ height: { base: 52, sm: 0 } }}
      navbar={{ width: 228, breakpoint: 'sm', collapsed: { mobile: !opened } }}
      padding={{ base: 'md', sm: 'xl' }}
    >
      <AppShell.Header hiddenFrom="sm">
        <Group h="100%" px="md" wrap="nowrap">
          <Burger opened={opened} onClick={toggle} size="sm" aria-label="Menu" aria-expanded={opened} />
          <Logo />
        </Group>
      </AppShell.Header>
      <AppShell.Navbar
        aria-label="Main"
        className="menu"
        data-opened={opened}
        onClick={({ target }) => (target as Element).closest('a') && close()}
      >
        <button type="button" className="skip" onClick={() => main.current!.focus()}>
          Skip to the page
        </button>
        <Group visibleFrom="sm" px={6} pt={4}>
          <Logo />
        </Group>
        <WorkspaceMenu />
        {['Run', 'Build', 'Test'].map((group) => (
          <Stack key={group} gap={1}>
            {listedIn(group, account).map(({ path, label, icon }) => (
              <Entry key={path} paths={[path]} label={label} icon={icon} />
            ))}
          </Stack>
        ))}
        <Stack gap={1} mt="auto">
          {settings.length > 0 && <Entry paths={settings} label="Settings" icon={Settings} />}
          <Entry paths={['/reference']} label="API reference" icon={CodeXml} />
          <PersonMenu />
        </Stack>
      </AppShell.Navbar>
      <AppShell.Main ref={main} tabIndex={-1}>
        {children}
      </AppShell.Main>
    </AppShell>
  );
}
