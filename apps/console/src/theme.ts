import { createTheme } from '@mantine/core';

export const theme = createTheme({
  colors: {
    brand: [
      '#f1efff',
      '#e0dcfe',
      '#c5befb',
      '#a99ff7',
      '#9084f2',
      '#7a6cec',
      '#6455e3',
      '#5243d6',
      '#4436b8',
      '#372c94',
    ],
    dark: [
      '#e4e4ec',
      '#b4b5c4',
      '#9092a4',
      '#63657a',
      '#363847',
      '#2a2c39',
      '#20212c',
      '#171820',
      '#121319',
      '#0d0e12',
    ],
  },
  primaryColor: 'brand',
  primaryShade: { light: 7, dark: 6 },
  black: '#1b1c26',
  defaultRadius: 'md',
  headings: { fontWeight: '650' },
  components: {
    Badge: {
      defaultProps: { variant: 'light', tt: 'none', radius: 'sm', fw: 600, miw: 'max-content', component: 'span' },
    },
    Menu: { defaultProps: { shadow: 'md', position: 'bottom-end' } },
    // Locking the scroll would add a style element, which the page's policy forbids.
    Modal: {
      defaultProps: {
        size: 'lg',
        radius: 'lg',
        padding: 'lg',
        lockScroll: false,
        // A stray click would throw away what was typed, or a token that is shown once.
        closeOnClickOutside: false,
        closeButtonProps: { 'aria-label': 'Close' },
        attributes: { header: { role: 'none' } },
      },
    },
  },
});

/** Mantine's default shades are too pale for small text to meet WCAG AA. */
export const variables = () => ({
  variables: {},
  light: {
    '--mantine-color-dimmed': '#5b5e70',
    '--mantine-color-error': '#b91c1c',
    '--mantine-color-red-text': '#b91c1c',
    '--mantine-color-brand-light': '#ebe8fe',
    '--mantine-color-brand-light-hover': 'var(--mantine-color-brand-1)',
    '--mantine-color-red-light': '#fdecec',
    '--mantine-color-orange-light': '#fff1e0',
    '--mantine-color-teal-light': '#dff7ee',
    '--mantine-color-orange-light-color': '#9a3412',
    '--mantine-color-teal-light-color': '#065f46',
    '--mantine-color-red-light-color': '#991b1b',
    '--mantine-color-red-filled': '#c92a2a',
    '--mantine-color-red-filled-hover': '#a61e1e',
  },
  dark: {
    '--mantine-color-dimmed': 'var(--mantine-color-dark-1)',
    '--mantine-color-error': 'var(--mantine-color-red-4)',
    '--mantine-color-anchor': 'var(--mantine-color-brand-3)',
    '--mantine-color-brand-light': '#29264d',
    '--mantine-color-brand-light-hover': '#322e5e',
    '--mantine-color-red-light': '#3d1e24',
    '--mantine-color-red-light-color': 'var(--mantine-color-red-2)',
    '--mantine-color-orange-light': '#3d2a1d',
    '--mantine-color-orange-light-color': 'var(--mantine-color-orange-2)',
    '--mantine-color-teal-light': '#16332f',
    '--mantine-color-teal-light-color': 'var(--mantine-color-teal-2)',
    '--mantine-color-gray-light': 'var(--mantine-color-dark-5)',
    '--mantine-color-red-filled': '#c92a2a',
    '--mantine-color-red-filled-hover': '#a61e1e',
  },
});
