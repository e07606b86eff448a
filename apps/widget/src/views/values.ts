import { html } from 'lit';
import type { Language } from '../language';

const isNested = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && Object.keys(value).length > 0;

/** A number is shown as it is sent, since it may be an id or a year. */
function valueOf(language: Language, value: unknown): unknown {
  if (typeof value === 'boolean') return language.t(value ? 'yes' : 'no');
  if (typeof value === 'number' || (typeof value === 'string' && value)) return html`<bdi .textContent=${value}></bdi>`;
  if (!isNested(value)) return html`<em>${language.t('none')}</em>`;
  if (!Array.isArray(value)) return fields(language, value);
  return html`<ol>
    ${value.map((one) => html`<li>${valueOf(language, one)}</li>`)}
  </ol>`;
}

/** A call's arguments for someone who does not read JSON: all of them, at any depth. */
export const fields = (language: Language, values: object) =>
  html`<dl>
    ${Object.entries(values).map(
      ([name, value]) =>
        html`<div class=${isNested(value) ? 'nested' : 'pair'}>
          <dt>${language.label(name)}</dt>
          <dd>${valueOf(language, value)}</dd>
        </div>`,
    )}
  </dl>`;
