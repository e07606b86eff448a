import { css } from './css';

/** Where a launcher's panel fills the screen. */
export const FULL_SCREEN = '(max-width: 480px), (max-height: 480px)';

export const frameStyles = css`
  :host {
    --accent: var(--cadenya-accent, light-dark(#3b5bdb, #91a7ff));
    --on-accent: var(--cadenya-on-accent, light-dark(#fff, #11131a));
    --back: var(--cadenya-background, light-dark(#fff, #17191f));
    --raised: var(--cadenya-surface, light-dark(#f2f4f7, #252832));
    --text: var(--cadenya-text, light-dark(#1b1e27, #eceef3));
    --muted: var(--cadenya-muted, light-dark(#5a6070, #a7adbb));
    --line: var(--cadenya-border, light-dark(#dfe3ea, #383c48));
    --bad: light-dark(#b42318, #ff9b8f);
    --radius: var(--cadenya-radius, 18px);
    display: block;
    height: 560px;
    color-scheme: light dark;
    color: var(--text);
    font: 15px/1.5 var(--cadenya-font, system-ui, sans-serif);
    letter-spacing: normal;
    text-align: start;
    text-transform: none;
  }
  :host([hidden]) {
    display: none;
  }
  :host([theme='light']) {
    color-scheme: light;
  }
  :host([theme='dark']) {
    color-scheme: dark;
  }
  :host(:is([lang|='ar'], [lang|='he'], [lang|='fa'], [lang|='ur']):not([dir])) {
    direction: rtl;
  }
  :host([launcher]) {
    position: fixed;
    inset-block-end: 20px;
    inset-inline-end: 20px;
    height: auto;
    z-index: 2147483000;
  }
  * {
    box-sizing: border-box;
  }
  [hidden] {
    display: none !important;
  }
  :focus-visible {
    outline: 2px solid var(--accent);
    outline-offset: 2px;
  }
  svg {
    flex: none;
    width: 20px;
    height: 20px;
    fill: none;
    stroke: currentColor;
    stroke-width: 1.8;
    stroke-linecap: round;
    stroke-linejoin: round;
  }
  button {
    display: inline-flex;
    align-items: center;
    justify-content: center;
    gap: 6px;
    padding: 7px 14px;
    border: 1px solid var(--line);
    border-radius: 10px;
    background: var(--back);
    color: inherit;
    font: inherit;
    cursor: pointer;
    transition:
      background-color 0.12s,
      opacity 0.12s;
  }
  button:hover {
    background: var(--raised);
  }
  button.icon {
    flex: none;
    width: 36px;
    height: 36px;
    padding: 0;
    border: 0;
    background: none;
  }
  button.icon:hover {
    background: color-mix(in srgb, currentColor 12%, transparent);
  }

  .panel {
    position: relative;
    height: 100%;
    overflow: hidden;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    outline: 0;
    background: var(--back);
  }
  dialog {
    inset-block: auto 72px;
    inset-inline: auto 0;
    margin: 0;
    padding: 0;
    border: 0;
    background: none;
    color: inherit;
  }
  dialog .panel {
    width: 400px;
    height: min(680px, 100dvh - 112px);
    border-width: 0;
    box-shadow:
      0 0 0 1px light-dark(#0000000f, var(--line)),
      0 16px 48px #0003;
  }
  dialog:modal {
    inset: var(--visible-top, 0) 0 auto;
    width: 100%;
    max-width: none;
    height: var(--visible-height, 100dvh);
    max-height: none;
  }
  /* Whatever size a site has given the part. */
  dialog:modal .panel {
    width: 100% !important;
    height: 100% !important;
    border-radius: 0;
  }
  dialog::backdrop {
    background: var(--back);
  }
  .placeholder {
    display: grid;
    place-content: center;
    justify-items: center;
    height: 100%;
  }
  .placeholder .icon {
    position: absolute;
    inset-block-start: 14px;
    inset-inline-end: 10px;
  }
  .spinner {
    width: 24px;
    height: 24px;
    border: 2px solid var(--line);
    border-top-color: var(--accent);
    border-radius: 50%;
  }

  button.launch {
    position: relative;
    display: flex;
    width: 56px;
    height: 56px;
    padding: 0;
    border: 0;
    border-radius: 50%;
    background: var(--accent);
    color: var(--on-accent);
    box-shadow: 0 4px 18px #0004;
  }
  .launch svg {
    position: absolute;
    width: 28px;
    height: 28px;
    stroke-width: 2;
  }
  .launch[aria-expanded='true'] svg:first-child,
  .launch[aria-expanded='false'] svg + svg {
    opacity: 0;
    rotate: -45deg;
    scale: 0.5;
  }
  .badge {
    position: absolute;
    inset-block-start: -3px;
    inset-inline-end: -3px;
    min-width: 22px;
    padding: 0 6px;
    border-radius: 11px;
    background: #d92d20;
    color: #fff;
    font-size: 12px;
    font-weight: 700;
    line-height: 22px;
  }

  @media (prefers-reduced-motion: no-preference) {
    .spinner,
    .i-busy {
      animation: turn 0.9s linear infinite;
    }
    button.launch,
    .launch svg {
      transition: 0.18s;
    }
    .launch:hover {
      scale: 1.06;
    }
    dialog {
      animation: appear 0.16s ease-out;
    }
  }
  @media (forced-colors: active) {
    button.launch {
      border: 1px solid;
    }
  }
  @media print {
    :host([launcher]) {
      display: none;
    }
  }
  @keyframes turn {
    to {
      rotate: 1turn;
    }
  }
  @keyframes appear {
    from {
      opacity: 0;
    }
  }
`;
