import { signUp, startServer, violationsIn } from '@cadenya/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';

const W = '/v1/account/workspaces';

let server, operator;
beforeAll(async () => {
  server = await startServer();
  operator = await server.operator();
});
afterAll(() => server.kill());

it('invites a removed person in another role, but changes no role that holds elsewhere', async () => {
  const email = 'back@example.com';
  const { profileId, invitationUrl } = await operator.post(`${W}/default/members`, { email });
  await signUp(server, email, invitationUrl);
  await operator.post(W, { metadata: { name: 'Annex', externalId: 'annex' } });
  const asApprover = () => operator.attempt('POST', `${W}/annex/members`, { email, role: 'ROLE_APPROVER' });
  expect(violationsIn(await asApprover())).toMatch(/is a member in default. A role holds in every workspace/i);

  await operator.delete(`${W}/default/members/${profileId}`);
  expect((await asApprover()).body).toMatchObject({ profileId, role: 'ROLE_APPROVER' });
  await operator.post(`/v1/account/profiles/${profileId}:remove`, {});
  for (const role of ['ROLE_MEMBER', 'ROLE_APPROVER'])
    expect(await operator.post(`${W}/annex/members`, { email, role })).toMatchObject({ role, invited: true });
});

it('changes no role that would hold in an archived workspace once it is restored', async () => {
  const email = 'away@example.com';
  await operator.post(W, { metadata: { name: 'Cellar', externalId: 'cellar' } });
  await operator.post(`${W}/cellar/members`, { email, role: 'ROLE_APPROVER' });
  await operator.delete(`${W}/cellar`);
  const answer = await operator.attempt('POST', `${W}/default/members`, { email, role: 'ROLE_MEMBER' });
  expect(violationsIn(answer)).toContain('is an approver in Cellar');
});

it('restores an archived workspace, and its keys with it', async () => {
  await operator.post(W, { metadata: { name: 'Attic', externalId: 'attic' } });
  const key = await server.key({ permissions: ['agents:read'] }, 'attic');
  await operator.delete(`${W}/attic`);
  expect((await key.attempt('GET', '~/agents')).status).toBe(403);
  expect((await operator.post(`${W}/attic:unarchive`)).status).toBe('STATUS_ENABLED');
  expect(await key.all('~/agents')).toEqual([]);
});
