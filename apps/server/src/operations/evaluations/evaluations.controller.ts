import { routes } from '@cadenya/contract';
import { Controller } from '@nestjs/common';
import { idempotencyOf } from '../../engine/objectives/idempotency';
import { type Call, Route } from '../../platform/http/route';
import { EvaluationsService } from './evaluations.service';
import { TrialsService } from './trials.service';

const at = routes.evaluations;

@Controller()
export class EvaluationsController {
  constructor(
    private readonly evaluations: EvaluationsService,
    private readonly trials: TrialsService,
  ) {}

  @Route(at.list)
  list({ caller, query }: Call<typeof at.list>) {
    return this.evaluations.list(caller, query);
  }

  @Route(at.create)
  create({ caller, body, request }: Call<typeof at.create>) {
    return this.evaluations.create(caller, body, idempotencyOf({ request, body }, [caller.profileId]));
  }

  @Route(at.retrieve)
  retrieve({ caller, params }: Call<typeof at.retrieve>) {
    return this.evaluations.retrieve(caller, params.id);
  }

  @Route(at.cancel)
  cancel({ caller, params }: Call<typeof at.cancel>) {
    return this.evaluations.cancel(caller, params.id);
  }

  @Route(at.delete)
  delete({ caller, params }: Call<typeof at.delete>) {
    return this.evaluations.delete(caller, params.id);
  }

  @Route(at.compare)
  compare({ caller, params, query }: Call<typeof at.compare>) {
    return this.evaluations.compare(caller, params.id, query.baselineEvaluationId);
  }

  @Route(at.listTrials)
  listTrials({ caller, params, query }: Call<typeof at.listTrials>) {
    return this.trials.list(caller, params.id, query);
  }

  @Route(at.retrieveTrial)
  retrieveTrial({ caller, params }: Call<typeof at.retrieveTrial>) {
    return this.trials.retrieve(caller, params.evaluationId, params.id);
  }
}
