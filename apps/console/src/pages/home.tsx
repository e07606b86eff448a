import { Button } from '@mantine/core';
import { Rocket } from 'lucide-react';
import { Link } from 'react-router';
import { useLoad } from '../data';
import { Attention } from '../overview/attention';
import { Charts } from '../overview/charts';
import { Troubles } from '../overview/troubles';
import { Empty, Loaded, Page } from '../ui/page';

export function HomePage() {
  const hasAgents = useLoad(['has agents'], async (api) => (await api.agents.list({ limit: 1 })).items.length > 0);
  const start = (
    <Button component={Link} to="/start">
      Get started
    </Button>
  );
  const welcome = (
    <>
      <Empty icon={Rocket} title="Turn an API into an agent" action={start}>
        Paste the URL of an OpenAPI document or an MCP server, pick a model, and chat.
      </Empty>
      <Troubles />
    </>
  );
  const overview = (
    <>
      <Attention />
      <Troubles />
      <Charts />
    </>
  );
  return (
    <Page title="Overview">
      <Loaded query={hasAgents}>{(has) => (has ? overview : welcome)}</Loaded>
    </Page>
  );
}
