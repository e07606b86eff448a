import { type Fields, isFields } from '../input';

function adapterFieldsIn({ adapter }: Fields): Fields | undefined {
  const fields = isFields(adapter) && adapter[String(adapter.type)];
  return isFields(fields) ? fields : undefined;
}

/**
 * Gives a file that states no approvals its set's `always: false`, in place, and says whether it did. An update replaces
 * the whole adapter, so a bundle would otherwise undo what the upgrade to asking by default stored.
 */
export function keepNeverAsking(spec: Fields, stored: Fields): boolean {
  const [fields, approvals] = [adapterFieldsIn(spec), adapterFieldsIn(stored)?.toolApprovals];
  if (!fields || fields.toolApprovals || !isFields(approvals) || approvals.always !== false) return false;
  fields.toolApprovals = approvals;
  return true;
}
