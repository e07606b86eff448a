import type { Secret } from '@cadenya/sdk';
import { LockKeyhole } from 'lucide-react';
import { moment } from '../ui/format';
import { NAME } from './fields';
import { type Kind, crud } from './kind';

export const secrets: Kind<Secret> = {
  title: 'Secrets',
  noun: 'secret',
  about: 'Any tool set can use these as {{ secrets.NAME }}. A value is never shown again, to you or to a model.',
  icon: LockKeyhole,
  empty: 'Keep a token here when several tool sets share it. A tool set can also have its own, which win over these.',
  manage: 'secrets:manage',
  ...crud((api) => api.workspaceSecrets),
  searchable: true,
  columns: {
    'Last used': ({ info }) => moment(info?.lastUsedAt),
    Changed: ({ metadata }) => moment(metadata.updatedAt ?? metadata.createdAt),
  },
  fields: [
    { ...NAME, placeholder: 'API_TOKEN' },
    { path: 'spec.value', label: 'Value', type: 'secret', required: true },
  ],
};
