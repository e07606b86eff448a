import type { ApprovalReason } from '@cadenya/contract';
import type { Attempt } from '@cadenya/contract/attempt';
import { requestHashOf } from './identify-call';
import type { PreparedCall } from './prepare';

/** How long an API is trusted to remember an idempotency key. A day is what those that say so promise. */
export const KEY_LIFETIME_MS = 24 * 3_600_000;

/** After this many denials of one request since the user last spoke, nobody is asked about it again. */
const DENIAL_LIMIT = 2;

export type { Attempt };

/** What holds for a call today. */
export interface Policy {
  /** False for a tool that has been omitted, unassigned or removed. */
  offered: boolean;
  /** `default` is a write of a set that states no policy. */
  approval: 'none' | 'default' | 'stated';
  /** A `client` confirms its own calls, and a `trial` shows every write first. */
  channel: 'objective' | 'client' | 'trial';
  /** Why nobody can be asked, if nobody can. */
  cannotAsk?: string;
  /** Stands for the tool as it is defined, addressed and guarded. Absent where it cannot be granted. */
  toolVersion?: string;
}

/** What went before a call. */
export interface History {
  callId: string;
  now: number;
  /** The topic of the approval that this call has been given. */
  approved?: string;
  /** An attempt at the same write whose outcome is not known. */
  doubt?: Attempt;
  /** The same reply has asked for this write already. */
  isTwin?: boolean;
  /** How often this request was denied since the user last spoke. */
  denials?: number;
  /** The log was restored from a backup, so any write may be one that was made after the backup. */
  wasRestored?: boolean;
  /** In a live fork: the call by which an objective that it descends from made this write, or may have. */
  original?: string;
  /** The approvals of this turn that also granted their tool, each in the version that was asked about. */
  grants?: readonly { callId: string; toolVersion: string }[];
}

export interface Send {
  action: 'send';
  reason: 'allowed' | 'approved' | 'same_key' | 'granted';
  /** The call whose approval granted the tool. */
  grantedBy?: string;
  /** For a write. */
  attempt?: Attempt;
}

export interface Ask {
  action: 'ask';
  reason: ApprovalReason;
  /** Stands for this version of this request. An approval counts for no other topic. */
  topic: string;
  /** What its approval may also grant. Absent for a request that may already have taken effect. */
  toolVersion?: string;
}

export interface Refuse {
  action: 'refuse';
  reason: 'withdrawn' | 'twin' | 'denied' | 'cannot_ask';
  /** For the model. */
  message: string;
}

export type Verdict = Send | Ask | Refuse;

const refuse = (reason: Refuse['reason'], message: string): Refuse => ({ action: 'refuse', reason, message });

/** What a model should know of a call that was sent, beside its outcome. */
export function caveatsOf({ caveat }: PreparedCall, { reason }: Send): string[] {
  const once = '[This repeated an earlier attempt of unknown outcome, so the two count as one change.]';
  return [caveat ?? [], reason === 'same_key' ? once : []].flat();
}

/** Why the policy has a person look at a call, whatever went before. */
function ruleFor({ effect }: PreparedCall, { approval, channel }: Policy): ApprovalReason | undefined {
  if (approval === 'stated') return 'APPROVAL_REASON_POLICY';
  if (channel === 'trial' && effect === 'write') return 'APPROVAL_REASON_WRITE';
  return approval === 'default' && channel !== 'client' ? 'APPROVAL_REASON_WRITE' : undefined;
}

/**
 * The gate. Every call, on every channel, is sent, asked about or refused as this says. Channels supply the facts and
 * carry out the verdict.
 */
export function judge(call: PreparedCall, policy: Policy, history: History): Verdict {
  if (!policy.offered) return refuse('withdrawn', 'This tool is no longer available. Nothing was sent.');
  const { callId, now, approved, doubt } = history;
  const isWrite = call.effect === 'write';
  const original = isWrite && history.original;
  const rule = ruleFor(call, policy);
  const keyHolds = doubt?.key !== undefined && call.repeatable && now - doubt.since < KEY_LIFETIME_MS;
  const send = (reason: Send['reason'], approval?: string): Send => {
    const key = call.repeatable ? (doubt?.key ?? callId) : undefined;
    const attempt = { callId, key, since: keyHolds ? doubt.since : now, approved: approval };
    return { action: 'send', reason, attempt: isWrite ? attempt : undefined };
  };

  const risk =
    (doubt && (!keyHolds || original) && 'APPROVAL_REASON_OUTCOME_UNKNOWN') ||
    (original && 'APPROVAL_REASON_MADE_BY_ORIGINAL') ||
    (isWrite && history.wasRestored && 'APPROVAL_REASON_RESTORED');
  // A grant is for new requests: not for one that is in doubt, even under a key, nor for one that was denied.
  const grant =
    rule && !doubt && !history.denials
      ? history.grants?.find(({ toolVersion }) => toolVersion === policy.toolVersion)
      : undefined;
  if ((!rule || grant) && !risk && approved === undefined) {
    if (isWrite && history.isTwin)
      return refuse(
        'twin',
        'This reply asks for the same change twice, so it was sent once. Ask again if you mean two.',
      );
    return grant ? { ...send('granted'), grantedBy: grant.callId } : send(doubt ? 'same_key' : 'allowed');
  }

  // Someone who approved a request before it was in doubt, or before the original made it, has not approved a repeat of it.
  const hash = requestHashOf(call);
  const topic = [hash, original, !keyHolds && doubt?.callId].filter(Boolean).join(' ');
  if (approved?.startsWith(topic)) return send('approved', approved);
  if (keyHolds && !risk && approved === undefined && doubt.approved?.startsWith(hash) && policy.channel !== 'trial')
    return send('same_key', doubt.approved);

  if ((history.denials ?? 0) >= DENIAL_LIMIT)
    return refuse('denied', `This call was denied ${DENIAL_LIMIT} times, so nobody was asked again. Do not repeat it.`);
  if (policy.cannotAsk) {
    const need = risk ? 'The same request may already have taken effect, so it' : 'This call';
    return refuse('cannot_ask', `${need} needs approval, but ${policy.cannotAsk}. Nothing was sent.`);
  }
  const changed = approved !== undefined && 'APPROVAL_REASON_REQUEST_CHANGED';
  return { action: 'ask', reason: risk || changed || rule!, topic, toolVersion: risk ? undefined : policy.toolVersion };
}
