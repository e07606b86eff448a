import '@mantine/core/styles.css';
import { MantineProvider, createTheme } from '@mantine/core';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { RouterProvider } from 'react-router';
import { router } from './router';
import './styles.css';

// Mantine's default shades are too pale for small text to meet WCAG AA.
const theme = createTheme({
  primaryColor: 'indigo',
  primaryShade: 8,
  defaultRadius: 'md',
  components: {
    Badge: {
      defaultProps: { variant: 'light', tt: 'none', radius: 'sm', fw: 600, miw: 'max-content', component: 'span' },
    },
    NavLink: { defaultProps: { py: 3, bdrs: 'md' } },
    // Locking the scroll would add a style element, which the page's policy forbids.
    Modal: {
      defaultProps: {
        size: 'lg',
        lockScroll: false,
        // A stray click would throw away what was typed, or a token that is shown once.
        closeOnClickOutside: false,
        closeButtonProps: { 'aria-label': 'Close' },
        attributes: { header: { role: 'none' } },
      },
    },
  },
});
const readableGrey = () => ({
  variables: {},
  light: {
    '--mantine-color-dimmed': 'var(--mantine-color-gray-7)',
    '--mantine-color-error': 'var(--mantine-color-red-9)',
    '--mantine-color-orange-light-color': '#9a3412',
    '--mantine-color-indigo-light-color': '#2b3a9e',
    '--mantine-color-teal-light-color': '#065f46',
    '--mantine-color-red-light-color': '#991b1b',
  },
  dark: { '--mantine-color-dimmed': 'var(--mantine-color-dark-1)' },
});

const nonce = document.querySelector<HTMLMetaElement>('meta[name=style-nonce]')!.content;

createRoot(document.querySelector('#root')!).render(
  <StrictMode>
    <MantineProvider
      theme={theme}
      cssVariablesResolver={readableGrey}
      defaultColorScheme="auto"
      getStyleNonce={() => nonce}
    >
      <RouterProvider router={router} />
    </MantineProvider>
  </StrictMode>,
);
