import { UnstyledButton } from '@mantine/core';
import './steps.css';

interface Props {
  names: string[];
  current: number;
  /** The last step that can be opened yet. */
  furthest: number;
  onChoose: (step: number) => void;
}

export const Steps = ({ names, current, furthest, onChoose }: Props) => (
  <ol className="start-steps" aria-label="Steps">
    {names.map((name, step) => (
      <li key={name} data-reached={step <= current || undefined}>
        <UnstyledButton
          aria-label={`Step ${step + 1}: ${name}`}
          aria-current={step === current ? 'step' : undefined}
          disabled={step > furthest}
          onClick={() => onChoose(step)}
        >
          {step + 1}
          <span>. {name}</span>
        </UnstyledButton>
      </li>
    ))}
  </ol>
);
