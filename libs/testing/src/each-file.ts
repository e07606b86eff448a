import fc from 'fast-check';
import { afterAll, vi } from 'vitest';
import { removeScratch } from './processes';

fc.configureGlobal({ seed: 20_270_101 });
afterAll(removeScratch);
// The next file runs in the same process.
afterAll(() => void vi.useRealTimers().unstubAllEnvs().restoreAllMocks());
