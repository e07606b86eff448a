import { css } from './css';

export const panelStyles = css`
  .body {
    display: flex;
    flex-direction: column;
    height: 100%;
  }
  h2,
  h3,
  p {
    margin: 0;
  }
  small {
    color: var(--muted);
    font-size: 0.82em;
  }
  a {
    color: var(--accent);
    text-underline-offset: 2px;
  }
  button:disabled {
    opacity: 0.45;
    cursor: default;
  }
  button.primary {
    border-color: transparent;
    background: var(--accent);
    color: var(--on-accent);
    font-weight: 600;
  }
  button.primary:hover {
    background: color-mix(in srgb, var(--accent) 88%, var(--text));
  }
  .unseen {
    position: absolute;
    width: 1px;
    height: 1px;
    overflow: hidden;
    clip-path: inset(50%);
  }
  .lines {
    display: grid;
    flex: 1;
    min-width: 0;
    line-height: 1.35;
    text-align: start;
  }
  .lines > *,
  .titles > * {
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }
  .lines bdi {
    display: inline-block;
    max-width: 100%;
    overflow: hidden;
    text-overflow: ellipsis;
    vertical-align: top;
  }
  .empty {
    display: grid;
    justify-items: center;
    gap: 8px;
    margin: auto;
    color: var(--muted);
  }

  .bar {
    display: flex;
    flex: none;
    align-items: center;
    gap: 2px;
    min-height: 64px;
    padding-block: 10px;
    padding-inline: 16px 10px;
    background: var(--cadenya-header, light-dark(var(--accent), color-mix(in srgb, var(--accent) 16%, var(--back))));
    color: var(--cadenya-on-header, light-dark(var(--on-accent), var(--text)));
  }
  .bar :focus-visible {
    outline-color: currentColor;
    outline-offset: -2px;
  }
  .bar [aria-expanded='true'] {
    background: color-mix(in srgb, currentColor 20%, transparent);
  }
  .logo {
    display: grid;
    flex: none;
    place-items: center;
    width: 38px;
    height: 38px;
    overflow: hidden;
    border-radius: 11px;
    background: color-mix(in srgb, currentColor 16%, transparent);
  }
  .logo img {
    width: 38px;
    height: 38px;
    object-fit: contain;
  }
  .logo svg {
    width: 22px;
    height: 22px;
  }
  .logo img:not([hidden]) + svg {
    display: none;
  }
  .titles {
    flex: 1;
    min-width: 0;
    margin-inline-start: 9px;
    line-height: 1.3;
  }
  .titles h2 {
    font-size: 1.04em;
    font-weight: 600;
  }
  .titles p {
    font-size: 0.82em;
  }

  .home {
    display: flex;
    flex: 1;
    flex-direction: column;
    gap: 16px;
  }
  .welcome {
    display: grid;
    justify-items: center;
    gap: 14px;
    margin: auto;
    padding: 12px;
    text-align: center;
  }
  .emblem {
    display: grid;
    place-items: center;
    width: 56px;
    height: 56px;
    border-radius: 50%;
    background: color-mix(in srgb, var(--accent) 12%, var(--back));
    color: var(--accent);
  }
  .emblem svg {
    width: 28px;
    height: 28px;
  }
  .greeting {
    font-size: 1.2em;
    font-weight: 600;
    line-height: 1.35;
    text-wrap: balance;
  }
  .starters {
    display: flex;
    flex-wrap: wrap;
    justify-content: end;
    gap: 8px;
  }
  .starter {
    border-color: color-mix(in srgb, var(--accent) 35%, var(--back));
    border-radius: var(--radius);
    color: var(--accent);
    font-size: 0.94em;
    text-align: start;
  }

  .history,
  .log {
    flex: 1;
    min-height: 0;
    overflow-y: auto;
    overscroll-behavior: contain;
    outline-offset: -2px;
    scrollbar-width: thin;
  }
  .history {
    display: flex;
    flex-direction: column;
    padding: 14px 8px 8px;
    outline: 0;
  }
  .log.ringless {
    outline: 0;
  }
  .history h3,
  .resume h3 {
    margin-bottom: 6px;
    color: var(--muted);
    font-size: 0.82em;
    font-weight: 600;
  }
  .history h3 {
    margin-inline: 12px;
  }
  .history ul {
    margin: 0;
    padding: 0;
    list-style: none;
  }
  .entry {
    width: 100%;
    padding: 10px 12px;
    outline-offset: -2px;
  }
  .entry svg {
    width: 16px;
    color: var(--muted);
  }
  .entry:dir(rtl) svg {
    scale: -1 1;
  }
  .history .entry {
    border-color: transparent;
  }
  .entry[aria-current='true'] {
    background: var(--raised);
  }
  .resume .entry {
    border-radius: 14px;
    box-shadow: 0 1px 4px #0000000f;
  }
  .more {
    align-self: center;
    margin: 8px;
  }

  .notice {
    display: flex;
    align-items: center;
    gap: 8px;
    margin: 4px 12px;
    padding: 8px 12px;
    border-radius: 12px;
    background: var(--raised);
    font-size: 0.88em;
    overflow-wrap: anywhere;
  }
  .notice.bad,
  .failure,
  .warning {
    background: color-mix(in srgb, var(--bad) 9%, var(--back));
    color: var(--bad);
  }
  :is(.notice, .failure) span {
    flex: 1;
  }
  :is(.notice, .failure, .warning) svg {
    width: 16px;
    height: 16px;
  }
  :is(.notice, .failure) button {
    flex: none;
    padding: 4px 10px;
    color: var(--text);
  }
`;
