import { html } from 'lit';
import { CLOSE, MARK } from '../loader/icons';

const THUMB = 'M7 11v9H4v-9zM7 11l4-7a2.5 2.5 0 0 1 2.5 3L13 10h5a2 2 0 0 1 2 2.4l-1.2 6a2 2 0 0 1-2 1.6H7';
const RING = 'M12 3a9 9 0 1 0 .01 0';

const ICONS = {
  mark: MARK,
  close: CLOSE,
  compose:
    'M11 4H7a3 3 0 0 0-3 3v10a3 3 0 0 0 3 3h10a3 3 0 0 0 3-3v-4M10 14l.7-3.3L18 3.4a1.8 1.8 0 0 1 2.6 2.6l-7.3 7.3z',
  history: 'M3.5 12a8.5 8.5 0 1 0 2.7-6.2L3.5 8.5M3.5 4v4.5H8M12 8v4.5l3 1.5',
  clock: `${RING}M12 7v5l3 2`,
  alert: `${RING}M12 7.5v5M12 16.2v.1`,
  ban: `${RING}M5.7 5.7l12.6 12.6`,
  send: 'M12 19V5M6 11l6-6 6 6',
  down: 'M12 5v14M6 13l6 6 6-6',
  next: 'M9.5 6l6 6-6 6',
  stop: `${RING}M9.5 9.5h5v5h-5zM11 11h2v2h-2z`,
  clip: 'M20 11l-8 8a5 5 0 0 1-7-7l8-8a3.5 3.5 0 0 1 5 5l-8 8a2 2 0 0 1-3-3l7-7',
  file: 'M14 3H7a2 2 0 0 0-2 2v14a2 2 0 0 0 2 2h10a2 2 0 0 0 2-2V8zM14 3v5h5',
  download: 'M12 4v11M7 10l5 5 5-5M5 20h14',
  check: 'M5 13l4 4L19 7',
  copy: 'M11 9h7a2 2 0 0 1 2 2v7a2 2 0 0 1-2 2h-7a2 2 0 0 1-2-2v-7a2 2 0 0 1 2-2zM5 15a2 2 0 0 1-1-2V6a2 2 0 0 1 2-2h7a2 2 0 0 1 2 1',
  good: THUMB,
  bad: THUMB,
  retry: 'M20 12a8 8 0 1 1-2.6-5.9L20 8.5M20 4v4.5h-4.5',
  shield: 'M12 3l7 3v5c0 5-3 8.5-7 10-4-1.5-7-5-7-10V6zM9 12l2 2 4-4',
  link: 'M10 14a4 4 0 0 0 5.7 0l3.5-3.5a4 4 0 0 0-5.7-5.7L12 6.3M14 10a4 4 0 0 0-5.7 0l-3.5 3.5a4 4 0 0 0 5.7 5.7l1.5-1.5',
  busy: 'M12 3a9 9 0 1 1-9 9',
};

export type IconName = keyof typeof ICONS;

export const icon = (name: IconName) =>
  html`<svg class="i-${name}" viewBox="0 0 24 24" aria-hidden="true"><path d=${ICONS[name]} /></svg>`;

export const iconButton = (name: IconName, label: string, press: () => unknown) =>
  html`<button type="button" class="icon" aria-label=${label} title=${label} @click=${press}>${icon(name)}</button>`;
