import type { Overlay, ToolSet } from '@cadenya/sdk';
import { Button, Checkbox, Group, NativeSelect, SimpleGrid, Stack, Text, TextInput } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { useMemo, useState } from 'react';
import { useAction } from '../../data';
import { useConflicts } from '../../resources/conflict';
import { parsed } from '../../resources/fields';
import { Snippet } from '../../ui/bits';
import { indented, json } from '../../ui/format';
import { Loaded, Problem } from '../../ui/page';
import { useUnsaved } from '../../ui/unsaved';
import { type Policy, adapterPatch, fieldsOf, hasSource } from '../adapter';
import { ASKING, ASKING_CHOICES, type Asking, approvalsOf, askingOf } from '../approvals';
import { ToolList, usePreview } from '../tools/tool-list';
import { FilterEditor, finished } from './filter-editor';
import { OverlayEditor } from './overlay-editor';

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

/** What is saved together. */
const PARTS: Record<keyof Draft, string> = {
  includeTools: 'the tools to offer',
  excludeTools: 'the tools to leave out',
  gated: 'approvals',
  asking: 'approvals',
  byVisitor: 'approvals',
  overlays: 'pins and overlays',
};

function editedPartsOf(set: ToolSet, edits: Partial<Draft>) {
  const stored = Object.entries(draftOf(set)) as [keyof Draft, unknown][];
  const parts = Object.keys(edits).map((name) => PARTS[name as keyof Draft]);
  return Object.fromEntries(parts.map((part) => [part, stored.filter(([name]) => PARTS[name] === part)]));
}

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
export function PolicyEditor({ set: latest }: { set: ToolSet }) {
  const { id } = latest.metadata;
  const [changed, setChanged] = useState<Partial<Draft>>();
  const { base: set, ...conflicts } = useConflicts(latest, changed !== undefined, (api) => api.toolSets.retrieve(id));
  const saved = useMemo(() => draftOf(set), [set]);
  const [chosen, choose] = useState<string>();
  const draft = { ...saved, ...changed };
  const change = (part: Partial<Draft>) => setChanged({ ...changed, ...part });
  const [settled] = useDebouncedValue(changed, 250);
  const { policy, problem } = settled ? attempt(set, settled) : {};
  const [pin, setPin] = useState('');
  const [asked] = useDebouncedValue(pin, 250);
  const preview = usePreview(latest, { toolId: chosen, policy, pins: asked ? [asked] : undefined });

  const save = useAction(async (api) => {
    const { overlays, ...curation } = changesOf(saved, changed!);
    await conflicts.check(api, (one) => editedPartsOf(one, changed!));
    const { spec, updateMask } = adapterPatch(set, curation);
    const paths = [updateMask, overlays && 'spec.overlays'].filter(Boolean);
    await api.toolSets.update(id, { spec: { ...spec, overlays }, updateMask: paths.join(',') });
  });
  function onSuccess() {
    setChanged((now) => (now === changed ? undefined : now));
    conflicts.release();
  }
  function dropEdits(parts: string[]) {
    const kept = Object.entries(changed!).filter(([name]) => !parts.includes(PARTS[name as keyof Draft]));
    setChanged(kept.length > 0 ? Object.fromEntries(kept) : undefined);
    save.reset();
  }
  useUnsaved(changed !== undefined && !save.isPending);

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
              label={ASKING.label}
              description={ASKING.hint}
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
        <OverlayEditor
          text={draft.overlays}
          error={problem?.message}
          preview={preview.data}
          hasResults={set.spec.adapter.type !== 'bare'}
          onChange={(overlays) => change({ overlays })}
        />
        <Stack gap="xs" className="save-bar">
          <Problem error={save.error}>{changed && conflicts.choices(save.error, dropEdits)}</Problem>
          <Group gap="xs">
            <Button disabled={!changed} loading={save.isPending} onClick={() => save.mutate(undefined, { onSuccess })}>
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
      </Stack>
      <Stack gap="sm" miw={0}>
        <TextInput
          label="See what a pin confines"
          description="A pin also holds with no overlay, on every parameter of its name."
          placeholder="customerId"
          value={pin}
          onChange={({ target }) => setPin(target.value.trim())}
        />
        {!problem && (
          <Loaded query={preview}>
            {({ definitionJson, ...previewed }) => (
              <>
                <ToolList {...previewed} chosen={chosen} onChoose={choose} maxHeight={chosen ? '30vh' : '50vh'} />
                {definitionJson && <Snippet label="What the model would see">{indented(definitionJson)}</Snippet>}
              </>
            )}
          </Loaded>
        )}
      </Stack>
    </SimpleGrid>
  );
}
