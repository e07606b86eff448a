import { logError } from '../log-error';
import type { Settings } from '../types';

type Kind = 'text' | 'flag' | 'list' | 'record' | 'property';

const KINDS: Record<keyof Settings, Kind> = {
  sessionUrl: 'text',
  getCredentials: 'property',
  clientTools: 'property',
  launcher: 'flag',
  open: 'flag',
  heading: 'text',
  subheading: 'text',
  greeting: 'text',
  logo: 'text',
  starters: 'list',
  texts: 'record',
  labels: 'record',
};

const NAMES = Object.keys(KINDS) as (keyof Settings)[];

const attributeOf = (name: string) => name.replace(/[A-Z]/, (capital) => `-${capital.toLowerCase()}`);

function parse(attribute: string, kind: Kind, text: string | null): unknown {
  if (kind === 'flag') return text !== null;
  if (kind === 'text' || text === null) return text ?? undefined;
  try {
    const value: unknown = JSON.parse(text);
    if (typeof value === 'object' && Array.isArray(value) === (kind === 'list')) return value;
  } catch {
    // Reported below, like JSON of the wrong shape.
  }
  logError(`The attribute ${attribute} is ignored, since it is not a JSON ${kind === 'list' ? 'array' : 'object'}.`);
  return undefined;
}

/** An element with a property for each setting, and an attribute for each that can be written down. */
abstract class SettingsElement extends HTMLElement {
  static readonly observedAttributes = [
    'lang',
    'hidden',
    ...NAMES.filter((name) => KINDS[name] !== 'property').map(attributeOf),
  ];
  readonly #values: Record<string, unknown> = { launcher: false, open: false, clientTools: [] };

  static {
    for (const name of NAMES)
      Object.defineProperty(this.prototype, name, {
        get(this: SettingsElement) {
          return this.#values[name];
        },
        set(this: SettingsElement, value: unknown) {
          if (KINDS[name] === 'flag') this.toggleAttribute(name, Boolean(value));
          else this.#set(name, value);
        },
      });
  }

  /** There is no name for one of the attributes that every element has. */
  protected abstract changed(name?: keyof Settings): void;

  /** A property that was set before this script had loaded would hide its accessor. */
  connectedCallback(): void {
    for (const name of NAMES.filter((one) => Object.hasOwn(this, one))) {
      const value: unknown = Reflect.get(this, name);
      Reflect.deleteProperty(this, name);
      Reflect.set(this, name, value);
    }
  }

  attributeChangedCallback(attribute: string, _: string | null, text: string | null): void {
    const name = NAMES.find((one) => attributeOf(one) === attribute);
    if (name) this.#set(name, parse(attribute, KINDS[name], text));
    else this.changed();
  }

  #set(name: keyof Settings, value: unknown): void {
    if (this.#values[name] === value) return;
    this.#values[name] = value;
    this.changed(name);
  }
}

/** The same, typed with the accessors that it defines. */
export const ElementWithSettings = SettingsElement as unknown as abstract new () => SettingsElement & Settings;
