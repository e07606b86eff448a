import { ObjectiveLog, Sealer } from '@cadenya/store';
import { type DynamicModule, Module, type Type } from '@nestjs/common';
import { APP_FILTER, APP_GUARD } from '@nestjs/core';
import { AuthGuard } from './accounts/auth.guard';
import { accountsFeature } from './accounts/feature';
import { agentsFeature } from './agents/feature';
import { auditFeature } from './audit/feature';
import { discoveryFeature } from './discovery/feature';
import { gatewayFeature } from './gateway/feature';
import { HealthController } from './health/health.controller';
import { ErrorFilter } from './http/error.filter';
import { insightsFeature } from './insights/feature';
import { liveFeature } from './live/feature';
import { memoryFeature } from './memory/feature';
import { modelsFeature } from './models/feature';
import { oauthFeature } from './oauth/feature';
import { objectivesFeature } from './objectives/feature';
import { Database } from './platform/database';
import type { Feature } from './platform/feature';
import { Log } from './platform/log';
import { PublicAddress } from './platform/public-address';
import { queueModules } from './platform/queues';
import { Sweeper, Sweeps } from './platform/sweeper';
import { runnerFeature } from './runner/feature';
import { SampleShop } from './sample-shop/sample-shop';
import { SampleShopController } from './sample-shop/sample-shop.controller';
import { schedulesFeature } from './schedules/feature';
import { secretsFeature } from './secrets/feature';
import { Settings } from './settings';
import { subAgentsFeature } from './sub-agents/feature';
import { telemetryProvider } from './telemetry/provider';
import { tenantsFeature } from './tenants/feature';
import { toolSetsFeature } from './tool-sets/feature';
import { trustedEndpointsFeature } from './trusted-endpoints/feature';
import { uploadsFeature } from './uploads/feature';
import { webFeature } from './web/feature';
import { webhooksFeature } from './webhooks/feature';
import { widgetsFeature } from './widgets/feature';

const FEATURES: Feature[] = [
  accountsFeature,
  webFeature,
  auditFeature,
  trustedEndpointsFeature,
  uploadsFeature,
  secretsFeature,
  toolSetsFeature,
  modelsFeature,
  agentsFeature,
  memoryFeature,
  schedulesFeature,
  subAgentsFeature,
  objectivesFeature,
  liveFeature,
  webhooksFeature,
  runnerFeature,
  oauthFeature,
  gatewayFeature,
  widgetsFeature,
  tenantsFeature,
  discoveryFeature,
  insightsFeature,
  { workers: [Sweeper], services: [Sweeps] },
];

/** What is made before Nest starts, because starting may fail on it. */
export interface Foundations {
  settings: Settings;
  logger: Log;
  database: Database;
  log: ObjectiveLog;
  sealer: Sealer;
}

@Module({})
export class AppModule {
  static on({ settings, logger, database, log, sealer }: Foundations): DynamicModule {
    const when = (role: 'api' | 'worker', types: Type[] = []) => (settings.has(role) ? types : []);
    return {
      module: AppModule,
      imports: queueModules(settings, database.address),
      controllers: [
        HealthController,
        SampleShopController,
        ...FEATURES.flatMap(({ controllers }) => when('api', controllers)),
      ],
      providers: [
        { provide: Settings, useValue: settings },
        { provide: Log, useValue: logger },
        { provide: Database, useValue: database },
        { provide: ObjectiveLog, useValue: log },
        { provide: Sealer, useValue: sealer },
        { provide: APP_GUARD, useClass: AuthGuard },
        { provide: APP_FILTER, useClass: ErrorFilter },
        PublicAddress,
        telemetryProvider,
        SampleShop,
        ...FEATURES.flatMap(({ services, workers }) => [...services, ...when('worker', workers)]),
      ],
    };
  }
}
