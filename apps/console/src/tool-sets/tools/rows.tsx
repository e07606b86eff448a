import { ActionIcon, Button, Input, Stack } from '@mantine/core';
import { Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Field } from '../../resources/fields';

/** A field that is made of several controls. */
export const Rows = ({ field: { label, hint }, children }: { field: Field; children: ReactNode }) => (
  <Stack gap={6} role="group" aria-label={label}>
    <div>
      <Input.Label labelElement="div">{label}</Input.Label>
      <Input.Description>{hint}</Input.Description>
    </div>
    {children}
  </Stack>
);

export const AddRow = ({ onClick, children }: { onClick: () => void; children: string }) => (
  <Button variant="default" size="xs" leftSection={<Plus size={14} />} onClick={onClick}>
    {children}
  </Button>
);

export const RemoveRow = ({ label, onClick }: { label: string; onClick: () => void }) => (
  <ActionIcon variant="subtle" color="gray" aria-label={`${label}: remove`} onClick={onClick}>
    <X size={16} />
  </ActionIcon>
);
