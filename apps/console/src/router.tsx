import { Anchor, Text } from '@mantine/core';
import { Link, createBrowserRouter, useRouteError } from 'react-router';
import { pathOfWorkspace, rootPath, workspaceInAddress } from './address';
import { messageOf, sessions } from './api';
import { DevicePage, loadDevice } from './pages/device';
import { LinkPage } from './pages/link';
import { ResetPasswordPage } from './pages/reset-password';
import { SignInPage } from './pages/sign-in';
import { Panel, Splash } from './panel';
import { SCREENS } from './screens';
import { ScreenPage } from './shell/screen-page';
import { Shell } from './shell/shell';

function Problem({ title, text }: { title: string; text: string }) {
  return (
    <Panel title={title}>
      <Text>{text}</Text>
      <Anchor component={Link} to="/">
        Go to the console
      </Anchor>
    </Panel>
  );
}

const Failure = () => <Problem title="This page could not be loaded" text={messageOf(useRouteError())} />;

export const router = createBrowserRouter(
  [
    {
      id: 'root',
      loader: () => sessions.retrieve(),
      // A change of tab or step is not worth a request.
      shouldRevalidate: ({ currentUrl, nextUrl, defaultShouldRevalidate }) =>
        currentUrl.search === nextUrl.search && defaultShouldRevalidate,
      ErrorBoundary: Failure,
      HydrateFallback: Splash,
      children: [
        { path: 'sign-in', Component: SignInPage },
        { path: 'set-up', element: <LinkPage kind="set-up" /> },
        { path: 'invitation', element: <LinkPage kind="invitation" /> },
        { path: 'claim', element: <LinkPage kind="claim" /> },
        { path: 'reset-password', Component: ResetPasswordPage },
        { path: 'device', loader: loadDevice, Component: DevicePage },
        { path: 'reference', lazy: () => import('./reference/page') },
        {
          // Pages for people who are signed in.
          Component: Shell,
          children: Object.values(SCREENS).flatMap((screens) =>
            screens.map((screen) => ({ path: screen.path, element: <ScreenPage key={screen.path} screen={screen} /> })),
          ),
        },
        { path: '*', element: <Problem title="Page not found" text="There is nothing at this address." /> },
      ],
    },
  ],
  { basename: workspaceInAddress ? pathOfWorkspace(workspaceInAddress) : rootPath || '/' },
);
