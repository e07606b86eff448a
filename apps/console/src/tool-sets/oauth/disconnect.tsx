import type { AccountConnection } from '@cadenya/sdk';
import { Alert } from '@mantine/core';
import type { Action } from '../../resources/kind';

export const DISCONNECT: Action<AccountConnection> = {
  label: 'Disconnect',
  danger: true,
  confirm:
    'Its tokens are deleted, and revoked at the provider if that is possible. No call can use the account until it is connected again.',
  run: async (api, { id }) =>
    (await api.connections.revoke(id)).revokedAtProvider || (
      <Alert color="orange">
        The tokens are deleted here, but the service did not confirm that it revoked them. The user can withdraw the
        access there.
      </Alert>
    ),
};
