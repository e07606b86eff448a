import type { ObjectiveFile } from '@cadenya/sdk';
import { saveFile } from '@cadenya/sdk/ui';
import { Button, Group } from '@mantine/core';
import { Download } from 'lucide-react';
import { useAction } from '../data';
import { Problem } from '../ui/page';
import { useRun } from './run';

/** A button that saves each file. */
export function Files({ files }: { files: ObjectiveFile[] }) {
  const run = useRun();
  const save = useAction(async (api, { id, name }: ObjectiveFile) =>
    saveFile(await api.objectives.downloadFile(run.id, id), name),
  );
  return (
    <Group gap="xs" className="files">
      {files.map((file) => (
        <Button
          key={file.id}
          variant="default"
          size="compact-sm"
          maw="100%"
          aria-label={`Download ${file.name}`}
          leftSection={<Download size={14} />}
          loading={save.isPending && save.variables === file}
          onClick={() => save.mutate(file)}
        >
          {file.name}
        </Button>
      ))}
      <Problem error={save.error} />
    </Group>
  );
}
