import type { Cadenya, Objective, Ref, Suite } from '@cadenya/sdk';
import { Button, List, Stack, Text } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { BookmarkPlus } from 'lucide-react';
import { useId, useState } from 'react';
import { useLoad } from '../../data';
import { FilteredBy } from '../../objectives/filtered-by';
import { type Filters, queryOf } from '../../objectives/filters';
import { FieldForm } from '../../resources/field-form';
import { Inline } from '../../ui/bits';
import { Dialog } from '../../ui/dialog';
import { forPeople } from '../../ui/explain';
import { amount, counted } from '../../ui/format';
import { Loaded } from '../../ui/page';
import { suiteAt } from '../paths';
import { nameOf } from '../words';
import { agentOf, createSuite, suiteField, suitesOf } from './keep';

/** As many as one request takes, so that each suite gets all of them or none. */
const MOST = 200;

interface Group {
  agent: Ref;
  objectiveIds: string[];
  suites: Suite[];
}

async function matching(api: Cadenya, filters: Filters) {
  const found: Objective[] = [];
  for await (const objective of api.objectives.list({ ...queryOf(filters), limit: 100 }))
    if (found.push(objective) > MOST) break;
  const taken = found.slice(0, MOST);
  const agents = new Map(taken.map(agentOf).map((agent) => [agent.id, agent]));
  const groupOf = async (agent: Ref): Promise<Group> => ({
    agent,
    objectiveIds: taken.flatMap((one) => (agentOf(one).id === agent.id ? one.metadata.id : [])),
    suites: await suitesOf(api, agent),
  });
  return {
    count: taken.length,
    hasMore: found.length > MOST,
    groups: await Promise.all([...agents.values()].map(groupOf)),
  };
}

async function keepAll(api: Cadenya, groups: Group[], chosen: Partial<Record<string, string>>) {
  const outcomes = [];
  for (const { agent, objectiveIds } of groups) {
    // Read again, since an earlier try may have made it.
    const suiteId =
      chosen[agent.id] ?? ((await suitesOf(api, agent))[0] ?? (await createSuite(api, agent))).metadata.id;
    const kept = await api.suites.cases.keep(suiteId, { objectiveIds });
    outcomes.push({ ...kept, suite: await api.suites.retrieve(suiteId) });
  }
  return outcomes;
}

type Outcome = Awaited<ReturnType<typeof keepAll>>[number];

function Kept({ outcome: { suite, added, skipped } }: { outcome: Outcome }) {
  const reasons = skipped.map(({ reason }) => reason);
  return (
    <div>
      <Text size="sm" className="prose">
        Added {counted(added.length, 'case')} to <Inline to={suiteAt(suite.metadata.id)}>{suite.metadata.name}</Inline>.
        {suite.info.needingChecks > 0 && ` Cases there that need checks: ${amount(suite.info.needingChecks)}.`}
      </Text>
      <List size="sm" c="dimmed" className="prose">
        {[...new Set(reasons)].map((reason) => (
          <List.Item key={reason}>
            Skipped {amount(reasons.filter((one) => one === reason).length)}: {forPeople(reason)}
          </List.Item>
        ))}
      </List>
    </div>
  );
}

/** It keeps those that it counts, and so none that arrives while the person reads. */
function Confirmation({ filters, onClose }: { filters: Filters; onClose: () => void }) {
  const [outcomes, setOutcomes] = useState<Outcome[]>();
  // A filter that was just chosen may reach the address only after this has opened.
  const query = useLoad(['to keep', useId(), filters], (api) => matching(api, filters), { enabled: !outcomes });
  if (outcomes)
    return (
      <Stack gap="sm" role="status">
        {outcomes.map((outcome) => (
          <Kept key={outcome.suite.metadata.id} outcome={outcome} />
        ))}
        <Button autoFocus ml="auto" onClick={onClose}>
          Done
        </Button>
      </Stack>
    );
  return (
    <Loaded query={query}>
      {({ count, hasMore, groups }) =>
        count === 0 ? (
          <Text size="sm">No objective matches these filters.</Text>
        ) : (
          <FieldForm
            fields={groups.flatMap(({ agent, suites }) =>
              suites.length > 1 ? suiteField(agent.id, `Suite for ${nameOf(agent)}`, suites) : [],
            )}
            submit={`Keep ${counted(count, 'objective')}`}
            disabled={query.isFetching}
            save={(api, chosen) => keepAll(api, groups, chosen)}
            onDone={setOutcomes}
          >
            <Text size="sm">
              {hasMore && `More than ${MOST} match, and the newest ${MOST} are kept. For older ones, filter by time. `}
              A case is a copy of the conversation. It outlives retention, and is erased with its user. One that failed
              or was rated down then needs checks.
            </Text>
            <List size="sm" className="prose">
              {groups.map(({ agent, objectiveIds, suites }) => (
                <List.Item key={agent.id}>
                  {counted(objectiveIds.length, 'objective')} of “{nameOf(agent)}”
                  {suites.length < 2 &&
                    `, into ${suites[0] ? `the suite “${suites[0].metadata.name}”` : 'a new suite'}`}
                </List.Item>
              ))}
            </List>
          </FieldForm>
        )
      }
    </Loaded>
  );
}

/** Keeps the objectives that a list's filters find. */
export function KeepMany({ filters }: { filters: Filters }) {
  const [opened, { open, close }] = useDisclosure();
  return (
    <>
      <Button variant="default" leftSection={<BookmarkPlus size={15} />} onClick={open}>
        Keep as cases
      </Button>
      {opened && (
        <Dialog title="Keep as cases" onClose={close}>
          <FilteredBy filters={filters} />
          <Confirmation filters={filters} onClose={close} />
        </Dialog>
      )}
    </>
  );
}
