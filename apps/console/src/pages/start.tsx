import type { ToolSet } from '@cadenya/sdk';
import { Button, Group, Paper, Stack, Text } from '@mantine/core';
import { ArrowLeft } from 'lucide-react';
import { Link, useSearchParams } from 'react-router';
import { Playground } from '../agents/playground';
import { PickModel, isSearched } from '../start/pick-model';
import { CHAT, CONNECT, CREDENTIAL, LABELS, MODEL_STEP, SEE_TOOLS, useProgress } from '../start/progress';
import { Steps } from '../start/steps';
import { sendsRequests } from '../tool-sets/adapter';
import { Credentials } from '../tool-sets/credentials/credentials';
import { SourceForm } from '../tool-sets/source/source-form';
import { SourceSettings } from '../tool-sets/source/source-settings';
import { ToolList, usePreview } from '../tool-sets/tools/tool-list';
import { Troubles } from '../tool-sets/troubles';
import { Heading, Loaded, Page } from '../ui/page';

const STEPS = ['Connect an API', 'See the tools', 'Add a credential', 'Pick a model', 'Chat'];

function SeeTools({ set }: { set: ToolSet }) {
  return (
    <Loaded query={usePreview(set)}>
      {({ tools }) => <ToolList tools={tools} pins={[]} isSearched={isSearched(set)} maxHeight="45vh" />}
    </Loaded>
  );
}

function Step({ step, made: { set, agent }, goTo }: ReturnType<typeof useProgress>) {
  if (!set) return <SourceForm types={['openapi', 'mcp']} labels={LABELS} />;
  switch (step) {
    case CONNECT:
      return (
        <>
          <Text size="sm">{set.metadata.name} is connected. You can correct it here.</Text>
          <SourceSettings set={set} />
        </>
      );
    case SEE_TOOLS:
      return <SeeTools set={set} />;
    case CREDENTIAL:
      return sendsRequests(set) ? <Credentials set={set} /> : <Text size="sm">A stdio server has its own.</Text>;
    case MODEL_STEP:
      return <PickModel set={set} agent={agent} onDone={() => goTo(CHAT)} />;
    default:
      return <Playground agent={agent!} />;
  }
}

function Footer({ step, made: { set, agent }, goTo }: ReturnType<typeof useProgress>) {
  if (!set) return null;
  const skips = step === CREDENTIAL && Boolean(set.info?.credentialsNeeded?.length);
  return (
    <Group gap="xs">
      {step > CONNECT && (
        <Button variant="default" leftSection={<ArrowLeft size={15} />} onClick={() => goTo(step - 1)}>
          Back
        </Button>
      )}
      {step < MODEL_STEP && (
        <Button ml="auto" variant={skips ? 'default' : 'filled'} onClick={() => goTo(step + 1)}>
          {skips ? 'Skip for now' : 'Continue'}
        </Button>
      )}
      {step === CHAT && (
        <Button ml="auto" component={Link} to={`/agents/${agent!.metadata.id}`}>
          Done: go to the agent
        </Button>
      )}
    </Group>
  );
}

/** From a document to a conversation. */
export function StartPage() {
  const progress = useProgress();
  const [, setSearch] = useSearchParams();
  const { query, made, step, furthest, goTo } = progress;

  function startOver() {
    progress.startOver();
    // The playground keeps its conversation in the address.
    setSearch({}, { replace: true });
  }

  return (
    <Page
      title="Get started"
      about="Turn an API into an agent that you can talk to."
      actions={
        made.set && (
          <Button variant="default" onClick={startOver}>
            Start over with another API
          </Button>
        )
      }
    >
      <Loaded query={query}>
        {() => (
          <Stack maw={step === CHAT ? undefined : 760}>
            <Steps names={STEPS} current={step} furthest={furthest} onChoose={goTo} />
            {made.set && <Troubles set={made.set} except={step <= CREDENTIAL ? 'Credentials' : undefined} />}
            <Paper withBorder p="md">
              <Stack>
                <Heading>{STEPS[step]}</Heading>
                <Step {...progress} />
              </Stack>
            </Paper>
            <Footer {...progress} />
          </Stack>
        )}
      </Loaded>
    </Page>
  );
}
