// A bundle names an uploaded document by its digest, so that an unchanged one is neither sent nor imported again.
import { type JsonObject, objectAt } from '@cadenya/contract/json';
import { type Queries, files, uploads } from '@cadenya/store';
import { and, eq, isNull } from 'drizzle-orm';
import type { WorkspaceCaller } from '../../identity/accounts/caller';

const DIGEST = 'sha256:';

/** The part of a tool set's spec that names an uploaded document, if it has one. */
export function documentIn(spec: JsonObject): { uploadId: string } | undefined {
  const openapi = objectAt(objectAt(spec.adapter).openapi);
  return typeof openapi.uploadId === 'string' ? (openapi as { uploadId: string }) : undefined;
}

export const isDigest = (uploadId: string) => uploadId.startsWith(DIGEST);

const withFiles = (db: Queries) =>
  db.select({ id: uploads.id, sha256: files.sha256 }).from(uploads).innerJoin(files, eq(files.id, uploads.fileId));

export async function digestOf(db: Queries, uploadId: string): Promise<string | undefined> {
  const [upload] = await withFiles(db).where(eq(uploads.id, uploadId));
  return upload && `${DIGEST}${upload.sha256}`;
}

/** The caller's own uploads of a document that nothing has used, such as the one that a plan left. */
export async function unusedUploads(db: Queries, caller: WorkspaceCaller, digest: string): Promise<string[]> {
  const isOwn = and(eq(uploads.workspaceId, caller.workspaceId), eq(uploads.profileId, caller.profileId));
  const isUnused = and(eq(uploads.status, 'UPLOAD_STATUS_COMPLETE'), isNull(uploads.subjectId));
  const rows = await withFiles(db)
    .where(and(isOwn, isUnused, eq(files.sha256, digest.slice(DIGEST.length))))
    .orderBy(uploads.id);
  return rows.map(({ id }) => id);
}
