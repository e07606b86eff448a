import type { Checks } from '@cadenya/contract';
import { FilterError } from '@cadenya/tools';
import { invalid } from '../../platform/http/api-error';
import { compilePattern } from './checks';

/** Refuses checks that could not be run, or would check nothing. `under` is their path in the request. */
export function validateChecks(checks: Checks | undefined, under: string): void {
  if (checks?.inOrder && !checks.calls?.length)
    throw invalid(`${under}.in_order`, 'needs `calls`, whose order it checks');
  for (const [at, pattern] of (checks?.text?.matches ?? []).entries()) {
    try {
      compilePattern(pattern);
    } catch (error) {
      throw error instanceof FilterError ? invalid(`${under}.text.matches[${at}]`, error.message) : error;
    }
  }
}
