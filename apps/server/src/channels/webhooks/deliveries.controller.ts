import { routes } from '@cadenya/contract';
import { Controller } from '@nestjs/common';
import { type Call, Route } from '../../platform/http/route';
import { DeliveriesService } from './deliveries.service';

const api = routes.agents;

@Controller()
export class DeliveriesController {
  constructor(private readonly deliveries: DeliveriesService) {}

  @Route(api.listWebhookDeliveries)
  list({ caller, params, query }: Call<typeof api.listWebhookDeliveries>) {
    return this.deliveries.list(caller, params.id, query);
  }

  @Route(api.retrieveWebhookDelivery)
  retrieve({ caller, params }: Call<typeof api.retrieveWebhookDelivery>) {
    return this.deliveries.retrieve(caller, params.agentId, params.id);
  }

  @Route(api.resendWebhookDelivery)
  resend({ caller, params }: Call<typeof api.resendWebhookDelivery>) {
    return this.deliveries.resend(caller, params.agentId, params.id);
  }
}
