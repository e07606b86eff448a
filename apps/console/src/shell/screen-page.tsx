import { Lock } from 'lucide-react';
import { NavLink, Navigate } from 'react-router';
import { usePlace } from '../data';
import { SCREENS, type Screen, isFor, listedIn } from '../screens';
import { Empty, Page } from '../ui/page';

/** A screen for those whose role it is for, under the tabs of Settings if it is one of those. */
export function ScreenPage({ screen }: { screen: Screen }) {
  const { account } = usePlace();
  if (!isFor(account, screen))
    return screen.path === '/' ? (
      <Navigate to="/approvals" replace />
    ) : (
      <Page title={screen.label ?? 'Not for your role'}>
        <Empty icon={Lock} title="Your role does not include this page">
          An admin can give you another role.
        </Empty>
      </Page>
    );
  return (
    <>
      {SCREENS.Settings!.includes(screen) && (
        <nav aria-label="Settings" className="settings">
          {listedIn('Settings', account).map(({ path, label }) => (
            <NavLink key={path} to={path}>
              {label}
            </NavLink>
          ))}
        </nav>
      )}
      <screen.Component />
    </>
  );
}
