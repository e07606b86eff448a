import type { Queries } from '@cadenya/store';
import { sql } from 'drizzle-orm';

/** For the rest of a transaction, compresses large values with LZ4, if the server has it. The default is far slower. */
export async function compressQuickly(tx: Queries): Promise<void> {
  await tx.execute(sql`
    select set_config(name, 'lz4', true) from pg_settings
    where name = 'default_toast_compression' and 'lz4' = any(enumvals)`);
}
