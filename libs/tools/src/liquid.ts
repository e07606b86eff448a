import { createRequire } from 'node:module';
import { type JsonObject, stringifyJson } from '@cadenya/contract/json';
import type { Liquid, LiquidOptions, Template } from 'liquidjs';
import { LRUCache } from 'lru-cache';

let library: typeof import('liquidjs') | undefined;

/** Loaded at first use, as most tool sets have no template. Preparing a call is synchronous, so this is too. */
export const liquid = () => (library ??= createRequire(import.meta.url)('liquidjs') as NonNullable<typeof library>);

/** A template that cannot be parsed or rendered. */
export class TemplateError extends Error {}

/** A Liquid engine that reads no file, is bounded in time and memory, and parses each template once. */
export class Templates {
  readonly engine: Liquid;
  private readonly parsed = new LRUCache<string, Template[]>({
    max: 2000,
    memoMethod: (text) => this.engine.parse(text),
  });

  constructor(options: LiquidOptions) {
    this.engine = new (liquid().Liquid)({
      templates: {},
      strictFilters: true,
      renderLimit: 250,
      memoryLimit: 5e7,
      ...options,
    });
    for (const tag of ['include', 'render', 'layout']) delete this.engine.tags[tag];
    // Liquid's own would put a long number in quotes, or fail on it.
    for (const name of ['jsonify', 'inspect'])
      this.engine.registerFilter(name, (value: unknown, indent?: number) => stringifyJson(value ?? null, indent));
  }

  problemOf(text: string): string | undefined {
    try {
      this.parsed.memo(text);
      return undefined;
    } catch (error) {
      return `is not a usable Liquid template: ${(error as Error).message}`;
    }
  }

  render(text: string, scope: JsonObject, globals?: object): string {
    try {
      return this.engine.renderSync(this.parsed.memo(text), scope, { globals }) as string;
    } catch (error) {
      if (!(error instanceof liquid().LiquidError)) throw error;
      throw new TemplateError(error.message);
    }
  }
}

let strict: Templates | undefined;

/** The templates of overlays, in which an undefined variable is an error. */
export function overlayTemplates(): Templates {
  if (strict) return strict;
  strict = new Templates({ strictVariables: true, lenientIf: true });
  strict.engine.registerFilter('json', (value: unknown) => stringifyJson(value ?? null, 2));
  strict.engine.registerFilter('sanitized_json', (value: unknown) =>
    stringifyJson(value ?? null).replaceAll(
      /[<>&\u2028\u2029]/g,
      (character) => `\\u${character.codePointAt(0)!.toString(16).padStart(4, '0')}`,
    ),
  );
  return strict;
}
