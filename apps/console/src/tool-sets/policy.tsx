import type { Overlay, ToolSet } from '@cadenya/sdk';
import { Button, Checkbox, Group, NativeSelect, SimpleGrid, Stack, Text, Textarea } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { useMemo, useState } from 'react';
import { useAction } from '../data';
import { parsed } from '../resources/fields';
import { Snippet } from '../ui/bits';
import { indented, json } from '../ui/format';
import { Loaded, Problem } from '../ui/page';
import { type Policy, adapterPatch, fieldsOf, hasSource } from './adapter';
import { ASKING_CHOICES, ASKING_HINT, ASKING_LABEL, type Asking, approvalsOf, askingOf } from './approvals';
import { FilterEditor, finished } from './filter-editor';
import { ToolList, usePreview } from './tool-list';

const EXAMPLES: Record<string, (path: string) => Partial<Overlay>> = {
  'Pin a parameter': (path) => ({ parameterActions: [{ type: 'pin', pin: { path, pinnedParameter: path } }] }),
  'Hide a parameter': (path) => ({ parameterActions: [{ type: 'remove', remove: { path } }] }),
  'Fix a value': (path) => ({ parameterActions: [{ type: 'set', set: { path, valueTemplate: 'value' } }] }),
};

function draftOf(set: ToolSet) {
  const { includeTools, excludeTools, toolApprovals } = fieldsOf(set);
  return {
    includeTools,
    excludeTools,
    gated: toolApprovals?.type === 'only' ? toolApprovals.only : undefined,
    asking: askingOf(toolApprovals),
    byVisitor: toolApprovals?.approver === 'visitor',
    overlays: set.spec.overlays?.length ? json(set.spec.overlays) : '',
  };
}
type Draft = ReturnType<typeof draftOf>;

/** Only the parts that were edited, so that saving one leaves the others exactly as they are stored. */
function changesOf(saved: Draft, edits: Partial<Draft>): Policy {
  const { asking, gated, byVisitor, overlays } = { ...saved, ...edits };
  const changes: Policy = {};
  for (const part of ['includeTools', 'excludeTools'] as const)
    if (part in edits) changes[part] = finished(edits[part], saved[part]);
  if ('asking' in edits || 'gated' in edits || 'byVisitor' in edits)
    changes.toolApprovals = approvalsOf(asking, finished(gated, saved.gated), byVisitor ? 'visitor' : undefined);
  if ('overlays' in edits) changes.overlays = overlays.trim() ? (parsed('Overlays', overlays) as Overlay[]) : [];
  return changes;
}

function attempt(set: ToolSet, edits: Partial<Draft> = {}): { policy?: Policy; problem?: Error } {
  const { includeTools, excludeTools, toolApprovals } = fieldsOf(set);
  const stored = { includeTools, excludeTools, toolApprovals, overlays: set.spec.overlays ?? [] };
  try {
    return { policy: { ...stored, ...changesOf(draftOf(set), edits) } };
  } catch (error) {
    return { problem: error as Error };
  }
}

/** Filters and overlays on the left, and on the right what a model would be offered if they were saved. */
export function PolicyEditor({ set }: { set: ToolSet }) {
  const { id } = set.metadata;
  const saved = useMemo(() => draftOf(set), [set]);
  const [changed, setChanged] = useState<Partial<Draft>>();
  const [chosen, choose] = useState<string>();
  const draft = { ...saved, ...changed };
  const change = (part: Partial<Draft>) => setChanged({ ...changed, ...part });
  const [settled] = useDebouncedValue(changed, 250);
  const { policy, problem } = settled ? attempt(set, settled) : {};
  const preview = usePreview(id, chosen, policy);

  const save = useAction(async (api) => {
    const { overlays, ...curation } = changesOf(saved, changed!);
    const { spec, updateMask } = adapterPatch(set, curation);
    const paths = [updateMask, overlays && 'spec.overlays'].filter(Boolean);
    await api.toolSets.update(id, { spec: { ...spec, overlays }, updateMask: paths.join(',') });
  });

  function addOverlay(actions: (path: string) => Partial<Overlay>) {
    const [path, known] = ['customerId', attempt(set, changed).policy?.overlays];
    if (!Array.isArray(known)) return;
    const selector = { conditions: [{ type: 'hasParameter', hasParameter: { path } }] };
    change({ overlays: json([...known, { key: `overlay-${known.length + 1}`, selector, ...actions(path) }]) });
  }

  return (
    <SimpleGrid cols={{ base: 1, md: 2 }}>
      <Stack gap="sm">
        {hasSource(set) && (
          <>
            <FilterEditor
              label="Offer only tools where"
              filter={draft.includeTools}
              onChange={(includeTools) => change({ includeTools })}
            />
            <FilterEditor
              label="Leave out tools where"
              filter={draft.excludeTools}
              onChange={(excludeTools) => change({ excludeTools })}
            />
            <NativeSelect
              label={ASKING_LABEL}
              description={ASKING_HINT}
              data={[...ASKING_CHOICES, { value: 'matching', label: 'Only for some tools…' }]}
              value={draft.asking}
              onChange={({ target }) => change({ asking: target.value as Asking })}
            />
            {draft.asking === 'matching' && (
              <FilterEditor
                label="Ask for approval where"
                filter={draft.gated}
                onChange={(gated) => change({ gated })}
              />
            )}
            {draft.asking !== 'never' && (
              <Checkbox
                label="A widget's visitor may approve, not only staff"
                checked={draft.byVisitor}
                onChange={({ target }) => change({ byVisitor: target.checked })}
              />
            )}
          </>
        )}
        <Textarea
          label="Overlays"
          description="A JSON list of rules that pin, hide or fix parameters, or reshape results. Start from an example:"
          placeholder="[]"
          autosize
          minRows={3}
          maxRows={18}
          spellCheck={false}
          value={draft.overlays}
          error={problem?.message}
          onChange={({ target }) => change({ overlays: target.value })}
        />
        <Group gap={6}>
          {Object.entries(EXAMPLES).map(([label, actions]) => (
            <Button key={label} size="xs" variant="default" onClick={() => addOverlay(actions)}>
              {label}
            </Button>
          ))}
        </Group>
        <Problem error={save.error} />
        <Group gap="xs">
          <Button
            disabled={!changed}
            loading={save.isPending}
            onClick={() =>
              save.mutate(undefined, { onSuccess: () => setChanged((now) => (now === changed ? undefined : now)) })
            }
          >
            Save policy
          </Button>
          <Button variant="default" disabled={!changed} onClick={() => setChanged(undefined)}>
            Discard
          </Button>
          <Text size="sm" c="dimmed" role="status">
            {changed ? 'Not saved yet.' : save.isSuccess && 'Saved.'}
          </Text>
        </Group>
      </Stack>
      <Stack gap="sm" miw={0}>
        {!problem && (
          <Loaded query={preview}>
            {({ tools, definitionJson }) => (
              <>
                <ToolList tools={tools} chosen={chosen} onChoose={choose} maxHeight={chosen && '30vh'} />
                {definitionJson && <Snippet label="What the model would see">{indented(definitionJson)}</Snippet>}
              </>
            )}
          </Loaded>
        )}
      </Stack>
    </SimpleGrid>
  );
}
