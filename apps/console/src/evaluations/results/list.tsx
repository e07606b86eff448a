import { ResourceList } from '../../resources/list';
import { Page } from '../../ui/page';
import { Evaluate } from '../start';
import { evaluationsUnder } from './kind';

export const LIST_REFRESH_MS = 5000;

export function EvaluationsPage() {
  const kind = evaluationsUnder();
  return (
    <Page title={kind.title} about={kind.about} actions={<Evaluate label="New evaluation" variant="filled" />}>
      <ResourceList kind={kind} refetchInterval={LIST_REFRESH_MS} />
    </Page>
  );
}
