import { css } from './css';

export const markdownStyles = css`
  .assistant :is(p, ul, ol, blockquote, .scroll) {
    margin: 0 0 0.6em;
  }
  .assistant > :last-child,
  .assistant :is(li, blockquote) > :last-child {
    margin-bottom: 0;
  }
  .assistant h3 {
    margin: 0.8em 0 0.3em;
    font-size: 1em;
    line-height: 1.3;
  }
  .assistant > h3:first-child {
    margin-top: 0.15em;
  }
  .assistant .depth-1 {
    font-size: 1.3em;
  }
  .assistant .depth-2 {
    font-size: 1.17em;
  }
  .assistant .depth-3 {
    font-size: 1.07em;
  }
  .assistant :is(ul, ol) {
    padding-inline-start: 1.5em;
  }
  .assistant li + li {
    margin-top: 0.2em;
  }
  .task {
    position: relative;
    list-style: none;
  }
  .task > input {
    position: absolute;
    inset-block-start: 0.25em;
    inset-inline-start: -1.5em;
    width: 1em;
    height: 1em;
    margin: 0;
    border: 1.5px solid var(--muted);
    border-radius: 4px;
    font: inherit;
    appearance: none;
  }
  .task > input:checked {
    border-color: var(--accent);
    background: var(--accent);
  }
  .task > input:checked::after {
    position: absolute;
    inset: 0 auto auto 28%;
    width: 30%;
    height: 62%;
    border: solid var(--on-accent);
    border-width: 0 2px 2px 0;
    rotate: 45deg;
    content: '';
  }
  hr {
    border: 0;
    border-top: 1px solid var(--line);
  }
  code {
    padding: 1px 4px;
    border-radius: 5px;
    background: var(--back);
    font:
      0.88em ui-monospace,
      monospace;
  }
  pre {
    padding: 10px;
  }
  pre code {
    padding: 0;
  }
  blockquote {
    padding-inline-start: 12px;
    border-inline-start: 3px solid var(--line);
    color: var(--muted);
  }
  .scroll {
    overflow-x: auto;
    border: 1px solid var(--line);
    border-radius: 10px;
    background: var(--back);
    scrollbar-width: thin;
  }
  /* A shadow at each edge beyond which there is more. Its cover scrolls with the table. */
  .table {
    background:
      linear-gradient(to right, var(--back) 50%, transparent) left / 40px 100% no-repeat local,
      linear-gradient(to left, var(--back) 50%, transparent) right / 40px 100% no-repeat local,
      linear-gradient(to right, var(--line), transparent) left / 16px 100% no-repeat,
      linear-gradient(to left, var(--line), transparent) right / 16px 100% no-repeat var(--back);
  }
  /* As wide as its content, so that a narrow screen scrolls it and does not squeeze a word onto each line. */
  table {
    width: max-content;
    min-width: 100%;
    border-collapse: collapse;
    font-size: 0.92em;
    overflow-wrap: break-word;
  }
  th,
  td {
    max-width: 16em;
    padding: 6px 10px;
    text-align: start;
    vertical-align: top;
  }
  td {
    border-top: 1px solid var(--line);
  }
  table .center {
    text-align: center;
  }
  table .right {
    text-align: end;
  }
`;
