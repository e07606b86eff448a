import { createContext, use } from 'react';
import type { Step } from './steps';
import type { Details } from './use-details';

/** What every row of one conversation needs. */
export interface Run extends Details {
  id: string;
  /** Its calls are decided elsewhere on the page. */
  isReadOnly: boolean;
  onRefusal: (error?: Error) => void;
  showRequest: (eventId: string) => void;
  forkAt: (step: Step) => void;
}

export const RunContext = createContext<Run | undefined>(undefined);

export const useRun = () => use(RunContext)!;
