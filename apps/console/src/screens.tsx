import {
  BookOpenText,
  Bot,
  Boxes,
  Building2,
  FlaskRound,
  Inbox,
  LayoutDashboard,
  ListChecks,
  type LucideIcon,
  MessageCircle,
  MessagesSquare,
  Rocket,
  Wrench,
} from 'lucide-react';
import type { ComponentType } from 'react';
import { useRevalidator } from 'react-router';
import { apiKeys } from './access/api-keys';
import { members } from './access/members';
import { trustedEndpoints } from './access/trusted-endpoints';
import { workspaces } from './access/workspaces';
import { agents } from './agents/kinds';
import { AgentPage } from './agents/page';
import { pools } from './agents/pools';
import { AuditPage } from './audit/page';
import { type Account, type Place, usePlace } from './data';
import { EvaluationsPage } from './evaluations/results/list';
import { EvaluationPage } from './evaluations/results/page';
import { TrialPage } from './evaluations/results/trial-page';
import { CasePage } from './evaluations/suites/case-page';
import { suites } from './evaluations/suites/kinds';
import { SuitePage } from './evaluations/suites/page';
import { ApprovalsPage } from './objectives/approvals';
import { ObjectivesPage } from './objectives/list';
import { ObjectivePage } from './objectives/page';
import { HomePage } from './pages/home';
import { PasswordPage } from './pages/password';
import { StartPage } from './pages/start';
import type { Kind } from './resources/kind';
import { ResourcePage } from './resources/list';
import { MemoryLayerPage, memoryLayers } from './resources/memory';
import { models } from './resources/models';
import { providers } from './resources/providers';
import { SchedulePage } from './schedules/page';
import { TenantPage, TenantsPage } from './tenants/page';
import { SecretsPage } from './tool-sets/credentials/workspace-secrets';
import { NewToolSetPage, ToolSetPage, ToolSetsPage } from './tool-sets/page';
import { widgets } from './widgets/kind';

export interface Screen {
  path: string;
  Component: ComponentType;
  /** Its entry in the menu, if it has one. */
  label?: string;
  icon?: LucideIcon;
  /** Who is shown it, if not members and admins. The server decides what anyone may do. */
  for?: 'everyone' | 'admins';
}

const listOf = <T,>(kind: Kind<T> | ((place: Place, reloadSession: () => unknown) => Kind<T>)) =>
  function List() {
    const [place, { revalidate }] = [usePlace(), useRevalidator()];
    return <ResourcePage kind={typeof kind === 'function' ? kind(place, revalidate) : kind} />;
  };

/** Every page for people who are signed in, by its group in the menu. Settings share one entry, and have tabs. */
export const SCREENS: Record<string, Screen[]> = {
  Run: [
    { path: '/', label: 'Overview', icon: LayoutDashboard, Component: HomePage },
    { path: '/approvals', label: 'Approvals', icon: Inbox, for: 'everyone', Component: ApprovalsPage },
    { path: '/objectives', label: 'Objectives', icon: MessagesSquare, for: 'everyone', Component: ObjectivesPage },
    { path: '/objectives/:id', for: 'everyone', Component: ObjectivePage },
    { path: '/tenants', label: 'Tenants', icon: Building2, Component: TenantsPage },
    { path: '/tenants/:id', Component: TenantPage },
  ],
  Build: [
    { path: '/start', label: 'Get started', icon: Rocket, Component: StartPage },
    { path: '/agents', label: 'Agents', icon: Bot, Component: listOf(agents) },
    { path: '/agents/:id', Component: AgentPage },
    { path: '/agents/:agentId/schedules/:id', Component: SchedulePage },
    { path: '/tool-sets', label: 'Tool sets', icon: Wrench, Component: ToolSetsPage },
    { path: '/tool-sets/new', Component: NewToolSetPage },
    { path: '/tool-sets/:id', Component: ToolSetPage },
    { path: '/memory', label: 'Memory', icon: BookOpenText, Component: listOf(memoryLayers) },
    { path: '/memory/:id', Component: MemoryLayerPage },
    { path: '/pools', label: 'Pools', icon: Boxes, Component: listOf(pools) },
    { path: '/widgets', label: 'Widgets', icon: MessageCircle, Component: listOf(widgets) },
  ],
  Test: [
    { path: '/suites', label: 'Suites', icon: ListChecks, for: 'everyone', Component: listOf(suites) },
    { path: '/suites/:id', for: 'everyone', Component: SuitePage },
    { path: '/suites/:suiteId/cases/:id', for: 'everyone', Component: CasePage },
    { path: '/evaluations', label: 'Evaluations', icon: FlaskRound, for: 'everyone', Component: EvaluationsPage },
    { path: '/evaluations/:id', for: 'everyone', Component: EvaluationPage },
    { path: '/evaluations/:evaluationId/trials/:id', for: 'everyone', Component: TrialPage },
  ],
  Settings: [
    { path: '/providers', label: 'Providers', Component: listOf(providers) },
    { path: '/models', label: 'Models', Component: listOf(models) },
    { path: '/secrets', label: 'Secrets', Component: SecretsPage },
    { path: '/api-keys', label: 'API keys', Component: listOf(apiKeys) },
    { path: '/trusted-endpoints', label: 'Trusted endpoints', Component: listOf(trustedEndpoints) },
    { path: '/members', label: 'Members', for: 'admins', Component: listOf(members) },
    { path: '/workspaces', label: 'Workspaces', for: 'admins', Component: listOf(workspaces) },
    { path: '/audit', label: 'Audit trail', for: 'admins', Component: AuditPage },
  ],
  Person: [{ path: '/password', for: 'everyone', Component: PasswordPage }],
};

export const isFor = ({ role }: Account, screen: Screen) =>
  screen.for === 'everyone' || role === 'ROLE_ADMIN' || (role === 'ROLE_MEMBER' && !screen.for);

export const listedIn = (group: string, account: Account) =>
  SCREENS[group]!.filter((screen) => screen.label !== undefined && isFor(account, screen));
