import type { ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';

/** A relative address would lead into the console, which is not what its writer meant. */
const Link = ({ href = '', children }: { href?: string; children?: ReactNode }) =>
  /^(https?|mailto):/i.test(href) ? (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  ) : (
    children
  );

/** The text's headings are not the page's. */
const Heading = ({ children }: { children?: ReactNode }) => <p className="heading">{children}</p>;

const COMPONENTS: Components = {
  ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((level) => [`h${level}`, Heading])),
  a: Link,
  // Loading an image would tell its host what the model put in its address.
  img: ({ src, alt }) => <Link href={src}>{alt || 'Image'}</Link>,
  input: ({ checked }) => (checked ? '☑' : '☐'),
  table: ({ children }) => <table tabIndex={0}>{children}</table>,
};

/** HTML in the text stays text. */
export default function Renderer({ text }: { text: string }) {
  return (
    <ReactMarkdown remarkPlugins={[[remarkGfm, { singleTilde: false }]]} components={COMPONENTS}>
      {text}
    </ReactMarkdown>
  );
}
