import type { EvaluationSpec, Suite, Variation } from '@cadenya/sdk';
import { variationOptions } from '../agents/kinds';
import { PairsInput } from '../resources/field-input';
import { type Field, type Pairs, entryOf, folded, objectOf, valueAt } from '../resources/fields';
import { modelOptions } from '../resources/models';
import { counted } from '../ui/format';
import { IGNORED_ARGUMENTS } from './suites/check-fields';
import { JUDGE } from './suites/kinds';
import { IN_DOLLARS } from './words';

/** What the page has settled. The form starts from what it has a field for, and sends the rest as it is. */
export type Given = Partial<EvaluationSpec> & { agentId: string };

export interface Choices {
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

function blankFields(given: Given, { variations, suites }: Choices): Field[] {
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
      placeholder: given.objectiveIds ? 'Five times its cost, from 5 to 100' : '0.50 a trial, from 5 to 100 in all',
      ...IN_DOLLARS,
    },
    ...folded('Free text', [IGNORED_ARGUMENTS]),
    ...folded('Judge, simulated user and live reads', [
      ...(given.objectiveIds && !given.checks?.rubric ? [] : [{ ...JUDGE, placeholder: "The suite's" }]),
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

export function fieldsFor(given: Given, choices: Choices): Field[] {
  const start = { spec: { ...suggested(given, choices), ...given } };
  return blankFields(given, choices).map((field) =>
    valueAt(start, field.path) === undefined ? field : { ...field, initial: entryOf(field, start) },
  );
}
