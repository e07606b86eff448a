import type { Traffic, VariationTraffic } from '@cadenya/sdk';
import { Button, Group, Paper, Text } from '@mantine/core';
import { useState } from 'react';
import { useCan } from '../data';
import { Dialog } from '../ui/dialog';
import { PROMOTE, ROLL_BACK, SHARE, type Step, namesOf } from './roll-out';
import './variations.css';

interface Slice {
  members: VariationTraffic[];
  note: string;
  steps: Step[];
  color: string;
}

const TRIAL_COLORS = ['teal', 'orange', 'pink', 'cyan'].map((name) => `var(--mantine-color-${name}-6)`);

/** The rest, and then each share. */
function slicesOf({ variations }: Traffic): Slice[] {
  const rest = variations.filter(({ takesRest }) => takesRest);
  const replaced = rest.length === 1 ? rest[0]!.replaced : [];
  const isPromoted = replaced.length > 0;
  const note = isPromoted ? `Replaced ${namesOf(replaced)}` : rest.length > 1 ? 'Divided between them' : '';
  const trials = variations.filter(({ draft, takesRest }) => !draft && !takesRest);
  return [
    { members: rest, note, steps: isPromoted ? [ROLL_BACK] : [], color: 'var(--first)' },
    ...trials.map((own, at) => ({
      members: [own],
      note: 'On trial',
      steps: [SHARE, PROMOTE, ROLL_BACK],
      color: TRIAL_COLORS[at % TRIAL_COLORS.length]!,
    })),
  ].filter(({ members }) => members.length > 0);
}

/** Who gets an agent's new objectives, with the next steps of each roll-out. */
export function TrafficCard({ agentId, traffic }: { agentId: string; traffic: Traffic }) {
  const [open, setOpen] = useState<{ step: Step; own: VariationTraffic }>();
  const mayChange = useCan()('agents:manage');
  const slices = slicesOf(traffic);
  if (slices.length === 0) return null;

  function row({ members, note, steps, color }: Slice) {
    const own = members[0]!;
    return (
      <li key={own.variation.id}>
        <i style={{ background: color }} />
        <strong>{own.percent}%</strong>
        <Text size="sm" flex="1 1 160px" className="prose">
          {members.map(({ variation }) => variation.name).join(', ')}{' '}
          <Text span inherit c="dimmed" ml={6}>
            {note}
          </Text>
        </Text>
        <Group gap={6}>
          {(mayChange ? steps : []).map((step) => (
            <Button
              key={step.label}
              size="xs"
              variant={step === PROMOTE ? 'filled' : 'default'}
              aria-label={`${step.label}: ${own.variation.name}`}
              onClick={() => setOpen({ step, own })}
            >
              {step.label}
            </Button>
          ))}
        </Group>
      </li>
    );
  }

  return (
    <Paper withBorder component="section" aria-label="Traffic" className="traffic">
      <Text size="xs" fw={600} c="dimmed">
        New objectives
      </Text>
      <div className="slices" aria-hidden>
        {slices.map(({ members: [own], color }) => (
          <i key={own!.variation.id} style={{ flexGrow: own!.percent, background: color }} />
        ))}
      </div>
      <ul>{slices.map(row)}</ul>
      {open && (
        <Dialog title={`${open.step.label}: ${open.own.variation.name}`} onClose={() => setOpen(undefined)}>
          <open.step.Form agentId={agentId} own={open.own} traffic={traffic} />
        </Dialog>
      )}
    </Paper>
  );
}
