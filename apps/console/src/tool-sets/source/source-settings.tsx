import type { Cadenya, ToolSet } from '@cadenya/sdk';
import { Box } from '@mantine/core';
import { useState } from 'react';
import { FieldForm } from '../../resources/field-form';
import { valueAt } from '../../resources/fields';
import { adapterPatch } from '../adapter';
import { uploadOf } from './document-input';
import { type Move, carrying, moveFields, newOriginOf } from './move';
import { sourceFieldsOf } from './source-fields';

interface Patch {
  updateMask: string;
  move?: Move;
}

/** The adapter's fields that a patch names. One that it clears is undefined. */
function changesIn({ spec: { adapter } }: ToolSet, patch: Patch): Record<string, unknown> {
  const prefix = `spec.adapter.${adapter.type}.`;
  const paths = patch.updateMask.split(',').filter((path) => path.startsWith(prefix));
  return Object.fromEntries(paths.map((path) => [path.slice(prefix.length), valueAt(patch, path)]));
}

/** Where a patch says that requests go. A new document can name other servers. */
function addressIn(set: ToolSet, patch: Patch): string {
  const { url, baseUrl, serverName, variables, uploadId: file } = changesIn(set, patch);
  return JSON.stringify([url, baseUrl, serverName, variables, file instanceof File && [file.name, file.lastModified]]);
}

async function update(api: Cadenya, set: ToolSet, patch: Patch): Promise<void> {
  // Naming a URL or an upload is what changes a document's `type`.
  const { type, 'justInTime.enabled': enabled, ...changes } = changesIn(set, patch);
  if (changes.uploadId instanceof File) changes.uploadId = await uploadOf(api, changes.uploadId);
  else if (type === 'uploadId') throw new Error('Choose the file to upload.');
  if (enabled !== undefined)
    changes.justInTime = { ...(valueAt(set, 'spec.adapter.mcp.justInTime') as object | undefined), enabled };
  if (set.spec.adapter.type === 'openapi') changes.requireServer = true;

  const carried = patch.move && carrying(set, changes, patch.move);
  const { spec, updateMask } = adapterPatch(set, { ...changes, ...carried?.fields });
  await api.toolSets.update(set.metadata.id, {
    spec: { ...spec, secrets: carried?.secrets },
    updateMask: carried ? `${updateMask},spec.secrets` : updateMask,
  });
}

/** Changes where a set's tools come from and where its calls go. The source is read before anything is saved. */
export function SourceSettings({ set }: { set: ToolSet }) {
  const [asked, setAsked] = useState<{ origin: string; address: string }>();

  async function save(api: Cadenya, patch: Patch) {
    const address = addressIn(set, patch);
    // What was chosen for one address is no answer for another.
    await update(api, set, { ...patch, move: address === asked?.address ? patch.move : undefined }).catch(
      (error: unknown) => {
        const moved = newOriginOf(error);
        if (!moved) throw error;
        setAsked({ origin: moved, address });
        throw new Error(
          `This moves the tool set to ${moved}, which has never had its credentials. Choose what becomes of them.`,
        );
      },
    );
    setAsked(undefined);
  }

  return (
    <Box maw={640}>
      <FieldForm
        fields={[...sourceFieldsOf(set), ...(asked ? moveFields(set, asked.origin) : [])]}
        item={set}
        reload={(api) => api.toolSets.retrieve(set.metadata.id)}
        submit="Save"
        save={save}
      />
    </Box>
  );
}
