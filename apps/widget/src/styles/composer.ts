import { css } from './css';

export const composerStyles = css`
  .composer {
    margin: 4px 12px max(12px, env(safe-area-inset-bottom));
    padding: 5px;
    border: 1px solid var(--line);
    border-radius: calc(var(--radius) + 6px);
    box-shadow: 0 1px 6px #0000000f;
  }
  .composer:has(textarea:focus) {
    border-color: var(--accent);
    outline: 1px solid var(--accent);
  }
  .row {
    display: flex;
    align-items: end;
    gap: 4px;
  }
  .row > button {
    border-radius: var(--radius);
  }
  .row > .icon:not(.send) {
    margin-inline-end: -10px;
    color: var(--muted);
  }
  /* Under 16px, a phone zooms in on it. */
  .composer textarea {
    flex: 1;
    min-width: 0;
    max-height: 132px;
    padding: 6px 10px;
    border: 0;
    outline: 0;
    background: none;
    color: inherit;
    font: inherit;
    font-size: 16px;
    resize: none;
    field-sizing: content;
  }
  textarea:not(:placeholder-shown) {
    unicode-bidi: plaintext;
  }
  ::placeholder {
    color: var(--muted);
  }
  button.icon.send {
    background: var(--accent);
  }
  .composer:has(textarea:placeholder-shown):not(:has(.picked)) .send {
    background: var(--raised);
    color: var(--muted);
  }
  button.stop {
    flex: none;
    height: 36px;
    padding-inline: 9px 13px;
    border-color: transparent;
    background: var(--text);
    color: var(--back);
    font-size: 0.92em;
    font-weight: 600;
  }
  .stop[aria-busy='true'] {
    opacity: 0.55;
  }
  .picked {
    max-height: 120px;
    padding: 4px 4px 6px;
    overflow-y: auto;
  }
  .picked .file {
    padding-block: 3px;
    padding-inline-end: 2px;
  }
  .picked .icon svg {
    width: 16px;
  }
  .drop {
    position: absolute;
    inset: 8px;
    display: none;
    place-items: center;
    border: 2px dashed var(--accent);
    border-radius: var(--radius);
    background: color-mix(in srgb, var(--back) 92%, transparent);
    font-weight: 600;
    pointer-events: none;
  }
  .dropping .drop {
    display: grid;
  }
`;
