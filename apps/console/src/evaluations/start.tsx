import type { Cadenya, EvaluationsCreateParams, Variation } from '@cadenya/sdk';
import { Resender } from '@cadenya/sdk/ui';
import { Button, type ButtonProps, NativeSelect, Stack, Text } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { ListChecks } from 'lucide-react';
import { useId, useState } from 'react';
import { useNavigate } from 'react-router';
import { agentOptions } from '../agents/kinds';
import { useCan, useLoad } from '../data';
import { objectivesAt } from '../objectives/filters';
import { FieldForm } from '../resources/field-form';
import type { Action } from '../resources/kind';
import { Inline } from '../ui/bits';
import { Dialog, useEnclosingDialog } from '../ui/dialog';
import { Empty, Loaded } from '../ui/page';
import { evaluationAt } from './paths';
import { type Choices, type Given, fieldsFor } from './start-fields';

function StartForm({ given, choices }: { given: Given; choices: Choices }) {
  const [navigate, close] = [useNavigate(), useEnclosingDialog()];
  const [resender] = useState(() => new Resender());

  function create(api: Cadenya, { spec, secrets }: EvaluationsCreateParams) {
    const { agentId, suiteId, caseIds, objectiveIds, checks, concurrency } = given;
    const simulatedUser = spec.simulatedUser && { ...given.simulatedUser, ...spec.simulatedUser };
    const body = {
      spec: { suiteId, caseIds, objectiveIds, checks, concurrency, ...spec, agentId, simulatedUser },
      secrets,
    };
    return resender.send(JSON.stringify(body), (idempotencyKey) => api.evaluations.create(body, { idempotencyKey }));
  }

  if (!given.objectiveIds && choices.suites.length === 0)
    return (
      <Empty icon={ListChecks} title="This agent has no cases yet">
        Keep some of <Inline to={objectivesAt({ agentId: given.agentId })}>its objectives</Inline> as cases first.
      </Empty>
    );
  return (
    <FieldForm
      fields={fieldsFor(given, choices)}
      submit="Start"
      save={create}
      onDone={(evaluation) => {
        close?.();
        void navigate(evaluationAt(evaluation!.metadata.id));
      }}
    />
  );
}

/** The content of a dialog that starts an evaluation. */
function StartEvaluation({ given }: { given: Given }) {
  const { agentId } = given;
  const query = useLoad(['evaluation choices', agentId, useId()], async (api): Promise<Choices> => {
    const [variations, suites] = await Promise.all([
      api.agents.variations.list(agentId, { sortOrder: 'desc', limit: 100 }).all(),
      api.suites.list({ agentId, includeInfo: true, limit: 100 }).all(),
    ]);
    return { variations, suites: suites.filter(({ info }) => info.caseCount > 0) };
  });
  return (
    <Stack gap="sm">
      <Text size="sm" c="dimmed">
        The recorded user messages go to the variation, and its calls get the recorded results. No write reaches your
        API.
      </Text>
      <Loaded query={query}>{(choices) => <StartForm given={given} choices={choices} />}</Loaded>
    </Stack>
  );
}

function ForAnyAgent() {
  const query = useLoad(['agents to evaluate'], agentOptions);
  const [chosen, choose] = useState<string>();
  const agentId = chosen ?? query.data?.[0]?.value;
  return (
    <Loaded query={query}>
      {(agents) =>
        agentId ? (
          <Stack gap="sm">
            <NativeSelect label="Agent" data={agents} value={agentId} onChange={({ target }) => choose(target.value)} />
            <StartEvaluation key={agentId} given={{ agentId }} />
          </Stack>
        ) : (
          <Empty title="There is no agent to evaluate yet" />
        )
      }
    </Loaded>
  );
}

/** A button that starts an evaluation. With nothing `given`, it first asks for the agent. */
export function Evaluate({ given, label = 'Evaluate', ...button }: ButtonProps & { given?: Given; label?: string }) {
  const [opened, { open, close }] = useDisclosure();
  if (!useCan()('objectives:manage')) return null;
  return (
    <>
      <Button variant="default" onClick={open} {...button}>
        {label}
      </Button>
      {opened && (
        <Dialog title={label} onClose={close}>
          {given ? <StartEvaluation given={given} /> : <ForAnyAgent />}
        </Dialog>
      )}
    </>
  );
}

/** For a variation's menu. */
export const evaluateAction = (agentId: string): Action<Variation> => ({
  label: 'Evaluate',
  needs: 'objectives:manage',
  run: async (_, { metadata }) => <StartEvaluation given={{ agentId, variationId: metadata.id }} />,
});
