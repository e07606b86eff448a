import { ApiError } from '@cadenya/sdk';
import { Button, Text } from '@mantine/core';
import { useAction, useCan } from '../data';
import { Problem } from './page';

/** The host that the server has refused to reach, if that is the error's reason. */
export const untrustedHostOf = (error: unknown) =>
  error instanceof ApiError && error.reason === 'ENDPOINT_NOT_TRUSTED' ? error.metadata.host : undefined;

/** Trusting a host is a decision of its own, so it takes a click that names the host. */
export function TrustHost({ host, onTrusted }: { host?: string; onTrusted?: () => void }) {
  const can = useCan();
  const trust = useAction(async (api) => {
    await api.trustedEndpoints.create({ metadata: { name: host!.slice(0, 64) }, spec: { host: host! } });
    onTrusted?.();
  });
  if (!host) return null;
  if (!can('endpoints:manage')) return <Text size="sm">Ask an admin to add {host} to the trusted endpoints.</Text>;
  return (
    <>
      <Button size="xs" variant="default" loading={trust.isPending} onClick={() => trust.mutate()}>
        Trust {host}
      </Button>
      <Problem error={trust.error} />
    </>
  );
}
