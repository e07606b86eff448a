import type { Feature } from '../platform/feature';
import { SecretsController, ToolSetSecretsController } from '../secrets/secrets.controller';
import { SecretsService } from '../secrets/secrets.service';
import { ClientTools } from './client-tools';
import { Importer } from './importer';
import { JustInTime } from './just-in-time';
import { ToolSetReports } from './reports.service';
import { SetCredentials } from './set-credentials';
import { Syncs } from './syncs';
import { SyncsWorker } from './syncs.worker';
import { ToolCaller } from './tool-caller';
import { ToolSetsController } from './tool-sets.controller';
import { ToolSetsService } from './tool-sets.service';
import { ToolsController } from './tools.controller';
import { ToolsService } from './tools.service';
import { Versions } from './versions';

export const toolSetsFeature: Feature = {
  controllers: [SecretsController, ToolSetSecretsController, ToolSetsController, ToolsController],
  services: [
    SecretsService,
    ToolSetsService,
    ToolsService,
    Importer,
    Versions,
    ToolCaller,
    ClientTools,
    JustInTime,
    SetCredentials,
    Syncs,
    ToolSetReports,
  ],
  workers: [SyncsWorker],
};
