import { z } from 'zod';
import { Meta, createdBy, line, standardFilters } from '../envelope';
import { WORKSPACE, resourceRoutes } from '../route';
import { timestamp } from '../wire';

export const secretValue = z.string().max(32_768);
export const secretName = line.min(1).max(64);

export { secretKey } from '../secret-key';

export const SecretValues = z.array(z.strictObject({ name: secretName, value: secretValue.min(1) })).max(64);
export type SecretValues = z.infer<typeof SecretValues>;

export const SecretSpec = z.strictObject({ value: secretValue.optional().describe('Write-only.') });

export const Secret = z
  .object({
    metadata: Meta,
    spec: SecretSpec,
    info: z.object({ lastUsedAt: timestamp.optional(), createdBy }).optional(),
  })
  .meta({ id: 'Secret' });
export type Secret = z.infer<typeof Secret>;

export const workspaceSecretRoutes = resourceRoutes({
  path: `${WORKSPACE}/workspace_secrets`,
  noun: 'a workspace secret',
  plural: 'workspace secrets',
  read: 'secrets:manage',
  manage: 'secrets:manage',
  resource: Secret,
  spec: SecretSpec,
  filters: standardFilters,
}).crud;
