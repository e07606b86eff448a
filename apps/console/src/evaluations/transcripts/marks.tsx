import type { ResultSource, TranscriptCall } from '@cadenya/sdk';
import { Badge } from '@mantine/core';

const SOURCES: Partial<Record<ResultSource, { label: string; color: string; meaning: string }>> = {
  RESULT_SOURCE_RECORDED: { label: 'Recorded', color: 'gray', meaning: 'The result is from the recording.' },
  RESULT_SOURCE_STUB: { label: 'Stub', color: 'brand', meaning: "The result is one of the case's stubs." },
  RESULT_SOURCE_MOCK: { label: 'Mock', color: 'orange', meaning: 'Nothing recorded fits, so the result is made up.' },
  RESULT_SOURCE_LIVE: { label: 'Live read', color: 'teal', meaning: 'The result came from the API itself.' },
};

export const meaningOf = (source?: ResultSource) => source && SOURCES[source]?.meaning;

/** Where a replay got a result. */
export function SourceMark({ source }: { source?: ResultSource }) {
  const mark = source && SOURCES[source];
  return (
    mark && (
      <Badge color={mark.color} title={mark.meaning}>
        {mark.label}
      </Badge>
    )
  );
}

export function CallMarks({
  call: { isWrite, isError, notSent, decision, source, through },
}: {
  call: TranscriptCall;
}) {
  return (
    <>
      {isWrite && <Badge color="brand">Write</Badge>}
      {notSent && <Badge color="red">{decision === 'DECISION_DENIED' ? 'Denied' : 'Not sent'}</Badge>}
      {isError && !notSent && <Badge color="red">Error</Badge>}
      {decision === 'DECISION_APPROVED' && <Badge color="gray">Approved</Badge>}
      {decision === 'DECISION_ASSUMED' && <Badge color="orange">Approval assumed</Badge>}
      <SourceMark source={source} />
      {through && <small>through {through}</small>}
    </>
  );
}
