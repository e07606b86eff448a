import { insightRoutes as api, routes } from '@cadenya/contract';
import { Controller } from '@nestjs/common';
import { type Call, Route } from '../../platform/http/route';
import { Approvals } from './approvals';
import { ModelCalls } from './model-calls';
import { PolicyPreview } from './policy-preview';
import { Statistics } from './statistics';
import { ToolTrials } from './tool-trials';
import { VariationComparison } from './variation-comparison';

@Controller()
export class InsightsController {
  constructor(
    private readonly approvals: Approvals,
    private readonly comparison: VariationComparison,
    private readonly modelCalls: ModelCalls,
    private readonly policies: PolicyPreview,
    private readonly statistics: Statistics,
    private readonly trials: ToolTrials,
  ) {}

  @Route(api.retrieveStatistics)
  async retrieveStatistics({ caller, query }: Call<typeof api.retrieveStatistics>) {
    return { buckets: await this.statistics.buckets(caller, query) };
  }

  @Route(routes.agents.compareVariations)
  async compareVariations({ caller, params, query }: Call<typeof routes.agents.compareVariations>) {
    return { variations: await this.comparison.compare(caller, params.id, query) };
  }

  @Route(api.retrieveAttention)
  retrieveAttention({ caller }: Call<typeof api.retrieveAttention>) {
    return this.statistics.attention(caller);
  }

  @Route(api.retrieveCosts)
  retrieveCosts({ caller, params }: Call<typeof api.retrieveCosts>) {
    return this.modelCalls.costs(caller, params.id);
  }

  @Route(api.retrieveModelRequests)
  async retrieveModelRequests({ caller, params }: Call<typeof api.retrieveModelRequests>) {
    return { requests: await this.modelCalls.requests(caller, params.objectiveId, params.id) };
  }

  @Route(api.listApprovals)
  listApprovals({ caller, query }: Call<typeof api.listApprovals>) {
    return this.approvals.list(caller, query);
  }

  @Route(api.previewToolSet)
  previewToolSet({ caller, params, body }: Call<typeof api.previewToolSet>) {
    return this.policies.preview(caller, params.id, body);
  }

  @Route(api.tryTool)
  tryTool({ caller, params, body }: Call<typeof api.tryTool>) {
    return this.trials.run(caller, params.toolSetId, params.id, body);
  }
}
