import type { WebhookDelivery } from '@cadenya/sdk';
import { Status } from '../ui/bits';
import { moment } from '../ui/format';

export function DeliveryStatus({ delivery: { data } }: { delivery: WebhookDelivery }) {
  const { status, errorMessage, httpStatusCode, nextAttemptAt } = data;
  if (status === 'WEBHOOK_DELIVERY_STATUS_COMPLETED') return <Status tone="good">Delivered</Status>;
  if (status === 'WEBHOOK_DELIVERY_STATUS_DISABLED') {
    const why = httpStatusCode === 410 ? 'The endpoint answered 410 Gone.' : 'The agent no longer had a webhook URL.';
    return (
      <Status tone="quiet" why={why}>
        Dropped
      </Status>
    );
  }
  if (!errorMessage) return <Status tone="busy">Sending</Status>;
  const hasFailed = status === 'WEBHOOK_DELIVERY_STATUS_FAILED';
  return (
    <Status
      tone={hasFailed ? 'bad' : 'warn'}
      why={nextAttemptAt ? `${errorMessage}\nNext try: ${moment(nextAttemptAt)}` : errorMessage}
    >
      {hasFailed ? 'Failed' : 'Retrying'}
    </Status>
  );
}
