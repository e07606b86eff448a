import type { Cadenya, EvaluationSpec, EvaluationsCreateParams, Suite, Variation } from '@cadenya/sdk';
import { Resender } from '@cadenya/sdk/ui';
import { Button, type ButtonProps, NativeSelect, Stack, Text } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { ListChecks } from 'lucide-react';
import { useId, useState } from 'react';
import { useNavigate } from 'react-router';
import { agentOptions, variationOptions } from '../agents/kinds';
import { useCan, useLoad } from '../data';
import { objectivesAt } from '../objectives/filters';
import { FieldForm } from '../resources/field-form';
import { PairsInput } from '../resources/field-input';
import { type Field, type Pairs, entryOf, folded, objectOf, valueAt } from '../resources/fields';
import { modelOptions } from '../resources/models';
import { Inline } from '../ui/bits';
import { Dialog, useEnclosingDialog } from '../ui/dialog';
import { counted } from '../ui/format';
import { Empty, Loaded } from '../ui/page';
import { evaluationAt } from './paths';
import { JUDGE } from './suites/kinds';
import { IN_DOLLARS } from './words';

/** What the page has settled. The form starts from what it has a field for, and sends the rest as it is. */
type Given = Partial<EvaluationSpec> & { agentId: string };

interface Choices {
  variations: Variation[];
  suites: Suite[];
}

const SECRETS: Field = {
  path: 'secrets',
  label: 'Secrets for live reads',
  hint: "Needed where your users bring their own. They take the place of the workspace's.",
  placeholder: 'API_TOKEN',
  type: 'secret',
  Input: PairsInput,
  initial: [],
  when: (entries) => entries['spec.liveReads'] === true,
  write: (pairs: Pairs) => Object.entries(objectOf(SECRETS.label, pairs)).map(([name, value]) => ({ name, value })),
};

function fieldsFor(given: Given, { variations, suites }: Choices): Field[] {
  const options = variationOptions(variations);
  const suite: Field = {
    path: 'spec.suiteId',
    label: 'Suite',
    type: 'choice',
    required: true,
    options: suites.map(({ metadata, info }) => ({
      value: metadata.id,
      label: `${metadata.name} (${counted(info.caseCount, 'case')})`,
    })),
  };
  return [
    ...(given.objectiveIds || given.caseIds ? [] : [suite]),
    { path: 'spec.variationId', label: 'Variation', type: 'choice', required: true, options },
    {
      path: 'spec.baselineVariationId',
      label: 'Baseline',
      hint: 'It runs the same cases, so that you learn whether the variation is better or worse.',
      type: 'choice',
      placeholder: 'None',
      options,
      when: () => options.length > 1,
    },
    {
      path: 'spec.trials',
      label: 'Trials of each case',
      hint: 'A model does not answer alike each time. Several trials show how reliable it is.',
      type: 'number',
      placeholder: '1',
    },
    {
      path: 'spec.maxCostCents',
      label: 'Cost cap, in dollars',
      hint: 'Model calls are real, and the evaluation stops at this cost.',
      placeholder: '0.50 a trial, from 5 to 100 in all',
      ...IN_DOLLARS,
    },
    ...folded('Judge, simulated user and live reads', [
      ...(given.objectiveIds ? [] : [{ ...JUDGE, placeholder: "The suite's" }]),
      {
        path: 'spec.simulatedUser.modelId',
        label: 'Simulated user',
        hint: "Once a run leaves its recording, this model writes the user's messages.",
        type: 'choice',
        placeholder: 'None: send the recorded messages',
        options: modelOptions,
      },
      {
        path: 'spec.liveReads',
        label: 'Live reads',
        hint: 'A read that is not in the recording goes to your real API, with real credentials, in place of a made-up result. Writes are never sent.',
        type: 'flag',
      },
      SECRETS,
    ]),
  ];
}

/** The newest variation, against the one that serves users. */
function suggested(given: Given, { variations, suites }: Choices): Partial<EvaluationSpec> {
  const variationId = given.variationId ?? variations[0]?.metadata.id;
  const baseline = variations.findLast(
    ({ metadata, spec }) => !spec.draft && !spec.trafficPercent && metadata.id !== variationId,
  );
  const isOfSuite = !given.objectiveIds && !given.caseIds;
  return {
    variationId,
    ...(isOfSuite && { suiteId: suites[0]?.metadata.id, baselineVariationId: baseline?.metadata.id }),
  };
}

function StartForm({ given, choices }: { given: Given; choices: Choices }) {
  const [navigate, close] = [useNavigate(), useEnclosingDialog()];
  const [resender] = useState(() => new Resender());
  const start = { spec: { ...suggested(given, choices), ...given } };
  const fields = fieldsFor(given, choices).map((field) =>
    valueAt(start, field.path) === undefined ? field : { ...field, initial: entryOf(field, start) },
  );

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
      fields={fields}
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
export function StartEvaluation({ given }: { given: Given }) {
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
