import { Module } from '@nestjs/common';
import { SnapshotsModule } from '../../catalog/snapshots/snapshots.module';
import { TrustedEndpointsModule } from '../../catalog/trusted-endpoints/trusted-endpoints.module';
import { LogModule } from '../../engine/log/log.module';
import { AccountsModule } from '../../identity/accounts/accounts.module';
import { TelemetryModule } from '../../platform/telemetry/telemetry.module';
import { DeliveriesController } from './deliveries.controller';
import { DeliveriesService } from './deliveries.service';
import { WebhookSender } from './webhook-sender';
import { WebhooksWorker } from './webhooks.worker';

/** Delivers objectives' events to their agents' webhooks. */
@Module({
  imports: [AccountsModule, LogModule, SnapshotsModule, TelemetryModule, TrustedEndpointsModule],
  controllers: [DeliveriesController],
  providers: [DeliveriesService, WebhookSender, WebhooksWorker],
})
export class WebhooksModule {}
