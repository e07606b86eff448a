import { logError } from '../log-error';
import type { ClientTool } from '../types';
import type { VisitorApi } from '../visitor-api';
import { type Problem, causeOf, problemOf } from './problems';

/** What the parts of one chat share: the API, the way to be drawn again, and the one problem that is shown. */
export class Context {
  problem?: Problem;
  /** What fails after that is nobody's concern. */
  isClosed = false;

  constructor(
    readonly api: VisitorApi,
    readonly clientTools: () => ClientTool[],
    readonly changed: () => void,
  ) {}

  /** Does what the visitor asked for, and says whether it worked. `what` names it for the developer. */
  async attempt(what: string, action: () => Promise<unknown>, refusal?: Problem): Promise<boolean> {
    this.tell(undefined);
    try {
      await action();
      return true;
    } catch (error) {
      this.fail(what, error, refusal);
      return false;
    } finally {
      this.changed();
    }
  }

  fail(what: string, error: unknown, refusal?: Problem): void {
    if (this.isClosed) return;
    this.tell(problemOf(error, refusal));
    void causeOf(error, () => this.api.answersWithoutCors()).then((cause) =>
      logError(`${what} failed. ${cause}`, error),
    );
  }

  tell(problem: Problem | undefined): void {
    this.problem = problem;
    this.changed();
  }
}
