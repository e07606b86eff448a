import { type DynamicModule, Module } from '@nestjs/common';
import { AgentsModule } from './catalog/agents/agents.module';
import { EmbeddingsModule } from './catalog/embeddings/embeddings.module';
import { FilesModule } from './catalog/files/files.module';
import { MemoryModule } from './catalog/memory/memory.module';
import { ModelsModule } from './catalog/models/models.module';
import { OAuthModule } from './catalog/oauth/oauth.module';
import { PoolsModule } from './catalog/pools/pools.module';
import { ReferencesModule } from './catalog/references/references.module';
import { SampleShopModule } from './catalog/sample-shop/sample-shop.module';
import { SecretsModule } from './catalog/secrets/secrets.module';
import { SnapshotsModule } from './catalog/snapshots/snapshots.module';
import { StdioServersModule } from './catalog/stdio-servers/stdio-servers.module';
import { ToolCallsModule } from './catalog/tool-calls/tool-calls.module';
import { ToolSetAuthModule } from './catalog/tool-set-auth/tool-set-auth.module';
import { ToolSetsModule } from './catalog/tool-sets/tool-sets.module';
import { TrustedEndpointsModule } from './catalog/trusted-endpoints/trusted-endpoints.module';
import { UploadsModule } from './catalog/uploads/uploads.module';
import { WorkspacesModule } from './catalog/workspaces/workspaces.module';
import { ConnectionsModule } from './channels/connections/connections.module';
import { McpModule } from './channels/mcp/mcp.module';
import { RestModule } from './channels/rest/rest.module';
import { SchedulesModule } from './channels/schedules/schedules.module';
import { WebhooksModule } from './channels/webhooks/webhooks.module';
import { WidgetsModule } from './channels/widgets/widgets.module';
import { BuiltInsModule } from './engine/built-ins/built-ins.module';
import { ContextModule } from './engine/context/context.module';
import { FeedModule } from './engine/feed/feed.module';
import { ForksModule } from './engine/forks/forks.module';
import { LogModule } from './engine/log/log.module';
import { ObjectivesModule } from './engine/objectives/objectives.module';
import { ReplaysModule } from './engine/replays/replays.module';
import { RunnerModule } from './engine/runner/runner.module';
import { SlotsModule } from './engine/slots/slots.module';
import { StreamsModule } from './engine/streams/streams.module';
import { SubAgentsModule } from './engine/sub-agents/sub-agents.module';
import { TurnTelemetryModule } from './engine/telemetry/turn-telemetry.module';
import { ToolboxModule } from './engine/toolbox/toolbox.module';
import { AccessModule } from './identity/access/access.module';
import { AccountsModule } from './identity/accounts/accounts.module';
import { ApiKeysModule } from './identity/api-keys/api-keys.module';
import { AuditModule } from './identity/audit/audit.module';
import { LimitsModule } from './identity/limits/limits.module';
import { MembersModule } from './identity/members/members.module';
import { PeopleModule } from './identity/people/people.module';
import { TenantsModule } from './identity/tenants/tenants.module';
import { BundlesModule } from './operations/bundles/bundles.module';
import { EvaluationsModule } from './operations/evaluations/evaluations.module';
import { HealthModule } from './operations/health/health.module';
import { InsightsModule } from './operations/insights/insights.module';
import { ModelTestsModule } from './operations/model-tests/model-tests.module';
import { OnboardingModule } from './operations/onboarding/onboarding.module';
import { RetentionModule } from './operations/retention/retention.module';
import { SuitesModule } from './operations/suites/suites.module';
import { WebModule } from './operations/web/web.module';
import { HttpModule } from './platform/http/http.module';
import { type Foundations, PlatformModule } from './platform/platform.module';
import { WorkersModule } from './platform/queues/workers.module';

const IDENTITY = [
  AccessModule,
  AccountsModule,
  ApiKeysModule,
  AuditModule,
  LimitsModule,
  MembersModule,
  PeopleModule,
  TenantsModule,
];

const CATALOG = [
  AgentsModule,
  EmbeddingsModule,
  MemoryModule,
  ModelsModule,
  OAuthModule,
  PoolsModule,
  ReferencesModule,
  SampleShopModule,
  SecretsModule,
  SnapshotsModule,
  StdioServersModule,
  ToolCallsModule,
  ToolSetAuthModule,
  ToolSetsModule,
  TrustedEndpointsModule,
  UploadsModule,
  FilesModule,
  WorkspacesModule,
];

const ENGINE = [
  BuiltInsModule,
  ContextModule,
  FeedModule,
  ForksModule,
  LogModule,
  ObjectivesModule,
  SlotsModule,
  ReplaysModule,
  StreamsModule,
  SubAgentsModule,
  TurnTelemetryModule,
  ToolboxModule,
];

const CHANNELS = [ConnectionsModule, McpModule, RestModule, SchedulesModule, WebhooksModule, WidgetsModule];

const OPERATIONS = [
  BundlesModule,
  EvaluationsModule,
  HealthModule,
  InsightsModule,
  ModelTestsModule,
  OnboardingModule,
  RetentionModule,
  SuitesModule,
  WebModule,
];

/** What only a process with the `worker` role runs: turns, the queues' processors and the sweeps. */
const WORK = [WorkersModule, RunnerModule];

/** The server, in layers. Each imports only those before it. */
@Module({})
export class AppModule {
  static on(foundations: Foundations): DynamicModule {
    const layers = [
      PlatformModule.on(foundations),
      HttpModule,
      ...IDENTITY,
      ...CATALOG,
      ...ENGINE,
      ...CHANNELS,
      ...OPERATIONS,
    ];
    return { module: AppModule, imports: foundations.settings.has('worker') ? [...layers, ...WORK] : layers };
  }
}
