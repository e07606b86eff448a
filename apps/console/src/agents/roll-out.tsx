import type { Cadenya, Traffic, VariationTraffic } from '@cadenya/sdk';
import { Text } from '@mantine/core';
import type { ComponentType } from 'react';
import { useLoad } from '../data';
import { FieldForm } from '../resources/field-form';
import type { Field } from '../resources/fields';
import { useCloseDialog } from '../resources/list';

export interface StepProps {
  agentId: string;
  own: VariationTraffic;
  traffic: Traffic;
}

export const namesOf = (refs: { name?: string }[]) =>
  new Intl.ListFormat('en').format(refs.map(({ name }) => `“${name}”`));

const otherLive = (own: VariationTraffic, { variations }: Traffic) =>
  variations.filter(({ draft, variation }) => !draft && variation.id !== own.variation.id);

const anotherTakesRest = (own: VariationTraffic, traffic: Traffic) =>
  otherLive(own, traffic).some(({ takesRest }) => takesRest);

/** Widgets and schedules that name a variation go on using it as a draft, which is easy to overlook. */
function StillNamed({ ids }: { ids: string[] }) {
  const { data = [] } = useLoad(['namers', ids], async (api) =>
    (await Promise.all(ids.map((id) => api.dependents.list({ id }))))
      .flatMap(({ dependents }) => dependents)
      .filter(({ type }) => type === 'widget' || type === 'schedule'),
  );
  return (
    <Text size="sm">
      Conversations under way keep the variation that they began with.
      {data.length > 0 &&
        ` Whatever names a variation keeps it too: ${data.map(({ type, name }) => `the ${type} “${name}”`).join(', ')}.`}
    </Text>
  );
}

function Share({ agentId, own }: StepProps) {
  const percent: Field = {
    path: 'percent',
    label: 'Percent of new objectives',
    hint: 'Each user stays on one side, and raising the share moves nobody out of it.',
    type: 'number',
    required: true,
    initial: String(own.draft || own.takesRest ? 10 : own.percent),
  };
  const save = (api: Cadenya, body: { percent: number }) =>
    api.agents.variations.share(agentId, own.variation.id, body);
  return <FieldForm fields={[percent]} submit="Set the share" save={save} onDone={useCloseDialog()} />;
}

function JoinRest({ agentId, own }: StepProps) {
  const save = (api: Cadenya) =>
    api.agents.variations.update(agentId, own.variation.id, { updateMask: 'spec.draft,spec.trafficPercent' });
  return (
    <FieldForm fields={[]} submit="Make it live" save={save} onDone={useCloseDialog()}>
      <Text size="sm">
        It divides the traffic with the other live variations that have no share: evenly or by feedback, as the agent's
        settings say.
      </Text>
    </FieldForm>
  );
}

function Promote({ agentId, own, traffic }: StepProps) {
  const others = otherLive(own, traffic).map(({ variation }) => variation);
  const save = (api: Cadenya) => api.agents.variations.promote(agentId, own.variation.id);
  return (
    <FieldForm fields={[]} submit="Promote" save={save} onDone={useCloseDialog()}>
      <Text size="sm" className="prose">
        It gets all new objectives.
        {others.length > 0 && ` ${namesOf(others)} ${others.length > 1 ? 'become drafts' : 'becomes a draft'}.`}
      </Text>
      <StillNamed ids={others.map(({ id }) => id)} />
    </FieldForm>
  );
}

function RollBack({ agentId, own: { variation, replaced } }: StepProps) {
  const save = (api: Cadenya) => api.agents.variations.rollBack(agentId, variation.id);
  return (
    <FieldForm fields={[]} submit="Roll back" danger save={save} onDone={useCloseDialog()}>
      <Text size="sm" className="prose">
        It becomes a draft, and gets no new objective.
        {replaced.length > 0 && ` ${namesOf(replaced)} ${replaced.length > 1 ? 'are' : 'is'} live again.`}
      </Text>
      <StillNamed ids={[variation.id]} />
    </FieldForm>
  );
}

export interface Step {
  label: string;
  danger?: boolean;
  isOffered: (own: VariationTraffic, traffic: Traffic) => boolean;
  Form: ComponentType<StepProps>;
}

export const SHARE: Step = { label: 'Set its share', isOffered: anotherTakesRest, Form: Share };
export const PROMOTE: Step = {
  label: 'Promote',
  isOffered: (own, traffic) => !own.takesRest || otherLive(own, traffic).length > 0,
  Form: Promote,
};
export const ROLL_BACK: Step = {
  label: 'Roll back',
  danger: true,
  isOffered: (own, traffic) => !own.draft && (own.replaced.length > 0 || anotherTakesRest(own, traffic)),
  Form: RollBack,
};

export const STEPS: Step[] = [
  SHARE,
  { label: 'Make live with no share', isOffered: ({ takesRest }) => !takesRest, Form: JoinRest },
  PROMOTE,
  ROLL_BACK,
];
