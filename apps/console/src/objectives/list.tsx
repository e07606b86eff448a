import { ApiError, type Cadenya, type Objective } from '@cadenya/sdk';
import { Group } from '@mantine/core';
import { useCan } from '../data';
import { ResourceList } from '../resources/list';
import { Confirm } from '../ui/confirm';
import { useFilters } from '../ui/filters';
import { Page } from '../ui/page';
import { FilterBar } from './filter-bar';
import { FILTER_NAMES, type Filters, queryOf, withoutBlanks } from './filters';
import { objectivesUnder } from './kind';
import { hasOpenFailure, mayRetry } from './outcome';
import './objectives.css';

const FAILED_PRECONDITION = 9;

/** One outage fails many conversations. */
function AllFailures({ filters }: { filters: Filters }) {
  const forEach =
    (when: (objective: Objective) => boolean, verb: 'retry' | 'dismissFailure') => async (api: Cadenya) => {
      for await (const objective of api.objectives.list({ ...queryOf(filters), includeInfo: true, limit: 100 })) {
        if (!when(objective)) continue;
        await api.objectives[verb](objective.metadata.id).catch((error: unknown) => {
          // Its user has written again meanwhile.
          if (!(error instanceof ApiError && error.code === FAILED_PRECONDITION)) throw error;
        });
      }
    };
  return (
    <Group gap="xs">
      <Confirm label="Retry all" size="xs" run={forEach(mayRetry, 'retry')}>
        Every failed objective under these filters that is still open goes on from where it stopped, and may call its
        tools. Mend the cause first.
      </Confirm>
      <Confirm label="Dismiss all" size="xs" run={forEach(hasOpenFailure, 'dismissFailure')}>
        Every failed objective under these filters stops needing attention. It is still listed as failed.
      </Confirm>
    </Group>
  );
}

/** Its props are filters that the person cannot change, such as `agentId`, `scheduleId` or `tenantId`. */
export function ObjectiveList(fixed: Filters) {
  const [chosen, onChange] = useFilters(FILTER_NAMES);
  const filters: Filters = { ...chosen, ...withoutBlanks(fixed) };
  const mayManage = useCan()('objectives:manage');
  return (
    <>
      <FilterBar filters={chosen} fixed={fixed} onChange={onChange} />
      <ResourceList
        kind={objectivesUnder(filters)}
        toolbar={mayManage && filters.outcome === 'failed' && <AllFailures filters={filters} />}
        isFiltered={Object.values(chosen).some(Boolean)}
        refetchInterval={filters.q ? undefined : 5000}
      />
    </>
  );
}

export const ObjectivesPage = () => (
  <Page title="Objectives" about={objectivesUnder().about}>
    <ObjectiveList />
  </Page>
);
