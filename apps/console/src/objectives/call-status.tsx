import type { ToolCall } from '@cadenya/sdk';
import { SourceMark } from '../evaluations/transcripts/marks';
import { Status, type Tone } from '../ui/bits';
import { useRun } from './run';
import type { Call, Step } from './steps';

const STATUSES: Record<Call['status'], [Tone, string]> = {
  PENDING: ['busy', 'Pending'],
  RUNNING: ['busy', 'Running'],
  NEEDS_APPROVAL: ['warn', 'Needs approval'],
  COMPLETED: ['good', 'Done'],
  FAILED: ['bad', 'Failed'],
  DENIED: ['quiet', 'Not sent'],
  UNKNOWN: ['warn', 'Outcome unknown'],
};

/** Until its record has loaded, a write of unknown outcome counts as unsettled. */
export const isInDoubt = ({ call }: Step, record?: ToolCall) =>
  call?.status === 'UNKNOWN' && (!record || record.outcomeUnknown === true);

function decisionOf({ decision }: Call, record?: ToolCall): string | undefined {
  if (!decision || !record) return undefined;
  const { statusChangedBy: profile, decidedByVisitor } = record.data;
  if (decidedByVisitor) return `${decision} by the user, in the widget`;
  if (!profile) return decision === 'Denied' ? 'Nobody decided in time' : undefined;
  const name = profile.spec.name || profile.spec.email;
  return `${decision} by ${profile.spec.type === 'PROFILE_TYPE_API_KEY' ? `the API key ${name}` : name}`;
}

/** A call's name, what became of it, and who let it go. */
export function CallSummary({ step, call }: { step: Step; call: Call }) {
  const record = useRun().calls?.get(step.id);
  const isSettled = call.status === 'UNKNOWN' && !isInDoubt(step, record);
  const settled: [Tone, string] = record?.tookEffect ? ['good', 'Took effect'] : ['quiet', 'Unknown, since settled'];
  const [tone, label] = isSettled ? settled : STATUSES[call.status];
  const decision = call.wasGranted ? 'Allowed for the turn' : decisionOf(call, record);
  return (
    <span className="call">
      <code>{step.text}</code> <Status tone={tone}>{label}</Status> <SourceMark source={call.source} />{' '}
      {decision && <small>{decision}</small>}
    </span>
  );
}
