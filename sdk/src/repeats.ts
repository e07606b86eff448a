import type { ApprovalReason } from '../../openapi/types';

/** Whether a request for approval is for a write that may already have taken effect. */
export const mayRepeat = (reason?: ApprovalReason) =>
  reason === 'APPROVAL_REASON_OUTCOME_UNKNOWN' || reason === 'APPROVAL_REASON_RESTORED';

export const REPEAT_WARNING = 'This may already have been done. Approving could do it a second time.';
