import { routes } from '@cadenya/contract';
import { Controller } from '@nestjs/common';
import { ApiError } from '../../platform/http/api-error';
import { Route } from '../../platform/http/route';

@Controller()
export class EvaluationsController {
  @Route(routes.evaluations.list)
  list(): never {
    throw new ApiError('unavailable', 'Evaluations are not ready.');
  }

  @Route(routes.evaluations.create)
  create(): never {
    throw new ApiError('unavailable', 'Evaluations are not ready.');
  }

  @Route(routes.evaluations.retrieve)
  retrieve(): never {
    throw new ApiError('unavailable', 'Evaluations are not ready.');
  }

  @Route(routes.evaluations.cancel)
  cancel(): never {
    throw new ApiError('unavailable', 'Evaluations are not ready.');
  }

  @Route(routes.evaluations.delete)
  delete(): never {
    throw new ApiError('unavailable', 'Evaluations are not ready.');
  }

  @Route(routes.evaluations.compare)
  compare(): never {
    throw new ApiError('unavailable', 'Evaluations are not ready.');
  }

  @Route(routes.evaluations.listTrials)
  listTrials(): never {
    throw new ApiError('unavailable', 'Evaluations are not ready.');
  }

  @Route(routes.evaluations.retrieveTrial)
  retrieveTrial(): never {
    throw new ApiError('unavailable', 'Evaluations are not ready.');
  }
}
