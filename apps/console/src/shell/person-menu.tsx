import { Avatar, Menu, Text, UnstyledButton, useComputedColorScheme, useMantineColorScheme } from '@mantine/core';
import { ChevronsUpDown, KeyRound, LogOut, Moon, Sun } from 'lucide-react';
import { useState } from 'react';
import { Link, useRevalidator } from 'react-router';
import { sessions, useSession } from '../api';
import { Problem } from '../ui/page';

export function PersonMenu() {
  const { name, email } = useSession().person!;
  const { revalidate } = useRevalidator();
  const [problem, setProblem] = useState<unknown>();
  const { toggleColorScheme } = useMantineColorScheme({ keepTransitions: true });
  const isDark = useComputedColorScheme() === 'dark';
  return (
    <>
      <Problem error={problem} />
      <Menu position="top-start" width="target">
        <Menu.Target>
          <UnstyledButton className="person" aria-label={`Signed in as ${email}`}>
            <Avatar name={name} color="brand" size={26} aria-hidden />
            <Text size="sm" truncate flex={1}>
              {email}
            </Text>
            <ChevronsUpDown size={14} />
          </UnstyledButton>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item leftSection={isDark ? <Sun size={15} /> : <Moon size={15} />} onClick={toggleColorScheme}>
            {isDark ? 'Light theme' : 'Dark theme'}
          </Menu.Item>
          <Menu.Item leftSection={<KeyRound size={15} />} component={Link} to="/password">
            Password
          </Menu.Item>
          <Menu.Item
            leftSection={<LogOut size={15} />}
            onClick={() => void sessions.signOut().then(revalidate, setProblem)}
          >
            Sign out
          </Menu.Item>
        </Menu.Dropdown>
      </Menu>
    </>
  );
}
