import type { Assignment } from '@cadenya/contract';

export const idOfAssignment = (assignment: Assignment) => (assignment as Record<string, string>)[assignment.type]!;
