import type { Tenant } from '@cadenya/sdk';
import { useParams } from 'react-router';
import { useLoad } from '../data';
import { ObjectiveList } from '../objectives/list';
import { ResourceActions } from '../resources/actions';
import { ResourcePage, ResourceSection } from '../resources/list';
import { Figures, Status } from '../ui/bits';
import { amount, moment } from '../ui/format';
import { LoadedPage, Page, Sections } from '../ui/page';
import { connectionsOf, isErasing, nameOf, sessionsOf, subjectsOf, tenants } from './kinds';

/** It reloads by itself, since an erasure ends in the background. */
export const TenantsPage = () => <ResourcePage kind={tenants} refetchInterval={5000} />;

function TenantView({ tenant }: { tenant: Tenant }) {
  const { id, externalId, createdAt } = tenant.metadata;
  const { subjectCount, objectiveCount, widgetSessionCount } = tenant.info!;
  return (
    <Page
      title={nameOf(tenant.metadata)}
      about={`Known to your backend as ${externalId}. First seen ${moment(createdAt)}.`}
      back={{ to: '/tenants', label: 'Tenants' }}
      badge={isErasing(tenant) && <Status tone="busy">Erasing</Status>}
      actions={<ResourceActions kind={tenants} item={tenant} />}
    >
      <Figures
        of={{ Users: amount(subjectCount), Objectives: amount(objectiveCount), Sessions: amount(widgetSessionCount) }}
      />
      <Sections
        of={{
          Users: <ResourceSection kind={subjectsOf(id)} />,
          Objectives: <ObjectiveList tenantId={id} />,
          Connections: <ResourceSection kind={connectionsOf(id)} />,
          Sessions: <ResourceSection kind={sessionsOf(id)} />,
        }}
      />
    </Page>
  );
}

export function TenantPage() {
  const id = useParams().id!;
  const query = useLoad(['tenant', id], (api) => api.tenants.retrieve(id));
  return <LoadedPage query={query}>{(tenant) => <TenantView key={id} tenant={tenant} />}</LoadedPage>;
}
