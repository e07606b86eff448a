import { type ComponentType, Suspense, lazy, memo } from 'react';

const AsItIs = ({ text }: { text: string }) => <p className="prose">{text}</p>;

// The download can fail, as in a page that was open while the server was upgraded.
const Renderer = lazy<ComponentType<{ text: string }>>(() =>
  import('./markdown-renderer').catch(() => ({ default: AsItIs })),
);

export const Markdown = memo(({ children }: { children: string }) => (
  <div className="markdown" dir="auto">
    <Suspense fallback={<AsItIs text={children} />}>
      <Renderer text={children} />
    </Suspense>
  </div>
));
