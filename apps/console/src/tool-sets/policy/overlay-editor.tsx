import type { Overlay, PreviewedTool } from '@cadenya/sdk';
import { ActionIcon, Button, Fieldset, Group, Stack, Switch, Text, Textarea } from '@mantine/core';
import { Pencil, Plus, X } from 'lucide-react';
import { useState } from 'react';
import { Dialog } from '../../ui/dialog';
import { counted, json } from '../../ui/format';
import { RULE_TITLES, RuleForm } from './rule-form';
import { type Rule, describe, overlayOf, ruleOf } from './rules';

/** Undefined while the text is not a list of overlays, as when it is being typed. */
function listOf(text: string) {
  try {
    const overlays = JSON.parse(text.trim() || '[]') as Overlay[];
    return overlays.map((overlay) => ({ overlay, rule: ruleOf(overlay), sentence: describe(overlay) }));
  } catch {
    return undefined;
  }
}

interface Props {
  /** As JSON. The forms edit this text, so neither can lose what the other wrote. */
  text: string;
  error?: string;
  preview?: { tools: PreviewedTool[]; parameters: string[] };
  hasResults: boolean;
  onChange: (text: string) => void;
}

export function OverlayEditor({ text, error, preview, hasResults, onChange }: Props) {
  const [editing, edit] = useState<{ rule: Rule; index?: number }>();
  const [showsJson, showJson] = useState(false);
  const list = listOf(text);
  const overlays = list?.map(({ overlay }) => overlay) ?? [];
  const set = (next: Overlay[]) => onChange(next.length > 0 ? json(next) : '');

  function apply(rule: Rule) {
    const { index = overlays.length } = editing!;
    set(overlays.toSpliced(index, 1, overlayOf(rule, overlays, overlays[index])));
    edit(undefined);
  }

  const rows = list?.map(({ overlay, rule, sentence }, index) => {
    const selected = preview?.tools.filter((tool) => tool.overlays.includes(overlay.key));
    return (
      <Group key={index} gap={6} wrap="nowrap">
        <Switch
          size="xs"
          aria-label={`In force: ${sentence}`}
          checked={!overlay.disabled}
          onChange={({ target }) => set(overlays.with(index, { ...overlay, disabled: !target.checked }))}
        />
        <Text size="sm" flex={1} miw={0} className="prose">
          {sentence}
          <span className="why">{overlay.disabled ? 'Off' : selected && `On ${counted(selected.length, 'tool')}`}</span>
        </Text>
        <ActionIcon
          variant="subtle"
          color="gray"
          aria-label={`Edit: ${sentence}`}
          onClick={() => (rule ? edit({ rule, index }) : showJson(true))}
        >
          <Pencil size={15} />
        </ActionIcon>
        <ActionIcon
          variant="subtle"
          color="gray"
          aria-label={`Remove: ${sentence}`}
          onClick={() => set(overlays.toSpliced(index, 1))}
        >
          <X size={16} />
        </ActionIcon>
      </Group>
    );
  });

  const actions = (Object.keys(RULE_TITLES) as Rule['action'][]).filter((one) => hasResults || one !== 'transform');
  return (
    <Fieldset legend="Pins and other overlays" p="sm">
      <Stack gap="xs">
        {rows?.length === 0 && (
          <Text size="sm" c="dimmed">
            Keep a parameter from the model, such as the customer's id, or trim what it gets back.
          </Text>
        )}
        {rows}
        <Group gap={6}>
          {actions.map((action) => (
            <Button
              key={action}
              size="xs"
              variant="default"
              leftSection={<Plus size={13} />}
              disabled={!list}
              onClick={() => edit({ rule: { action, scope: action === 'transform' ? 'named' : 'having' } })}
            >
              {RULE_TITLES[action]}
            </Button>
          ))}
        </Group>
        <details open={showsJson || !list} onToggle={({ currentTarget }) => showJson(currentTarget.open)}>
          <Text component="summary" size="sm">
            Edit as JSON
          </Text>
          <Textarea
            aria-label="Overlays"
            placeholder="[]"
            mt={6}
            autosize
            minRows={3}
            maxRows={18}
            spellCheck={false}
            value={text}
            error={error}
            onChange={({ target }) => onChange(target.value)}
          />
        </details>
      </Stack>
      {editing && (
        <Dialog title={RULE_TITLES[editing.rule.action]} onClose={() => edit(undefined)}>
          <RuleForm rule={editing.rule} parameters={preview?.parameters ?? []} onDone={apply} />
        </Dialog>
      )}
    </Fieldset>
  );
}
