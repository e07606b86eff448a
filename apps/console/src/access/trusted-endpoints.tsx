import type { TrustedEndpoint } from '@cadenya/sdk';
import { Code } from '@mantine/core';
import { ShieldCheck } from 'lucide-react';
import { NAME } from '../resources/fields';
import type { Kind } from '../resources/kind';
import { moment } from '../ui/format';

export const trustedEndpoints: Kind<TrustedEndpoint> = {
  title: 'Trusted endpoints',
  noun: 'trusted endpoint',
  about: 'The only hosts that tools may reach, in every workspace of this account. Admins change the list.',
  icon: ShieldCheck,
  empty: 'No host is trusted yet. When a tool set or a model needs one, an admin is offered to trust it there.',
  manage: 'endpoints:manage',
  list: (api, query) => api.trustedEndpoints.list(query),
  create: (api, body) => api.trustedEndpoints.create(body),
  columns: { Host: ({ spec }) => <Code>{spec.host}</Code>, Added: ({ metadata }) => moment(metadata.createdAt) },
  fields: [
    NAME,
    {
      path: 'spec.host',
      label: 'Host',
      required: true,
      placeholder: 'api.example.com',
      hint: 'With its port, unless that is 443. A leading *. covers one more label.',
    },
  ],
  actions: [
    {
      label: 'Stop trusting',
      danger: true,
      confirm: 'Whatever relies on this entry, in any workspace, is refused from its next call on.',
      run: (api, { metadata }) => api.trustedEndpoints.delete(metadata.id),
    },
  ],
};
