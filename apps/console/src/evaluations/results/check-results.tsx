import type { CheckResult, Trial } from '@cadenya/sdk';
import { Alert, Paper, Text } from '@mantine/core';
import { Status } from '../../ui/bits';
import { forPeople } from '../../ui/explain';
import { counted } from '../../ui/format';
import './results.css';

const Results = ({ label, of }: { label: string; of: CheckResult[] }) => (
  <Paper withBorder component="ul" aria-label={label} className="checks">
    {of.map(({ check, passed, message }, at) => (
      <li key={at}>
        <Status tone={passed ? 'good' : 'bad'}>{passed ? 'Passed' : 'Failed'}</Status>
        <span className="prose">
          {check === 'rubric' && <b>The judge: </b>}
          {message}
        </span>
      </li>
    ))}
  </Paper>
);

/** Why a trial did not pass, with the checks that did folded away. */
export function CheckResults({ trial: { state, message, checks } }: { trial: Trial }) {
  const [passed, failed] = [checks.filter((one) => one.passed), checks.filter((one) => !one.passed)];
  return (
    <>
      {message && (failed.length === 0 || state === 'TRIAL_STATE_ERRORED') && (
        <Alert color="orange" className="prose">
          {forPeople(message)}
        </Alert>
      )}
      {failed.length > 0 && <Results label="Failed checks" of={failed} />}
      {passed.length > 0 && (
        <details open={!message}>
          <Text component="summary" size="sm" c="dimmed" mb={4}>
            {counted(passed.length, 'check')} passed
          </Text>
          <Results label="Passed checks" of={passed} />
        </details>
      )}
    </>
  );
}
