import { UnstyledButton } from '@mantine/core';
import { ChevronRight } from 'lucide-react';
import { useMemo } from 'react';
import { Figures } from '../ui/bits';
import { amount, costText, dollars, elapsed } from '../ui/format';
import { VirtualList } from '../ui/virtual-list';
import { CallSummary } from './call-status';
import { Words } from './draft';
import { Files } from './files';
import { useRun } from './run';
import { StepDetails, type Toggle, useOpened } from './step-details';
import type { Step } from './steps';

const COLOURS: Partial<Record<Step['kind'], string>> = { Model: 'var(--first)', Tool: 'var(--second)' };

function Totals({ steps }: { steps: Step[] }) {
  const { costs } = useRun();
  const total = (measure: (step: Step) => number | undefined) =>
    steps.reduce((sum, step) => sum + (measure(step) ?? 0), 0);
  const cost =
    costs &&
    costText(
      total(({ id }) => costs.centsByEvent[id]),
      Boolean(costs.unpricedEvents),
    );
  return (
    <Figures
      of={{
        'Model time': elapsed(total(({ kind, ms }) => (kind === 'Model' ? ms : 0))),
        'Tool calls': amount(total(({ call }) => call && 1)),
        'Tool time': elapsed(total(({ call, ms }) => call && ms)),
        Tokens: amount(total(({ usage }) => usage && usage.inputTokens + usage.outputTokens)),
        Cost: steps.some(({ usage }) => usage) ? (cost ?? '…') : 'None',
      }}
    />
  );
}

function Measures({ step: { id, kind, ms, usage }, longest }: { step: Step; longest: number }) {
  const { costs } = useRun();
  const cents = costs?.centsByEvent[id];
  return (
    ms !== undefined && (
      <span className="measures">
        <span>
          <i style={{ width: `${(100 * ms) / longest}%`, background: COLOURS[kind] ?? 'var(--bad)' }} />
        </span>
        <span>{elapsed(ms)}</span>
        <span>{usage && `${amount(usage.inputTokens + usage.outputTokens)} tokens`}</span>
        <span>{cents === undefined ? costs?.unpricedEvents?.includes(id) && 'No price' : dollars(cents)}</span>
      </span>
    )
  );
}

/** A reply may hold links, so there only the label is a button. */
function Row({ step, longest, toggle }: { step: Step; longest: number; toggle: Toggle }) {
  const { kind, call, text, asksFor } = step;
  const label = (
    <span className="kind" data-kind={kind}>
      <ChevronRight size={13} />
      {kind}
    </span>
  );
  const measures = <Measures step={step} longest={longest} />;
  if (call || (asksFor && !text))
    return (
      <UnstyledButton className="row step" {...toggle}>
        {label} {call ? <CallSummary step={step} call={call} /> : <span className="aside">Calls {asksFor}</span>}
        {measures}
      </UnstyledButton>
    );
  return (
    <div className="row step" data-kind={kind}>
      <UnstyledButton {...toggle}>{label}</UnstyledButton>
      <div className="words">
        <Words step={step} />
      </div>
      {measures}
    </div>
  );
}

/** Every model call and tool call, with what each took and cost. */
export function Timeline({ steps }: { steps: Step[] }) {
  const toggleOf = useOpened();
  const longest = useMemo(() => steps.reduce((most, { ms = 0 }) => Math.max(most, ms), 1), [steps]);
  return (
    <>
      <Totals steps={steps.filter(({ inherited }) => !inherited)} />
      <div className="timeline">
        <VirtualList label="Timeline" items={steps} maxHeight="var(--list-height)" follow>
          {(step) => (
            <>
              <Row step={step} longest={longest} toggle={toggleOf(step)} />
              {step.files && <Files files={step.files} />}
              {toggleOf(step)['aria-expanded'] && <StepDetails step={step} />}
            </>
          )}
        </VirtualList>
      </div>
    </>
  );
}
