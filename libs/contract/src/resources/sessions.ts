import { z } from 'zod';
import { NAME_LIMIT, line, reference } from '../envelope';
import { route } from '../route';
import { SCOPES } from '../scopes';

export const Role = z.enum(['ROLE_ADMIN', 'ROLE_MEMBER', 'ROLE_APPROVER']).meta({ id: 'Role' });
export type Role = z.infer<typeof Role>;

export const email = z.email('must be an email address').max(254).toLowerCase();
const password = z.string().max(128);
const newPassword = password.min(10, 'must have at least 10 characters');
const token = line.min(1).max(200);
const userCode = line.min(1).max(20);
const named = { id: z.string(), name: z.string() };

export const Session = z
  .object({
    person: z.object({ name: z.string(), email: z.string() }).optional().describe('Absent when nobody is signed in.'),
    accounts: z.array(
      z.object({
        ...named,
        profileId: z.string().describe("The person's profile in this account."),
        role: Role,
        scopes: z.array(z.enum(SCOPES)).describe('Every scope that the role holds.'),
        workspaces: z.array(z.object(named)),
      }),
    ),
    signUpOpen: z.boolean(),
  })
  .meta({ id: 'Session' });
export type Session = z.infer<typeof Session>;

const inBrowser = { method: 'POST', auth: 'browser' } as const;
const signedIn = { method: 'POST', auth: 'person' } as const;

export const sessionRoutes = {
  retrieve: route({
    ...inBrowser,
    method: 'GET',
    path: '/v1/session',
    summary: 'Tell who is signed in',
    response: Session,
  }),
  signIn: route({
    ...inBrowser,
    path: '/v1/session:signIn',
    summary: 'Sign in',
    body: z.strictObject({ email, password }),
  }),
  signUp: route({
    ...inBrowser,
    path: '/v1/session:signUp',
    summary: "Sign up, with a link's token or a claiming device's code unless sign-up is open",
    body: z.strictObject({
      name: line.min(1).max(NAME_LIMIT),
      email,
      password: newPassword,
      token: token.optional(),
      userCode: userCode.optional(),
    }),
  }),
  signOut: route({ ...inBrowser, path: '/v1/session:signOut', summary: 'Sign out' }),
  changePassword: route({
    ...signedIn,
    path: '/v1/session:changePassword',
    summary: 'Change the password, and end all other sessions',
    body: z.strictObject({ currentPassword: password, newPassword }),
  }),
  resetPassword: route({
    ...inBrowser,
    path: '/v1/session:resetPassword',
    summary: "Choose a new password with a reset link's token, and end all sessions",
    body: z.strictObject({ token, newPassword }),
  }),
  inspectLink: route({
    ...inBrowser,
    path: '/v1/session:inspectLink',
    summary: 'Describe a set-up, invitation or claim link',
    body: z.strictObject({ token }),
    response: z.object({ accountId: z.string(), accountName: z.string(), email: z.string() }),
  }),
  acceptLink: route({
    ...signedIn,
    path: '/v1/session:acceptLink',
    summary: 'Use a set-up, invitation or claim link as the person signed in',
    body: z.strictObject({ token }),
  }),
  inspectDevice: route({
    ...inBrowser,
    path: '/v1/session:inspectDevice',
    summary: 'Describe a device that asks to log in',
    body: z.strictObject({ userCode }),
    response: z.object({
      deviceName: z.string(),
      claims: z.object({ accountId: z.string(), accountName: z.string() }).optional(),
    }),
  }),
  approveDevice: route({
    ...signedIn,
    path: '/v1/session:approveDevice',
    summary: 'Let a device log in',
    body: z.strictObject({
      userCode,
      accountId: reference,
      workspaceIds: z
        .array(reference)
        .min(1)
        .max(200)
        .optional()
        .describe('The default is all that the person reaches.'),
    }),
  }),
  denyDevice: route({
    ...signedIn,
    path: '/v1/session:denyDevice',
    summary: 'Refuse a device',
    body: z.strictObject({ userCode }),
  }),
};
