import type { ToolSet } from '@cadenya/sdk';
import { Box, Button } from '@mantine/core';
import { Plus, RefreshCw } from 'lucide-react';
import { Link, useNavigate, useParams } from 'react-router';
import { useAction, useCan, useLoad } from '../data';
import { ResourceActions } from '../resources/actions';
import { ResourcePage } from '../resources/list';
import { useFilters } from '../ui/filters';
import { moment } from '../ui/format';
import { LoadedPage, Page, Problem, Sections } from '../ui/page';
import { isSynced, sendsRequests, sourceOf } from './adapter';
import { Credentials } from './credentials/credentials';
import { SecretsOfSet } from './credentials/secrets';
import { History } from './history';
import { SetStatus, toolSets } from './kind';
import { McpSettings } from './mcp-settings';
import { OAuth } from './oauth/oauth';
import { PolicyEditor } from './policy/policy';
import { SourceForm } from './source/source-form';
import { SourceSettings } from './source/source-settings';
import { Tools } from './tools/tools';
import { Troubles } from './troubles';
import './tool-sets.css';

const BACK = { to: '/tool-sets', label: 'Tool sets' };

/** Syncs happen by themselves, and one follows within seconds when a missing secret is given. */
const REFRESH_MS = 10_000;

export function ToolSetsPage() {
  const add = useCan()(toolSets.manage) && (
    <Button component={Link} to="/tool-sets/new" ml="auto" leftSection={<Plus size={16} />}>
      New tool set
    </Button>
  );
  return <ResourcePage kind={toolSets} toolbar={add} refetchInterval={REFRESH_MS} />;
}

export function NewToolSetPage() {
  const navigate = useNavigate();
  return (
    <Page title="New tool set" back={BACK}>
      <Box maw={640}>
        <SourceForm onDone={(set) => void navigate(toolSets.href!(set), { replace: true })} />
      </Box>
    </Page>
  );
}

function ToolSetView({ set }: { set: ToolSet }) {
  const { id, name } = set.metadata;
  const [{ tab }] = useFilters(['tab']);
  const sync = useAction((api) =>
    api.toolSets.sync(id).catch(async (error: unknown) => {
      // A sync that ran and failed is among the set's troubles, which go once it is put right.
      if (!(await api.toolSets.retrieve(id)).info?.syncError) throw error;
    }),
  );
  const canSync = useCan()(toolSets.manage) && isSynced(set) && set.state === 'STATE_ACTIVE';
  const lastSync = set.info?.lastSync;
  return (
    <Page
      title={name}
      about={sourceOf(set) + (isSynced(set) && lastSync ? ` · synced ${moment(lastSync)}` : '')}
      back={BACK}
      badge={<SetStatus set={set} />}
      actions={
        <>
          {canSync && (
            <Button
              variant="default"
              leftSection={<RefreshCw size={15} />}
              loading={sync.isPending}
              onClick={() => sync.mutate()}
            >
              Sync now
            </Button>
          )}
          <ResourceActions kind={toolSets} item={set} />
        </>
      }
    >
      <Problem error={sync.error} />
      <Troubles set={set} tab={tab} />
      <Sections
        of={{
          Tools: <Tools set={set} />,
          Policy: <PolicyEditor set={set} />,
          Source: <SourceSettings set={set} />,
          Credentials: sendsRequests(set) && (
            <>
              <Credentials set={set} />
              <SecretsOfSet set={set} />
            </>
          ),
          OAuth: sendsRequests(set) && <OAuth set={set} />,
          Syncs: isSynced(set) && <History set={set} />,
          'MCP clients': <McpSettings path={`tool_sets/${id}`} />,
        }}
      />
    </Page>
  );
}

export function ToolSetPage() {
  const id = useParams().id!;
  const query = useLoad(['tool set', id], (api) => api.toolSets.retrieve(id), { refetchInterval: REFRESH_MS });
  return <LoadedPage query={query}>{(set) => <ToolSetView key={id} set={set} />}</LoadedPage>;
}
