import type { ApprovalReason } from '../../openapi/types';

/** Whether a request for approval is for a write that may already have taken effect. */
export const mayRepeat = (reason?: ApprovalReason) =>
  reason === 'APPROVAL_REASON_OUTCOME_UNKNOWN' ||
  reason === 'APPROVAL_REASON_RESTORED' ||
  reason === 'APPROVAL_REASON_MADE_BY_ORIGINAL';

export const REPEAT_WARNING = 'This may already have been done. Approving could do it a second time.';

/** What to tell whoever decides on a request that `mayRepeat`. */
export const repeatWarningFor = (reason?: ApprovalReason) =>
  reason === 'APPROVAL_REASON_MADE_BY_ORIGINAL'
    ? 'The objective that this was forked from has done this, or may have. Approving could do it a second time.'
    : REPEAT_WARNING;
