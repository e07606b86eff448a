import { cases, suites } from '@cadenya/store';
import { Collection } from '../../platform/resources/collection';

export type SuiteRow = typeof suites.$inferSelect;
export type CaseRow = typeof cases.$inferSelect;

export const Suites = new Collection(suites, { noun: 'suite', prefix: 'suite', parent: suites.workspaceId });
export const SuiteCases = new Collection(cases, { noun: 'case', prefix: 'case', parent: cases.suiteId });
