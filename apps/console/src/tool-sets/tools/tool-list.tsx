import type { InsightsPreviewToolSetParams, PreviewedTool, ToolSet } from '@cadenya/sdk';
import { Badge, Group, NativeSelect, Stack, Text, TextInput, UnstyledButton } from '@mantine/core';
import { Wrench } from 'lucide-react';
import { useState } from 'react';
import { useLoad } from '../../data';
import { amount } from '../../ui/format';
import { Empty } from '../../ui/page';
import { VirtualList } from '../../ui/virtual-list';
import { Confinement, ConfinementBadge, escapes, unconfinedView } from './confinement';
import { offerOf } from './offer';
import { paragraphsOf } from './paragraphs';

/** It is loaded again after a sync that the page did not ask for. */
export const usePreview = ({ metadata: { id }, info }: ToolSet, draft: InsightsPreviewToolSetParams = {}) =>
  useLoad(['preview', id, info?.lastSync, draft], (api) => api.insights.previewToolSet(id, draft), { keep: true });

type View = (tool: PreviewedTool) => boolean;

const viewsOf = (pins: string[]): Record<string, View> => ({
  'All tools': () => true,
  Offered: ({ offered }) => offered,
  Omitted: ({ offered }) => !offered,
  'Need approval': ({ offered, requiresApproval }) => offered && requiresApproval,
  ...Object.fromEntries(pins.map((pin): [string, View] => [unconfinedView(pin), (tool) => escapes(tool, pin)])),
});

/** A summary is the start of a description, and so may end inside a tag. */
const summaryOf = ({ summary }: PreviewedTool) => paragraphsOf(summary.replace(/<\/?[a-z][^>]*$/i, ''))[0];

interface Props {
  tools: PreviewedTool[];
  pins: string[];
  /** It is known that the agent searches for its tools. */
  isSearched?: boolean;
  chosen?: string;
  onChoose?: (id: string) => void;
  maxHeight?: string;
}

export function ToolList({ tools, pins, isSearched, chosen, onChoose, maxHeight }: Props) {
  const [search, setSearch] = useState('');
  const [wanted, setView] = useState('All tools');
  const views = viewsOf(pins);
  const view = wanted in views ? wanted : 'All tools';
  const words = search.toLowerCase().split(/\s+/);
  const shown = tools.filter(views[view]!).filter(({ method, name, summary }) => {
    const text = `${method} ${name} ${summary}`.toLowerCase();
    return words.every((word) => text.includes(word));
  });

  function row(tool: PreviewedTool) {
    const content = (
      <>
        <Text span size="xs" c="dimmed" ff="monospace" w={44} flex="none" hidden={!tool.method}>
          {tool.method}
        </Text>
        <Stack component="span" gap={0} flex={1} miw={0}>
          <Group component="span" gap="2px 6px">
            <Text span size="sm" ff="monospace" truncate td={tool.offered ? undefined : 'line-through'}>
              {tool.name}
            </Text>
            <ConfinementBadge tool={tool} pins={pins} />
            {tool.overlays.length > 0 && <Badge>Overlay</Badge>}
            {(!tool.offered || tool.requiresApproval) && (
              <Badge color={tool.offered ? 'orange' : 'gray'}>{tool.offered ? 'Approval' : 'Omitted'}</Badge>
            )}
          </Group>
          <Text span size="xs" c="dimmed" truncate>
            {summaryOf(tool)}
          </Text>
        </Stack>
        <Text span size="xs" c="dimmed" ta="right" miw={68} visibleFrom="xs">
          {amount(tool.tokens)} tokens
        </Text>
      </>
    );
    return onChoose ? (
      <UnstyledButton className="row" aria-current={tool.id === chosen} onClick={() => onChoose(tool.id)}>
        {content}
      </UnstyledButton>
    ) : (
      <div className="row">{content}</div>
    );
  }

  if (tools.length === 0)
    return (
      <Empty icon={Wrench} title="No tools">
        This tool set has none yet.
      </Empty>
    );
  return (
    <Stack gap="xs" miw={0}>
      <Group gap="xs" wrap="nowrap">
        <TextInput
          type="search"
          aria-label="Search tools"
          placeholder="Search"
          flex={1}
          value={search}
          onChange={({ target }) => setSearch(target.value)}
        />
        <NativeSelect
          aria-label="Show"
          data={Object.keys(views)}
          maw="50%"
          value={view}
          onChange={({ target }) => setView(target.value)}
        />
      </Group>
      <Text size="sm" role="status">
        {offerOf(tools, isSearched)}
      </Text>
      <Confinement tools={tools} pins={pins} onShow={(pin) => setView(unconfinedView(pin))} />
      {shown.length > 0 ? (
        <VirtualList label="Tools" items={shown} maxHeight={maxHeight}>
          {row}
        </VirtualList>
      ) : (
        <Empty title="Nothing matches">Try other words.</Empty>
      )}
    </Stack>
  );
}
