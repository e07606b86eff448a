import type { ToolSet } from '@cadenya/sdk';
import { Button, Group, Paper, SimpleGrid, Stack } from '@mantine/core';
import { useDisclosure, useScrollIntoView } from '@mantine/hooks';
import { MousePointerClick, Plus, Wrench } from 'lucide-react';
import { useCan, useLoad } from '../../data';
import { Dialog } from '../../ui/dialog';
import { useFilters } from '../../ui/filters';
import { Empty, Loaded } from '../../ui/page';
import { hasSource, isSynced } from '../adapter';
import { ToolForm } from './tool-form';
import { ToolList, usePreview } from './tool-list';
import { ToolView } from './tool-view';

function ToolPane({ set, id, onDeleted }: { set: ToolSet; id: string; onDeleted: () => void }) {
  const query = useLoad(['tool', id], (api) => api.toolSets.tools.retrieve(set.metadata.id, id));
  return (
    <Paper withBorder p="md">
      <Loaded query={query}>{(tool) => <ToolView key={id} set={set} tool={tool} onDeleted={onDeleted} />}</Loaded>
    </Paper>
  );
}

function whyEmpty(set: ToolSet): string {
  if (isSynced(set)) return 'They arrive with the first sync that succeeds.';
  if (hasSource(set)) return 'Each objective lists them anew, so there is no list here.';
  return set.spec.adapter.type === 'http'
    ? 'Describe a request to your API, and agents can make it.'
    : 'Write a script, or describe a call that your application answers.';
}

export function Tools({ set }: { set: ToolSet }) {
  const [{ toolId: chosen }, filter] = useFilters(['toolId']);
  const setChosen = (toolId?: string) => filter({ toolId });
  const [isAdding, { open, close }] = useDisclosure();
  const { targetRef, scrollIntoView } = useScrollIntoView<HTMLDivElement>({ offset: 70, duration: 200 });

  function choose(id: string) {
    setChosen(id);
    // On a narrow screen the pane is below the list.
    if (targetRef.current!.getBoundingClientRect().top > innerHeight / 2) scrollIntoView();
  }

  const add = useCan()('tools:manage') && !hasSource(set) && (
    <Button leftSection={<Plus size={16} />} onClick={open}>
      New tool
    </Button>
  );
  return (
    <>
      <Loaded query={usePreview(set)}>
        {({ tools, pins }) =>
          tools.length === 0 ? (
            <Empty icon={Wrench} title="No tools" action={add}>
              {whyEmpty(set)}
            </Empty>
          ) : (
            <SimpleGrid cols={{ base: 1, md: 2 }}>
              <Stack gap="xs" miw={0}>
                <ToolList tools={tools} pins={pins} chosen={chosen} onChoose={choose} />
                {add && <Group>{add}</Group>}
              </Stack>
              <div ref={targetRef}>
                {chosen ? (
                  <ToolPane set={set} id={chosen} onDeleted={() => setChosen(undefined)} />
                ) : (
                  <Empty icon={MousePointerClick} title="Choose a tool">
                    See it as the model does, try it, edit it or omit it.
                  </Empty>
                )}
              </div>
            </SimpleGrid>
          )
        }
      </Loaded>
      {isAdding && (
        <Dialog title="New tool" onClose={close}>
          <ToolForm
            set={set}
            onDone={(tool) => {
              close();
              setChosen(tool!.metadata.id);
            }}
          />
        </Dialog>
      )}
    </>
  );
}
