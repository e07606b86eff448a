import type { Cadenya, Objective, ObjectivesForkParams } from '@cadenya/sdk';
import { Resender } from '@cadenya/sdk/ui';
import { Button, Text } from '@mantine/core';
import { GitFork } from 'lucide-react';
import { useState } from 'react';
import { useNavigate } from 'react-router';
import { useCan } from '../data';
import { FieldForm } from '../resources/field-form';
import { PairsInput } from '../resources/field-input';
import { type Field, type InputProps, type Pairs, objectOf } from '../resources/fields';
import { Dialog } from '../ui/dialog';
import { useRun } from './run';
import type { Step } from './steps';

export function ForkButton({ step }: { step: Step }) {
  const { isReadOnly, forkAt } = useRun();
  if (!useCan()('objectives:manage') || isReadOnly || !step.eventId) return null;
  return (
    <Button size="compact-xs" variant="default" leftSection={<GitFork size={12} />} onClick={() => forkAt(step)}>
      Fork from here
    </Button>
  );
}

const SecretsInput = ({ field, ...rest }: InputProps<Pairs>) => (
  <PairsInput field={{ ...field, type: 'secret' }} {...rest} />
);

const variationField = ({ configSnapshot: { agent, agentVariation } }: Objective): Field => ({
  path: 'variationId',
  label: 'Variation',
  type: 'choice',
  placeholder: `${agentVariation.metadata.name}, as it was then`,
  options: async (api) =>
    (await api.agents.variations.list(agent.metadata.id).all()).map(({ metadata, spec }) => ({
      value: metadata.id,
      label: `${metadata.name}${spec.draft ? ' (draft)' : ''}, as it is now`,
    })),
});

const messageField = ({ text }: Step): Field => ({
  path: 'message',
  label: 'Message',
  type: 'long',
  initial: text,
  write: (edited: string) => (edited === text ? undefined : edited),
});

function liveFields({ secrets, info }: Objective): Field[] {
  const when: Field['when'] = ({ live }) => live === true;
  const connections: Field = {
    path: 'useConnections',
    label: `Act with the accounts that ${info?.subject?.name || info?.subject?.externalId} has connected`,
    type: 'flag',
    when,
  };
  return [
    {
      path: 'live',
      label: 'Send its calls for real',
      hint: 'It asks before it repeats a change that the original made, and later messages do not follow.',
      type: 'flag',
    },
    {
      path: 'secrets',
      label: 'Secrets',
      hint: "The original's are never copied. Give a value for each one that it had.",
      placeholder: 'API_TOKEN',
      Input: SecretsInput,
      initial: secrets.map(({ name }) => [name, '']),
      write: (pairs: Pairs) =>
        Object.entries(objectOf('Secrets', pairs)).flatMap(([name, value]) => (value ? { name, value } : [])),
      when,
    },
    ...(info?.subject ? [connections] : []),
  ];
}

interface Props {
  objective: Objective;
  step: Step;
  onClose: () => void;
}

export function ForkDialog({ objective, step, onClose }: Props) {
  const [navigate, can] = [useNavigate(), useCan()];
  const [resender] = useState(() => new Resender());
  const fields = [
    ...(step.kind === 'User' ? [messageField(step)] : []),
    ...(can('agents:read') ? [variationField(objective)] : []),
    // A replay's history is made up, so nothing real may follow from it.
    ...(objective.replay ? [] : liveFields(objective)),
  ];
  const fork = (api: Cadenya, body: ObjectivesForkParams) =>
    resender.send(JSON.stringify(body), (idempotencyKey) =>
      api.objectives.fork(objective.metadata.id, { ...body, eventId: step.eventId }, { idempotencyKey }),
    );
  return (
    <Dialog title="Fork from here" onClose={onClose}>
      <Text size="sm" c="dimmed" mb="sm">
        A new objective keeps everything up to and including this step, and goes on from there. By default it is a
        replay: its calls get the recorded results, and the user's later messages follow.
      </Text>
      <FieldForm
        fields={fields}
        submit="Fork"
        save={fork}
        onDone={(made) => void navigate(`/objectives/${made!.metadata.id}`)}
      />
    </Dialog>
  );
}
