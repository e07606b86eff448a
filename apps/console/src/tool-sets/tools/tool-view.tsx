import type { Tool, ToolSet } from '@cadenya/sdk';
import { Alert, Anchor, Button, Group, Stack, Tabs } from '@mantine/core';
import { Link } from 'react-router';
import { useAction, useCan } from '../../data';
import { Confirm } from '../../ui/confirm';
import { Heading, Problem } from '../../ui/page';
import { hasSource } from '../adapter';
import { Definition } from './definition';
import { ToolForm } from './tool-form';
import { Trial } from './trial';

/** A restore cannot outlast the set's filters, so for a tool that they reject the way back is the policy. */
function Omission({ tool: { state, info } }: { tool: Tool }) {
  const isOffered = state === 'STATE_AVAILABLE';
  if (isOffered && !info?.filteredOut) return null;
  return (
    <Alert color={isOffered ? 'orange' : 'gray'} role="note" py="xs">
      {info?.omittedBecause}{' '}
      {info?.filteredOut && (
        <>
          {isOffered ? 'It was restored, but the next sync will omit it again, since the' : 'The'} policy's filters
          leave it out.{' '}
          <Anchor component={Link} to="?tab=Policy" inherit underline="always">
            Change the policy
          </Anchor>{' '}
          to offer it.
        </>
      )}
      {state === 'STATE_ARCHIVED' && 'It is no longer in the source.'}
    </Alert>
  );
}

export function ToolView({ set, tool, onDeleted }: { set: ToolSet; tool: Tool; onDeleted: () => void }) {
  const [toolSetId, { id, name }] = [set.metadata.id, tool.metadata];
  const canManage = useCan()('tools:manage');
  const isOffered = tool.state === 'STATE_AVAILABLE';
  const toggle = useAction((api) => api.toolSets.tools[isOffered ? 'omit' : 'restore'](toolSetId, id));
  return (
    <Stack gap="sm">
      <Group justify="space-between" wrap="nowrap">
        <Heading>{tool.spec.llmToolName ?? name}</Heading>
        {canManage && (
          <Group gap="xs" flex="none">
            {(isOffered || (tool.state === 'STATE_OMITTED' && !tool.info?.filteredOut)) && (
              <Button variant="default" size="xs" loading={toggle.isPending} onClick={() => toggle.mutate()}>
                {isOffered ? 'Omit' : 'Restore'}
              </Button>
            )}
            {!hasSource(set) && (
              <Confirm
                label="Delete"
                title={`Delete: ${name}`}
                size="xs"
                danger
                run={(api) => api.toolSets.tools.delete(toolSetId, id).then(onDeleted)}
              >
                The tool is deleted for good, and agents can no longer call it. To hide it for a while, omit it.
              </Confirm>
            )}
          </Group>
        )}
      </Group>
      <Omission tool={tool} />
      <Problem error={toggle.error} />
      {/* The form's effects must go on while it is hidden, or nothing would guard what was typed in it. */}
      <Tabs defaultValue="seen" variant="pills" keepMountedMode="display-none">
        <Tabs.List mb="sm">
          <Tabs.Tab value="seen">Definition</Tabs.Tab>
          {canManage && <Tabs.Tab value="try">Try it</Tabs.Tab>}
          {canManage && <Tabs.Tab value="edit">Edit</Tabs.Tab>}
        </Tabs.List>
        <Tabs.Panel value="seen">
          <Definition tool={tool} />
        </Tabs.Panel>
        <Tabs.Panel value="try">
          <Trial key={tool.info?.signature} toolSetId={toolSetId} tool={tool} />
        </Tabs.Panel>
        <Tabs.Panel value="edit">
          <ToolForm set={set} tool={tool} />
        </Tabs.Panel>
      </Tabs>
    </Stack>
  );
}
