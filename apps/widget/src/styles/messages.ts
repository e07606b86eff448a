import { css } from './css';

export const messageStyles = css`
  /* Reversed, so that it stays at its end as it grows unless the visitor has scrolled up. */
  .log {
    position: relative;
    display: flex;
    flex-direction: column-reverse;
    overflow-x: hidden;
    overflow-anchor: none;
  }
  .items,
  .group {
    display: flex;
    flex-direction: column;
    gap: 10px;
  }
  .items {
    flex: 1 0 auto;
    padding: 16px;
    overflow-wrap: anywhere;
  }
  /* The earlier parts of a long reply or conversation are not laid out or painted while out of sight. */
  .group.run,
  .run:has(+ .run) {
    content-visibility: auto;
  }
  .run,
  .group {
    contain-intrinsic-size: auto 500px;
  }
  .latest {
    position: relative;
    visibility: hidden;
  }
  .away + .latest {
    visibility: visible;
  }
  .latest button.icon {
    position: absolute;
    inset: auto calc(50% - 18px) 10px;
    border: 1px solid var(--line);
    border-radius: 50%;
    background: var(--back);
    box-shadow: 0 2px 10px #0002;
  }
  .day {
    display: flex;
    align-items: center;
    gap: 12px;
    color: var(--muted);
    font-size: 0.82em;
  }
  .day::before,
  .day::after {
    flex: 1;
    border-top: 1px solid var(--line);
    content: '';
  }

  .user,
  .assistant,
  .typing,
  .queued {
    padding: 9px 14px;
    border: 1px solid transparent;
    border-radius: var(--radius);
  }
  .user,
  .queued {
    align-self: flex-end;
    max-width: min(85%, 42em);
    border-end-end-radius: 5px;
  }
  .user,
  .queued span {
    white-space: pre-wrap;
    unicode-bidi: plaintext;
  }
  .user {
    background: var(--accent);
    color: var(--on-accent);
  }
  .sending {
    opacity: 0.7;
  }
  .assistant,
  .typing {
    align-self: flex-start;
    max-width: min(92%, 48em);
    background: var(--raised);
  }
  .assistant:has(> .scroll, > .run) {
    width: 100%;
    max-width: 100%;
  }
  .queued {
    display: flex;
    align-items: center;
    gap: 4px;
    padding-block: 6px;
    padding-inline-end: 4px;
    border: 1px dashed var(--muted);
  }
  .queued > div {
    display: grid;
  }
  .typing {
    display: flex;
    gap: 4px;
    padding-block: 16px;
  }
  .typing i {
    width: 7px;
    height: 7px;
    border-radius: 50%;
    background: var(--muted);
    opacity: 0.5;
  }
  @media (prefers-reduced-motion: no-preference) {
    .typing i {
      animation: pulse 1.2s infinite;
    }
    .typing i:nth-of-type(2) {
      animation-delay: 0.15s;
    }
    .typing i:nth-of-type(3) {
      animation-delay: 0.3s;
    }
  }
  @keyframes pulse {
    30% {
      opacity: 1;
      translate: 0 -3px;
    }
    60% {
      opacity: 0.5;
      translate: 0;
    }
  }

  .actions {
    display: flex;
    align-items: center;
    margin-block: -8px -4px;
    padding-inline: 4px;
    color: var(--muted);
  }
  .actions button.icon {
    width: 30px;
    height: 30px;
    border-radius: 8px;
  }
  .actions svg {
    width: 16px;
    height: 16px;
  }
  .actions small {
    margin-inline-start: 4px;
  }
  .actions [aria-pressed='true'] {
    color: var(--accent);
  }
  .actions [aria-pressed='true'] svg {
    fill: color-mix(in srgb, currentColor 30%, transparent);
  }
  .i-bad {
    rotate: 180deg;
  }
  @media (pointer: coarse) {
    .actions button.icon {
      width: 40px;
      height: 36px;
    }
  }
  .failure {
    display: flex;
    align-items: center;
    gap: 8px;
    padding: 8px 12px;
    border-radius: 12px;
    font-size: 0.88em;
  }

  .files {
    display: flex;
    flex-wrap: wrap;
    gap: 6px;
  }
  .of-user {
    justify-content: end;
  }
  .file {
    display: flex;
    align-items: center;
    gap: 8px;
    max-width: 100%;
    padding: 6px 10px;
    border: 1px solid var(--line);
    border-radius: 12px;
    font-size: 0.88em;
  }
  .file > svg {
    color: var(--muted);
  }
`;
