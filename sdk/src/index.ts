export type * from '../../openapi/types';
export { endpoints } from '../../openapi/endpoints';
export * from './client';
export type { CallOptions, Endpoint, Page, Pages, Query } from './endpoint';
export * from './errors';
export { REPEAT_WARNING, mayRepeat } from './repeats';
export type { ApprovalRequest, ClientTool, Decision, RunOptions, RunResult } from './run';
export { type Fetch, type RequestOptions, Transport, type TransportOptions } from './transport';
export { type Webhook, type WebhookHeaders, WebhookVerificationError, verifyWebhook } from './webhooks';
