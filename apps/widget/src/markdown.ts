import { html, nothing } from 'lit';
import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked';

const ENTITIES: Record<string, string> = {
  '&amp;': '&',
  '&lt;': '<',
  '&gt;': '>',
  '&quot;': '"',
  '&#39;': "'",
  '&nbsp;': '\u00A0',
};

const link = (href: string, label: unknown) =>
  /^(https?:\/\/|mailto:)/i.test(href)
    ? html`<a href=${href} target="_blank" rel="noopener noreferrer nofollow">${label}</a>`
    : label;

/** Builds elements straight from Markdown's tokens. No HTML is ever parsed, so markup in a reply stays text. */
export const draw = (tokens: Token[] = []): unknown[] => tokens.map((token) => one(token as MarkedToken));

function table({ header, rows }: Tokens.Table) {
  const head = header.map(({ tokens }) => html`<th>${draw(tokens)}</th>`);
  const body = rows.map(
    (cells) =>
      html`<tr>
        ${cells.map(({ tokens }) => html`<td>${draw(tokens)}</td>`)}
      </tr>`,
  );
  return html`<div class="scroll" tabindex="0">
    <table>
      <thead>
        <tr>
          ${head}
        </tr>
      </thead>
      <tbody>
        ${body}
      </tbody>
    </table>
  </div>`;
}

function one(token: MarkedToken): unknown {
  switch (token.type) {
    case 'paragraph':
      return html`<p>${draw(token.tokens)}</p>`;
    case 'heading':
      return html`<p><strong>${draw(token.tokens)}</strong></p>`;
    case 'blockquote':
      return html`<blockquote>${draw(token.tokens)}</blockquote>`;
    case 'list': {
      const items = token.items.map(({ tokens }) => html`<li>${draw(tokens)}</li>`);
      return token.ordered
        ? html`<ol start=${token.start || 1}>
            ${items}
          </ol>`
        : html`<ul>
            ${items}
          </ul>`;
    }
    case 'table':
      return table(token);
    case 'code':
      return html`<pre class="scroll" tabindex="0"><code>${token.text}</code></pre>`;
    case 'codespan':
      return html`<code>${token.text}</code>`;
    case 'strong':
      return html`<strong>${draw(token.tokens)}</strong>`;
    case 'em':
      return html`<em>${draw(token.tokens)}</em>`;
    case 'del':
      return html`<del>${draw(token.tokens)}</del>`;
    case 'link':
      return link(token.href, draw(token.tokens));
    // Loading an image would send whatever the model put in its URL to a stranger, with no click.
    case 'image':
      return link(token.href, token.text || 'image');
    case 'br':
      return html`<br />`;
    case 'hr':
      return html`<hr />`;
    case 'space':
    case 'def':
      return nothing;
    case 'escape':
      return token.text;
    case 'text':
      return token.tokens
        ? draw(token.tokens)
        : token.text.replaceAll(/&#?\w+;/g, (entity) => ENTITIES[entity] ?? entity);
    default:
      return token.raw;
  }
}

export const lex = (text: string): Token[] => Lexer.lex(text, { gfm: true, breaks: true });
