type Area = 'sessionStorage' | 'localStorage';

/** Stands in where an embedded page may not use storage, which then costs only what outlives the page. */
const inMemory = new Map<string, unknown>();

/** One stored value. Every user of the browser shares it, so it holds ids and flags, or else says whose it is. */
export class Stored<T> {
  readonly #area: Area;
  readonly #key: string;

  constructor(area: Area, name: string) {
    this.#area = area;
    this.#key = `cadenya:${name}`;
  }

  get(): T | undefined {
    if (inMemory.has(this.#key)) return inMemory.get(this.#key) as T;
    try {
      return (JSON.parse(window[this.#area].getItem(this.#key) ?? 'null') as T | null) ?? undefined;
    } catch {
      return undefined;
    }
  }

  set(value: T | undefined): void {
    try {
      if (value === undefined) window[this.#area].removeItem(this.#key);
      else window[this.#area].setItem(this.#key, JSON.stringify(value));
    } catch {
      inMemory.set(this.#key, value);
    }
  }
}

/** Where a tab keeps what was written in this chat and not sent. */
export const unsentOf = <T>({ id }: Element) => new Stored<T>('sessionStorage', `unsent:${id}`);

const RECENT = 200;

/** The latest values by id, shared by the browser's tabs. */
export class Recent<T> {
  readonly #entries: Stored<[string, T][]>;

  constructor(name: string) {
    this.#entries = new Stored('localStorage', name);
  }

  get(id: string): T | undefined {
    return this.#entries.get()?.find(([key]) => key === id)?.[1];
  }

  set(id: string, value: T): void {
    const others = this.#entries.get()?.filter(([key]) => key !== id) ?? [];
    this.#entries.set([...others.slice(1 - RECENT), [id, value]]);
  }
}
