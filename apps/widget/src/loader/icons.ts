// Outlines on a grid of 24. The panel has these and more.
export const MARK =
  'M7 4h10a4 4 0 0 1 4 4v5a4 4 0 0 1-4 4h-5l-5 4v-4a4 4 0 0 1-4-4V8a4 4 0 0 1 4-4zM8.5 11a4.5 4.5 0 0 0 7 0';
export const CLOSE = 'M6 6l12 12M18 6L6 18';
export const CHEVRON_DOWN = 'M6 9.5l6 6 6-6';
