import { Suspense, lazy, memo } from 'react';

const Renderer = lazy(() => import('./markdown-renderer'));

/** Shows the text as it is until the renderer has loaded. */
export const Markdown = memo(({ children }: { children: string }) => (
  <div className="markdown" dir="auto">
    <Suspense fallback={<p className="prose">{children}</p>}>
      <Renderer text={children} />
    </Suspense>
  </div>
));
