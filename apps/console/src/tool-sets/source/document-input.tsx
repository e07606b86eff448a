import type { Cadenya } from '@cadenya/sdk';
import { Button, FileButton, Group, Text } from '@mantine/core';
import { FileUp } from 'lucide-react';
import type { DragEvent } from 'react';

export const uploadOf = async (api: Cadenya, file: File) =>
  api.upload(file.name, new Uint8Array(await file.arrayBuffer()));

/** The props of an element on which a file can be dropped. */
export const takingDrops = (onFile: (file: File) => void) => ({
  onDragOver: (event: DragEvent) => event.preventDefault(),
  onDrop(event: DragEvent) {
    const [file] = event.dataTransfer.files;
    if (!file) return;
    event.preventDefault();
    onFile(file);
  },
});

interface Props {
  file?: File;
  prompt: string;
  onChange: (file?: File) => void;
}

export function DocumentInput({ file, prompt, onChange }: Props) {
  return (
    <Group className="drop" gap="xs" {...takingDrops(onChange)}>
      <FileUp size={18} />
      <Text size="sm" className="prose" flex="1 1 160px">
        {file?.name ?? prompt}
      </Text>
      {file ? (
        <Button variant="default" size="xs" onClick={() => onChange(undefined)}>
          Remove
        </Button>
      ) : (
        <FileButton onChange={(chosen) => onChange(chosen ?? undefined)} inputProps={{ 'aria-label': 'File' }}>
          {(props) => (
            <Button variant="default" size="xs" {...props}>
              Choose a file
            </Button>
          )}
        </FileButton>
      )}
    </Group>
  );
}
