import { useCan } from '../data';
import { KeepMany } from '../evaluations/suites/keep-many';
import { ResourceList } from '../resources/list';
import { useFilters } from '../ui/filters';
import { Page } from '../ui/page';
import { AllFailures } from './all-failures';
import { FilterBar } from './filter-bar';
import { FILTER_NAMES, type Filters, withoutBlanks } from './filters';
import { objectivesUnder } from './kind';
import './objectives.css';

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

export function ObjectivesPage() {
  const [filters] = useFilters(FILTER_NAMES);
  const mayKeep = useCan()('objectives:manage') && !filters.replays;
  return (
    <Page title="Objectives" about={objectivesUnder().about} actions={mayKeep && <KeepMany filters={filters} />}>
      <ObjectiveList />
    </Page>
  );
}
