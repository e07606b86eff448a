import { apiKeys } from '@cadenya/store';
import { Injectable } from '@nestjs/common';
import { eq, sql } from 'drizzle-orm';
import { Database } from '../../platform/database/database';
import { Logger } from '../../platform/logging/logger';

/** Keeps a key's `lastUsedAt`. The look-up of a key says when it is a minute old, so most requests write nothing. */
@Injectable()
export class KeyUse {
  private readonly writing = new Set<string>();

  constructor(
    private readonly database: Database,
    private readonly logger: Logger,
  ) {}

  /** No request waits for it. */
  note(keyId: string): void {
    if (this.writing.has(keyId)) return;
    this.writing.add(keyId);
    void this.database.db
      .update(apiKeys)
      .set({ lastUsedAt: sql`now()` })
      .where(eq(apiKeys.id, keyId))
      .catch((error: unknown) => this.logger.warn("a key's use was not noted", error, { keyId }))
      .finally(() => this.writing.delete(keyId));
  }
}
