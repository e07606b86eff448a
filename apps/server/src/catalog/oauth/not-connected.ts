import { ConnectionNeeded } from '@cadenya/gateway';
import { CallError } from '@cadenya/tools';

export interface ConnectLink {
  url: string;
  expiresAt: Date;
}

/** The tool set itself has no token yet. A sync waits for that, and does not fail. */
export class AwaitsSignIn extends CallError {
  constructor(message: string) {
    super('SIGN_IN_NEEDED', message);
  }
}

/** A call for a subject who has no account connected to the tool's API. Nothing was sent. */
export class NotConnected extends ConnectionNeeded {
  constructor(
    readonly service: string,
    /** Makes a link for that subject. The objective, if one is named, goes on after consent. */
    readonly link: (objectiveId?: string) => Promise<ConnectLink>,
    readonly confirm: (code: string) => Promise<void>,
  ) {
    super('SIGN_IN_NEEDED', `The user has not connected their account to ${service}.`);
  }
}
