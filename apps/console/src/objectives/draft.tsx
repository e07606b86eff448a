import { createContext, use } from 'react';
import { forPeople } from '../ui/explain';
import { Markdown } from '../ui/markdown';
import type { Step } from './steps';

/** The reply that is being written reaches its row directly, so that a delta draws nothing else. */
export const Draft = createContext<string[]>([]);

export const DRAFT_ID = 'draft';

function Writing() {
  const pieces = use(Draft);
  if (pieces.length === 0) return <span className="typing" role="status" aria-label="The agent is working" />;
  return pieces.map((piece, index) => <Markdown key={index}>{piece}</Markdown>);
}

/** A model writes Markdown. What anyone else wrote is shown as it is. */
export function Words({ step: { id, kind, text } }: { step: Step }) {
  if (id === DRAFT_ID) return <Writing />;
  return kind === 'Model' || kind === 'Thought' ? (
    <Markdown>{text}</Markdown>
  ) : (
    <div className="prose" dir="auto">
      {kind === 'Problem' ? forPeople(text) : text}
    </div>
  );
}
