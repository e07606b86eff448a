import { ApiError, type Cadenya, type Objective } from '@cadenya/sdk';
import { Button, Group, List, Text } from '@mantine/core';
import { useId, useState } from 'react';
import { useLoad } from '../data';
import { FieldForm } from '../resources/field-form';
import { Dialog } from '../ui/dialog';
import { amount, counted } from '../ui/format';
import { Loaded } from '../ui/page';
import { FilteredBy } from './filtered-by';
import { type Filters, queryOf } from './filters';
import { hasOpenFailure, mayRetry, titleOf } from './outcome';

const FAILED_PRECONDITION = 9;
const NAMED = 8;

const VERBS = {
  Retry: {
    noun: 'objective',
    effect: 'Each goes on from where it stopped, and may call its tools. Mend the cause first.',
    when: mayRetry,
    method: 'retry',
  },
  Dismiss: {
    noun: 'failure',
    effect: 'Each stops needing attention, and is still listed as failed.',
    when: hasOpenFailure,
    method: 'dismissFailure',
  },
} as const;

type Verb = keyof typeof VERBS;

async function applyTo(api: Cadenya, verb: Verb, failures: Objective[]): Promise<void> {
  for (const { metadata } of failures)
    await api.objectives[VERBS[verb].method](metadata.id).catch((error: unknown) => {
      // Its user has written again meanwhile.
      if (!(error instanceof ApiError && error.code === FAILED_PRECONDITION)) throw error;
    });
}

/** It acts on those that it counts, and so on none that fails while the person reads. */
function Confirmation({ verb, filters, onDone }: { verb: Verb; filters: Filters; onDone: () => void }) {
  const { noun, effect, when } = VERBS[verb];
  const query = useLoad(['open failures', useId(), filters], async (api) =>
    (
      await api.objectives.list({ ...queryOf(filters), needsAttention: true, includeInfo: true, limit: 100 }).all()
    ).filter(when),
  );
  return (
    <Loaded query={query}>
      {(failures) =>
        failures.length === 0 ? (
          <Text size="sm">There is none to {verb.toLowerCase()} among those that need attention.</Text>
        ) : (
          <FieldForm
            fields={[]}
            submit={`${verb} ${counted(failures.length, noun)}`}
            disabled={query.isFetching}
            save={(api) => applyTo(api, verb, failures)}
            onDone={onDone}
          >
            <Text size="sm">{effect}</Text>
            <List size="sm" className="prose">
              {failures.slice(0, NAMED).map((failure) => (
                <List.Item key={failure.metadata.id}>{titleOf(failure)}</List.Item>
              ))}
              {failures.length > NAMED && <List.Item>and {amount(failures.length - NAMED)} more</List.Item>}
            </List>
          </FieldForm>
        )
      }
    </Loaded>
  );
}

/** One outage fails many conversations. */
export function AllFailures({ filters }: { filters: Filters }) {
  const [verb, setVerb] = useState<Verb>();
  const close = () => setVerb(undefined);
  return (
    <Group gap="xs">
      {(['Retry', 'Dismiss'] as const).map((one) => (
        <Button key={one} variant="default" size="xs" onClick={() => setVerb(one)}>
          {one} all
        </Button>
      ))}
      {verb && (
        <Dialog title={`${verb} all`} onClose={close}>
          <FilteredBy filters={filters} />
          <Confirmation verb={verb} filters={filters} onDone={close} />
        </Dialog>
      )}
    </Group>
  );
}
