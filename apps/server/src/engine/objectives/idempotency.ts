import type { SecretValues } from '@cadenya/contract';
import type { Idempotency, LoopState } from '@cadenya/loop';
import { hashOf } from '@cadenya/tools';
import type { FastifyRequest } from 'fastify';
import { ApiError } from '../../platform/http/api-error';

const VALID_KEY = /^[\x20-\x7e]{1,255}$/;

/**
 * Reads a request's `Idempotency-Key`, which holds only for this route and this `owner`. Secrets count by name,
 * since a stored hash of their values would let a reader of the database test guesses.
 */
export function idempotencyOf(
  { request, body }: { request: FastifyRequest; body: { secrets?: SecretValues; [field: string]: unknown } },
  owner: string[],
): Idempotency | undefined {
  const key = request.headers['idempotency-key'];
  if (key === undefined) return undefined;
  if (typeof key !== 'string' || !VALID_KEY.test(key))
    throw new ApiError('invalid_argument', 'Idempotency-Key must be 1 to 255 printable ASCII characters.');
  return {
    keyHash: hashOf([request.routeOptions.config.route?.path, owner, key]),
    bodyHash: hashOf({ ...body, secrets: (body.secrets ?? []).map(({ name }) => name) }),
  };
}

/** Throws unless a key comes again with the body that it first had. */
export function checkSameRequest(firstBodyHash: string | null, { bodyHash }: Idempotency): void {
  if (firstBodyHash === bodyHash) return;
  throw new ApiError('invalid_argument', 'This Idempotency-Key was used for a different request. Use a new key.', {
    reason: 'IDEMPOTENCY_KEY_REUSED',
  });
}

/** The position of the message that was sent under this key, if any. Throws if that had another body. */
export function positionOfKey({ keyedMessages }: LoopState, idempotency: Idempotency): number | undefined {
  const sent = keyedMessages.get(idempotency.keyHash);
  if (sent) checkSameRequest(sent.bodyHash, idempotency);
  return sent?.position;
}

/**
 * The write itself refuses a duplicate, so the first answer is looked for only after a refusal. Any refusal counts:
 * the first request may be what made the objective busy, or spent the last of an allowance.
 */
export async function sendOnce<T>(
  idempotency: Idempotency | undefined,
  send: () => Promise<T>,
  findFirst: (idempotency: Idempotency) => Promise<T | undefined>,
): Promise<T> {
  try {
    return await send();
  } catch (error) {
    const first = idempotency && error instanceof ApiError ? await findFirst(idempotency) : undefined;
    if (first === undefined) throw error;
    return first;
  }
}
