import { z } from 'zod';
import { Meta, OpMeta, OpMetaInput, Ref, createdBy, line, paging, problem, reference } from '../envelope';
import { WORKSPACE, resourceRoutes, route } from '../route';
import { count, enumOf, timestamp } from '../wire';
import { SecretValues } from './secrets';
import { Assertion, PartyRef } from './tenants';

const origin = z
  .string()
  .regex(
    /^https?:\/\/[A-Za-z0-9.-]+(:[0-9]{1,5})?$/,
    'must be an origin with no path, such as https://app.example.com',
  );

export const WidgetSpec = z
  .strictObject({
    agentId: reference,
    variationId: line.max(200).optional(),
    originAllowlist: z
      .array(origin)
      .max(32)
      .optional()
      .describe('The sites that may show the widget. With none, no page can.'),
    allowAttachments: z.boolean().optional().describe('Lets visitors attach files to their messages.'),
  })
  .meta({ id: 'WidgetSpec' });
export type WidgetSpec = z.infer<typeof WidgetSpec>;

export const Widget = z
  .object({
    metadata: Meta,
    spec: WidgetSpec,
    info: z
      .object({ dnsLabel: z.string(), host: z.string(), baseUrl: z.string(), agent: Ref, problem, createdBy })
      .optional(),
    state: enumOf('STATE', ['ACTIVE', 'ARCHIVED']),
  })
  .meta({ id: 'Widget' });
export type Widget = z.infer<typeof Widget>;

export const SessionCredentials = z
  .object({
    sessionId: z.string(),
    workspaceId: z.string(),
    host: z.string(),
    baseUrl: z.string().describe('Where the browser API is.'),
    token: z.string(),
    tokenExpiresAt: timestamp,
    sessionExpiresAt: timestamp,
  })
  .meta({ id: 'SessionCredentials' });
export type SessionCredentials = z.infer<typeof SessionCredentials>;

const SessionSpec = z.strictObject({
  widgetId: reference,
  tenant: Assertion,
  subject: Assertion,
  expiresAt: timestamp.optional(),
  pinnedParameters: z
    .record(line.min(1).max(128), z.string().max(4096))
    .refine((pins) => Object.keys(pins).length <= 32, 'at most 32 parameters can be pinned')
    .optional(),
});

export const WidgetSession = z
  .object({
    metadata: OpMeta,
    spec: SessionSpec.extend({ token: z.string(), tokenExpiresAt: timestamp.optional() }),
    info: z
      .object({
        widget: Ref,
        agent: Ref,
        tenant: PartyRef.optional(),
        subject: PartyRef.optional(),
        host: z.string(),
        messageCount: count,
        lastActiveAt: timestamp.optional(),
      })
      .optional(),
    state: enumOf('STATE', ['ACTIVE', 'EXPIRED', 'REVOKED', 'EXHAUSTED']),
    secrets: z.array(z.object({ name: z.string() })),
    credentials: SessionCredentials.optional(),
  })
  .meta({ id: 'WidgetSession' });
export type WidgetSession = z.infer<typeof WidgetSession>;

const widgets = resourceRoutes({
  path: `${WORKSPACE}/widgets`,
  noun: 'a widget',
  plural: 'widgets',
  read: 'widgets:read',
  manage: 'widgets:manage',
  resource: Widget,
  spec: WidgetSpec,
  filters: { ...paging, agentId: reference.optional(), state: Widget.shape.state.optional() },
});

export const widgetRoutes = {
  ...widgets.crud,
  archive: widgets.verb('archive', 'Stop a widget and revoke its sessions'),
  unarchive: widgets.verb('unarchive', 'Unarchive a widget'),
};

const sessions = resourceRoutes({
  path: `${WORKSPACE}/widget_sessions`,
  noun: 'a widget session',
  plural: 'widget sessions',
  read: 'widget_sessions:read',
  manage: 'widget_sessions:manage',
  resource: WidgetSession,
  spec: SessionSpec,
  filters: {
    ...paging,
    widgetId: reference.optional(),
    tenantId: reference.optional(),
    subjectId: reference.optional(),
    state: WidgetSession.shape.state.optional(),
  },
});

export const widgetSessionRoutes = {
  list: sessions.crud.list,
  create: {
    ...sessions.crud.create,
    body: z.strictObject({ metadata: OpMetaInput.optional(), spec: SessionSpec, secrets: SecretValues.optional() }),
  },
  retrieve: sessions.crud.retrieve,
  delete: sessions.crud.delete,
  revoke: sessions.verb('revoke', 'End a session and delete its secrets'),
  setSecrets: {
    ...sessions.verb('setSecrets', "Add or replace a session's secrets"),
    body: z.strictObject({ secrets: SecretValues }),
  },
  deleteTenant: route({
    method: 'DELETE',
    path: `${WORKSPACE}/widget_sessions`,
    summary: "Delete a tenant's sessions and their conversations",
    scope: 'widget_sessions:manage',
    query: z.strictObject({ tenantId: reference }),
    response: z.object({ sessionsDeleted: count, objectivesDeleted: count }),
  }),
};
