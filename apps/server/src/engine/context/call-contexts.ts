import { Sealer } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { Files } from '../../catalog/files/files';
import type { CallContext } from '../../catalog/tool-calls/tool-caller';
import { openSecrets } from '../log/objective-secrets';
import type { ObjectiveContext } from './turn-context';

/** Says on whose behalf an objective calls its tools. */
@Injectable()
export class CallContexts {
  constructor(
    private readonly files: Files,
    private readonly sealer: Sealer,
  ) {}

  of({ objective, view, snapshot }: ObjectiveContext): CallContext {
    const { id, externalId, labels, agentId, setup } = objective;
    return {
      view,
      subjectId: objective.subjectId,
      pins: setup.pinnedParameters,
      secrets: () => openSecrets(this.sealer, objective),
      objective: { id, externalId: externalId ?? '', labels, agentId, variationId: snapshot.variation.metadata.id },
      replay: setup.replay,
      files: this.files.of(objective),
    };
  }
}
