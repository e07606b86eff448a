import { isTransient, isUniqueViolation, postgresErrorOf } from '@cadenya/store';
import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Logger } from '../logging/logger';
import { ApiError, alreadyExists, notFound, wrongState } from './api-error';
import { AlreadyAnswered } from './authenticator';

/** The answer to an error that is the fault of what was sent, whichever way it came. */
export function refusalIn(error: unknown): ApiError | undefined {
  if (error instanceof ApiError) return error;
  if (isUniqueViolation(error)) return alreadyExists();
  const { code, constraint_name: constraint = '' } = postgresErrorOf(error) ?? {};
  if (code === '22021') return new ApiError('invalid_argument', 'The request holds a NUL character.');
  if (code === '23503' && /_(tenant|subject)_id_/.test(constraint))
    return wrongState('Its tenant or its subject has just been erased.');
  return undefined;
}

function expected(error: unknown, request: FastifyRequest): ApiError | undefined {
  const refusal = refusalIn(error);
  if (refusal) return refusal;
  const status = error instanceof HttpException ? error.getStatus() : (error as { statusCode?: number }).statusCode;
  if (status === 404) return notFound('route', `${request.method} ${request.url.split('?')[0]}`);
  if (status === 413) return new ApiError('invalid_argument', 'The request body is over the limit of 8 MB.');
  return status && status < 500 ? new ApiError('invalid_argument', (error as Error).message) : undefined;
}

function unexpected(error: unknown, { id }: FastifyRequest): ApiError {
  if (postgresErrorOf(error)?.code === '53100') {
    const message = "The database's disk is full, so this was not stored. Try again once space has been freed.";
    return new ApiError('unavailable', message);
  }
  return isTransient(error)
    ? new ApiError('unavailable', 'The database is not available. Try again shortly.')
    : new ApiError('internal', `Something went wrong in the server. The cause is in the server's log, under ${id}.`);
}

/** Gives every failure the contract's error body. The cause of an unexpected one goes to the log alone. */
@Catch()
export class ErrorFilter implements ExceptionFilter {
  constructor(private readonly logger: Logger) {}

  catch(error: unknown, host: ArgumentsHost): void {
    if (error instanceof AlreadyAnswered) return;
    const [request, reply] = host.getArgs<[FastifyRequest, FastifyReply]>();
    let answer = expected(error, request);
    if (!answer) {
      this.logger.error('request failed', error, {
        requestId: request.id,
        method: request.method,
        route: request.routeOptions.url,
      });
      answer = unexpected(error, request);
    }
    if (reply.raw.headersSent) return void reply.raw.destroy();
    if (answer.info.retryAfter) reply.header('retry-after', answer.info.retryAfter);
    const { status, body } = request.routeOptions.config?.route?.stream
      ? answer.toStreamError()
      : { status: answer.httpStatus, body: answer.toStatus() };
    void reply.status(status).type('application/json').send(body);
  }
}
