// What the routes of objectives and those of their tool calls have in common.
import { z } from 'zod';
import { WORKSPACE } from '../route';
import { SecretValues } from './secrets';

export const ALL = `${WORKSPACE}/objectives`;
export const ONE = `${ALL}/{id}`;

export const read = { method: 'GET', scope: 'objectives:read' } as const;
export const write = { method: 'POST', scope: 'objectives:manage' } as const;

export const message = z.string().max(1_000_000);
export const freshSecrets = SecretValues.optional().describe("Replaces the objective's secrets of these names.");
