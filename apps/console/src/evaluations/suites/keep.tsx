import type { Cadenya, Objective, Ref, Suite } from '@cadenya/sdk';
import { Button } from '@mantine/core';
import { BookmarkCheck, BookmarkPlus } from 'lucide-react';
import { useState } from 'react';
import { Link, useNavigate } from 'react-router';
import { useAction } from '../../data';
import { FieldForm } from '../../resources/field-form';
import { type Field, named } from '../../resources/fields';
import { Dialog } from '../../ui/dialog';
import { Problem } from '../../ui/page';
import { caseAt } from '../paths';
import { nameOf } from '../words';

export const agentOf = ({ configSnapshot }: Objective): Ref => configSnapshot.agent.metadata;

export const suitesOf = (api: Cadenya, agent: Ref) =>
  api.suites.list({ agentId: agent.id, sortOrder: 'asc', limit: 100 }).all();

export const createSuite = (api: Cadenya, agent: Ref) =>
  api.suites.create({ metadata: { name: nameOf(agent) }, spec: { agentId: agent.id } });

export const suiteField = (path: string, label: string, suites: Suite[]): Field => ({
  path,
  label,
  type: 'choice',
  required: true,
  options: named(suites),
  initial: suites[0]?.metadata.id,
});

/** One click, unless the agent has several suites. A run that went wrong leads on to its checks. */
export function KeepAsCase({ objective }: { objective: Objective }) {
  const navigate = useNavigate();
  const [choices, setChoices] = useState<Suite[]>();
  const [keptAt, setKeptAt] = useState<string>();

  async function keepIn(api: Cadenya, suiteId: string) {
    const { added, skipped } = await api.suites.cases.keep(suiteId, { objectiveIds: [objective.metadata.id] });
    const id = added[0]?.id ?? skipped[0]?.caseId;
    if (!id) throw new Error(skipped[0]?.reason);
    const { info } = await api.suites.cases.retrieve(suiteId, id);
    setChoices(undefined);
    if (info.needsChecks) void navigate(caseAt(suiteId, id));
    else setKeptAt(caseAt(suiteId, id));
  }
  const keep = useAction(async (api) => {
    const agent = agentOf(objective);
    const suites = await suitesOf(api, agent);
    if (suites.length > 1) setChoices(suites);
    else await keepIn(api, (suites[0] ?? (await createSuite(api, agent))).metadata.id);
  });

  return (
    <>
      {keptAt ? (
        <Button
          autoFocus
          variant="light"
          component={Link}
          to={keptAt}
          leftSection={<BookmarkCheck size={16} />}
          // The second click of a double click was meant for the button that stood here.
          onClick={(event) => event.detail > 1 && event.preventDefault()}
        >
          Kept. Open the case
        </Button>
      ) : (
        <Button
          variant="default"
          leftSection={<BookmarkPlus size={16} />}
          loading={keep.isPending}
          onClick={() => keep.mutate()}
        >
          Keep as case
        </Button>
      )}
      {choices && (
        <Dialog title="Keep as case" onClose={() => setChoices(undefined)}>
          <FieldForm
            fields={[suiteField('suiteId', 'Suite', choices)]}
            submit="Keep"
            save={(api, { suiteId }: { suiteId: string }) => keepIn(api, suiteId)}
          />
        </Dialog>
      )}
      {keep.error && (
        <Dialog title="It was not kept" onClose={keep.reset}>
          <Problem error={keep.error} />
        </Dialog>
      )}
    </>
  );
}
