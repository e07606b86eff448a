import { css } from './css';

export const cardStyles = css`
  .tool {
    display: flex;
    align-items: center;
    gap: 7px;
    padding-inline: 4px;
    color: var(--muted);
    font-size: 0.86em;
  }
  .tool svg {
    width: 15px;
    height: 15px;
  }
  button.tool {
    justify-content: start;
    width: fit-content;
    min-height: 24px;
    padding-block: 0;
    border: 0;
    background: none;
    font-weight: inherit;
    text-align: start;
  }
  .more {
    flex: none;
    text-decoration: underline;
  }
  .decided {
    max-width: 30em;
    margin-inline-start: 11px;
    padding-inline-start: 13px;
    border-inline-start: 2px solid var(--line);
    font-size: 0.86em;
  }
  dd time,
  dd small {
    display: block;
    text-align: end;
  }
  .done svg {
    color: light-dark(#12805c, #5fd3a5);
    stroke-width: 2.4;
  }
  :is(.failed, .unknown) svg {
    color: var(--bad);
  }

  .card,
  .all,
  .one-line {
    max-width: 30em;
  }
  .card {
    display: grid;
    gap: 10px;
    grid-template-columns: minmax(0, 1fr);
    padding: 14px;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    box-shadow: 0 2px 8px #0000000f;
  }
  .card strong {
    display: flex;
    align-items: center;
    gap: 8px;
    font-weight: 600;
  }
  .card strong svg {
    color: var(--accent);
  }
  .card p,
  .card > dl {
    font-size: 0.92em;
  }
  .card p:not(.warning),
  dt,
  dd em {
    color: var(--muted);
  }
  .warning {
    display: flex;
    align-items: center;
    gap: 8px;
    padding: 8px 10px;
    border-radius: 10px;
  }
  dl {
    display: grid;
    gap: 4px;
    grid-template-columns: minmax(0, 1fr);
    margin: 0;
  }
  dd {
    margin: 0;
  }
  dd bdi {
    white-space: pre-wrap;
  }
  .pair {
    display: flex;
    flex-wrap: wrap;
    justify-content: space-between;
    column-gap: 16px;
  }
  .nested > dd {
    margin-block: 4px;
    padding-inline-start: 10px;
    border-inline-start: 2px solid var(--line);
  }
  dd ol {
    margin: 0;
    padding-inline-start: 1.6em;
  }
  dd li::marker {
    color: var(--muted);
  }
  dd li + li:has(dl) {
    margin-top: 6px;
    padding-top: 6px;
    border-top: 1px solid var(--line);
  }

  .choices {
    display: flex;
    gap: 8px;
  }
  .card .choices button {
    flex: 1;
  }
  .choices [aria-disabled],
  .choices[aria-busy='true'] button {
    opacity: 0.55;
    cursor: default;
  }
  .all {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    justify-content: space-between;
    gap: 8px;
    font-size: 0.88em;
  }
  .all span {
    color: var(--muted);
  }
  .one-line {
    display: flex;
    gap: 8px;
  }
  .one-line input {
    flex: 1;
    min-width: 0;
    padding: 6px 10px;
    border: 1px solid var(--line);
    border-radius: 10px;
    background: none;
    color: inherit;
    font: inherit;
    font-size: 16px;
    outline-offset: -1px;
  }
  .one-line button {
    flex: none;
  }
`;
