import { html } from 'lit';
import type { Language } from '../language';

const isNested = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && Object.keys(value).length > 0;

const INSTANT = /^(\d{4}-\d\d-\d\d)T\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)$/;

/** Only a time with a zone names one moment. A browser would read 30 February as a day in March. */
function instantIn(value: unknown): Date | undefined {
  const [text, day] = (typeof value === 'string' && INSTANT.exec(value)) || [];
  const isReal = text && day && Date.parse(text) && new Date(day).toJSON()?.startsWith(day);
  return isReal ? new Date(text) : undefined;
}

/** A number is shown as it is sent, since it may be an id or a year. A time is shown both ways. */
function valueOf(language: Language, value: unknown): unknown {
  if (typeof value === 'boolean') return language.t(value ? 'yes' : 'no');
  const instant = instantIn(value);
  if (instant) return html`<time>${language.instant(instant)}</time><small><bdi .textContent=${value}></bdi></small>`;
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
