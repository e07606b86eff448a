import { Module } from '@nestjs/common';
import { LimitsModule } from '../limits/limits.module';
import { PeopleModule } from '../people/people.module';
import { AccessWatch } from './access-watch';
import { AccountAuthenticator } from './account.authenticator';
import { Credentials } from './credentials';
import { KeyUse } from './key-use';

/** Turns a key or a cookie into a caller, and watches that it stays good. */
@Module({
  imports: [LimitsModule, PeopleModule],
  providers: [AccessWatch, AccountAuthenticator, Credentials, KeyUse],
  exports: [AccessWatch, AccountAuthenticator],
})
export class AccessModule {}
