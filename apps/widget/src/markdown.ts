import { html, nothing, render } from 'lit';
import { unsafeHTML } from 'lit/directives/unsafe-html.js';
import { Lexer, type MarkedToken, type Token, Tokenizer, type Tokens } from 'marked';
import { isolatingNumbers } from './phone-numbers';

const ENTITY = /&(?:[a-z][a-z\d]{1,31}|#\d{1,7}|#x[\da-f]{1,6});/gi;
const PROTOCOLS = ['http:', 'https:', 'mailto:', 'tel:', 'sms:'];

const characters = new Map<string, string>();

/** The browser knows all 2,000 names. It is given one entity alone, which can hold no markup. */
function characterOf(entity: string): string {
  if (!characters.has(entity)) {
    const scratch = document.createElement('span');
    render(unsafeHTML(entity), scratch);
    // A browser reads "&notes;" as "¬es;", which Markdown does not.
    characters.set(entity, /.;$/.test(scratch.textContent) ? entity : scratch.textContent);
  }
  return characters.get(entity)!;
}

const decode = (text: string) => text.replaceAll(ENTITY, characterOf);

const FOOTNOTE = /\[\^(\d{1,3})\](?::(?= ))?/;

const prose = (text: string) =>
  text.split(FOOTNOTE).map((part, index) => (index % 2 ? html`<sup>${part}</sup>` : isolatingNumbers(decode(part))));

function addressOf(href: string): URL | undefined {
  // A backtick is what is left of a file's id, which has a button of its own.
  if (!href || href.includes('`')) return undefined;
  try {
    const url = new URL(href.replace(/^www\./i, 'https://$&'), document.baseURI);
    return PROTOCOLS.includes(url.protocol) ? url : undefined;
  } catch {
    return undefined;
  }
}

/** The site's own pages open in this tab, where the chat carries on, and a phone number needs no tab. */
function link(href: string, label: unknown) {
  const url = addressOf(decode(href));
  if (!url) return label;
  const target = url.protocol.startsWith('http') && url.origin !== location.origin ? '_blank' : nothing;
  return html`<a href=${url.href} target=${target} rel="noopener noreferrer nofollow">${label}</a>`;
}

/** Builds elements straight from Markdown's tokens. A reply's HTML is never parsed, so it stays text. */
export const draw = (tokens: Token[] = []): unknown[] => tokens.map((token) => one(token as MarkedToken));

function table({ header, rows }: Tokens.Table) {
  const head = header.map(({ tokens, align }) => html`<th class=${align ?? nothing}>${draw(tokens)}</th>`);
  const body = rows.map(
    (cells) =>
      html`<tr>
        ${cells.map(({ tokens, align }) => html`<td class=${align ?? nothing}>${draw(tokens)}</td>`)}
      </tr>`,
  );
  return html`<div class="scroll table" tabindex="0">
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

const listItem = ({ task, checked, text, tokens }: Tokens.ListItem) =>
  task
    ? html`<li class="task">
        <input type="checkbox" disabled ?checked=${checked} aria-label=${text} />${draw(tokens)}
      </li>`
    : html`<li>${draw(tokens)}</li>`;

function one(token: MarkedToken): unknown {
  switch (token.type) {
    case 'paragraph':
      return html`<p>${draw(token.tokens)}</p>`;
    // All are one level under the panel's own heading, since a model skips levels freely.
    case 'heading':
      return html`<h3 class="depth-${token.depth}">${draw(token.tokens)}</h3>`;
    case 'blockquote':
      return html`<blockquote>${draw(token.tokens)}</blockquote>`;
    case 'list': {
      const items = token.items.map(listItem);
      return token.ordered
        ? html`<ol start=${token.start}>
            ${items}
          </ol>`
        : html`<ul>
            ${items}
          </ul>`;
    }
    case 'table':
      return table(token);
    case 'code':
      return html`<pre class="scroll" tabindex="0" dir="ltr"><code>${token.text}</code></pre>`;
    case 'codespan':
      return html`<code dir="auto">${token.text}</code>`;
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
      return link(token.href, decode(token.text) || token.href);
    case 'br':
      return html`<br />`;
    case 'hr':
      return html`<hr />`;
    // A table's cell has no other way to break a line.
    case 'html':
      return /^<br ?\/?>$/i.test(token.raw) ? html`<br />` : token.raw;
    case 'space':
    case 'def':
    case 'checkbox':
      return nothing;
    case 'escape':
      return token.text;
    case 'text':
      return token.tokens ? draw(token.tokens) : prose(token.text);
    default:
      return token.raw;
  }
}

/** A footnote of one word would pass for a link's definition, which is never shown. */
class KeepsFootnotes extends Tokenizer {
  override def(source: string): Tokens.Def | undefined {
    return /^ *\[\^/.test(source) ? undefined : super.def(source);
  }
}

export const lex = (text: string): Token[] =>
  Lexer.lex(text, { gfm: true, breaks: true, tokenizer: new KeepsFootnotes() });
