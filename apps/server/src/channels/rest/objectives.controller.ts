import { routes } from '@cadenya/contract';
import { Controller } from '@nestjs/common';
import { Forks } from '../../engine/forks/forks';
import { ContextService } from '../../engine/objectives/context.service';
import { EventsService } from '../../engine/objectives/events.service';
import { FeedbackService } from '../../engine/objectives/feedback.service';
import { idempotencyOf } from '../../engine/objectives/idempotency';
import { ObjectivesService } from '../../engine/objectives/objectives.service';
import { SteeringService } from '../../engine/objectives/steering.service';
import { ToolCallsService } from '../../engine/objectives/tool-calls.service';
import { Transcripts } from '../../engine/replays/transcripts';
import { download } from '../../platform/http/download';
import { type Call, Route } from '../../platform/http/route';

const api = routes.objectives;

@Controller()
export class ObjectivesController {
  constructor(
    private readonly context: ContextService,
    private readonly events: EventsService,
    private readonly feedback: FeedbackService,
    private readonly forks: Forks,
    private readonly steering: SteeringService,
    private readonly objectives: ObjectivesService,
    private readonly calls: ToolCallsService,
    private readonly transcripts: Transcripts,
  ) {}

  @Route(api.list)
  list({ caller, query }: Call<typeof api.list>) {
    return this.objectives.list(caller, query);
  }

  @Route(api.create)
  create({ caller, body, request }: Call<typeof api.create>) {
    return this.objectives.create(caller, body, idempotencyOf({ request, body }, [caller.profileId]));
  }

  @Route(api.retrieve)
  retrieve({ caller, params }: Call<typeof api.retrieve>) {
    return this.objectives.retrieve(caller, params.id);
  }

  @Route(api.retrieveTranscript)
  retrieveTranscript({ caller, params }: Call<typeof api.retrieveTranscript>) {
    return this.transcripts.retrieve(caller, params.id);
  }

  @Route(api.continue)
  continue({ caller, params, body, request }: Call<typeof api.continue>) {
    return this.steering.continue(caller, params.id, body, idempotencyOf({ request, body }, [caller.profileId]));
  }

  @Route(api.retry)
  retry({ caller, params, body }: Call<typeof api.retry>) {
    return this.steering.retry(caller, params.id, body);
  }

  @Route(api.fork)
  fork({ caller, params, body, request }: Call<typeof api.fork>) {
    const key = idempotencyOf({ request, body: { ...body, id: params.id } }, [caller.profileId]);
    return this.forks.create(caller, params.id, body, key);
  }

  @Route(api.dismissFailure)
  dismissFailure({ caller, params }: Call<typeof api.dismissFailure>) {
    return this.steering.dismissFailure(caller, params.id);
  }

  @Route(api.interrupt)
  interrupt({ caller, params }: Call<typeof api.interrupt>) {
    return this.steering.interrupt(caller, params.id);
  }

  @Route(api.cancel)
  cancel({ caller, params, body }: Call<typeof api.cancel>) {
    return this.steering.cancel(caller, params.id, body);
  }

  @Route(api.compact)
  compact({ caller, params, body }: Call<typeof api.compact>) {
    return this.steering.compact(caller, params.id, body);
  }

  @Route(api.setSecrets)
  setSecrets({ caller, params, body }: Call<typeof api.setSecrets>) {
    return this.steering.setSecrets(caller, params.id, body);
  }

  @Route(api.listQueuedActions)
  listQueuedActions({ caller, params, query }: Call<typeof api.listQueuedActions>) {
    return this.steering.listActions(caller, params.id, query);
  }

  @Route(api.removeQueuedAction)
  removeQueuedAction({ caller, params }: Call<typeof api.removeQueuedAction>) {
    return this.steering.removeAction(caller, params.objectiveId, params.id);
  }

  @Route(api.listTools)
  listTools({ caller, params, query }: Call<typeof api.listTools>) {
    return this.context.listTools(caller, params.id, query);
  }

  @Route(api.listContextWindows)
  listContextWindows({ caller, params, query }: Call<typeof api.listContextWindows>) {
    return this.context.listWindows(caller, params.id, query);
  }

  @Route(api.retrieveDiagnostics)
  retrieveDiagnostics({ caller, params }: Call<typeof api.retrieveDiagnostics>) {
    return this.context.diagnostics(caller, params.id);
  }

  @Route(api.listFeedback)
  listFeedback({ caller, params, query }: Call<typeof api.listFeedback>) {
    return this.feedback.listOfObjective(caller, params.id, query);
  }

  @Route(api.createFeedback)
  createFeedback({ caller, params, body }: Call<typeof api.createFeedback>) {
    return this.feedback.create(caller, params.id, body);
  }

  @Route(routes.agents.listFeedback)
  listAgentFeedback({ caller, params, query }: Call<typeof routes.agents.listFeedback>) {
    return this.feedback.listOfAgent(caller, params.id, query);
  }

  @Route(api.downloadMedia)
  downloadMedia({ caller: { store, file }, reply }: Call<typeof api.downloadMedia>) {
    return download(reply, file, store.read(file));
  }

  @Route(api.createAndStream)
  createAndStream(call: Call<typeof api.createAndStream>) {
    return this.events.createAndStream(call);
  }

  @Route(api.listEvents)
  listEvents({ caller, params, query }: Call<typeof api.listEvents>) {
    return this.events.list(caller, params.id, query);
  }

  @Route(api.streamEvents)
  streamEvents(call: Call<typeof api.streamEvents>) {
    return this.events.stream(call);
  }

  @Route(api.listToolCalls)
  listToolCalls({ caller, params, query }: Call<typeof api.listToolCalls>) {
    return this.calls.list(caller, params.id, query);
  }

  @Route(api.retrieveToolCall)
  retrieveToolCall({ caller, params }: Call<typeof api.retrieveToolCall>) {
    return this.calls.retrieve(caller, params.objectiveId, params.id);
  }

  @Route(api.approveToolCall)
  approveToolCall({ caller, params, body }: Call<typeof api.approveToolCall>) {
    return this.calls.approve(caller, params.objectiveId, params.id, body);
  }

  @Route(api.setToolCallContent)
  setToolCallContent({ caller, params, body }: Call<typeof api.setToolCallContent>) {
    return this.calls.setContent(caller, params.objectiveId, params.id, body);
  }

  @Route(api.dismissToolCall)
  dismissToolCall({ caller, params, body }: Call<typeof api.dismissToolCall>) {
    return this.calls.dismiss(caller, params.objectiveId, params.id, body);
  }

  @Route(api.denyToolCall)
  denyToolCall({ caller, params, body }: Call<typeof api.denyToolCall>) {
    return this.calls.deny(caller, params.objectiveId, params.id, body);
  }

  @Route(api.approveToolCalls)
  approveToolCalls({ caller, params, body }: Call<typeof api.approveToolCalls>) {
    return this.calls.approveBatch(caller, params.id, body);
  }

  @Route(api.denyToolCalls)
  denyToolCalls({ caller, params, body }: Call<typeof api.denyToolCalls>) {
    return this.calls.denyBatch(caller, params.id, body);
  }
}
