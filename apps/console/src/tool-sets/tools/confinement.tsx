import type { PreviewedTool } from '@cadenya/sdk';
import { Alert, Anchor, Badge, Text } from '@mantine/core';
import { Pin } from 'lucide-react';
import { amount, counted } from '../../ui/format';

/** The model could call it for someone other than the pin names. */
export const escapes = ({ offered, confinedBy }: PreviewedTool, pin: string) => offered && !confinedBy?.includes(pin);

export const unconfinedView = (pin: string) => `Not confined by ${pin}`;

export function ConfinementBadge({ tool, pins }: { tool: PreviewedTool; pins: string[] }) {
  if (pins.length === 0 || !pins.every((pin) => escapes(tool, pin))) return null;
  return <Badge color="red">{tool.checkedBy?.length ? 'Only checked' : 'Not confined'}</Badge>;
}

interface Props {
  tools: PreviewedTool[];
  pins: string[];
  onShow: (pin: string) => void;
}

/** How far each pin reaches among the tools on offer. */
export function Confinement({ tools, pins, onShow }: Props) {
  const offered = tools.filter((tool) => tool.offered);
  if (pins.length === 0 || offered.length === 0) return null;
  const reaches = pins.map((pin) => ({ pin, free: offered.filter((tool) => escapes(tool, pin)).length }));
  const hasGaps = reaches.some(({ free }) => free > 0);
  return (
    <Alert color={hasGaps ? 'orange' : 'teal'} icon={<Pin size={16} />} role="note" py="xs">
      {reaches.map(({ pin, free }) => (
        <Text key={pin} size="sm" className="prose">
          The pin <b>{pin}</b> confines {amount(offered.length - free)} of {counted(offered.length, 'tool')}.{' '}
          {free > 0 && (
            <Anchor component="button" type="button" inherit underline="always" onClick={() => onShow(pin)}>
              Show the {free > 1 ? amount(free) : 'one'} that it does not
            </Anchor>
          )}
        </Text>
      ))}
      {hasGaps && (
        <Text size="xs" mt={4}>
          Those can reach anyone's data: pin another parameter on them, or leave them out.
          {offered.some(({ checkedBy }) => checkedBy?.length) &&
            ' “Only checked” means that the name is nested, so a wrong value is refused, but the model may be able to leave it out.'}
        </Text>
      )}
    </Alert>
  );
}
