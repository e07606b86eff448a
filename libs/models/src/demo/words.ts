// The little English that the script knows.

const NUMBERS =
  'zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty'.split(
    ' ',
  );
const FILLERS = new Set(
  'a an the my me i you your do is are of on in to for and or it please what which have has can'.split(' '),
);
const SYNONYMS = new Map(
  Object.entries({
    order: 'buy bought purchase',
    product: 'sell sale price cost catalog catalogue stock',
    create: 'add make new open place submit',
  }).flatMap(([word, others]) => others.split(' ').map((other) => [other, word])),
);
const MONEY = /[$€£]\s?(\d+(?:\.\d\d?)?)|(?<![\w.-])(\d+\.\d\d?)\b|(?<![\w.-])(\d+) (?:dollars?|euros?|pounds?)\b/gi;
const IDENTIFIER = /\b[a-z]+[-_]?\d[\w-]*/gi;
const QUOTED = /["“]([^"”]+)["”]/g;

export const singular = (word: string) => word.replace(/ies$/, 'y').replace(/(?<=\w\w[^su])s$/, '');

/** Splits prose, camelCase and snake_case alike. */
export const wordsOf = (text: string): string[] =>
  text
    .replaceAll(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ')
    .toLowerCase()
    .match(/[\p{L}\d]+/gu) ?? [];

/** The words that carry meaning, each in the one form that is compared. */
export const termsOf = (text: string): string[] =>
  wordsOf(text)
    .filter((word) => !FILLERS.has(word))
    .map((word) => SYNONYMS.get(singular(word)) ?? singular(word));

export function mentions(text: string, phrase: string): boolean {
  const [whole, part] = [text, phrase].map((one) => ` ${wordsOf(one).map(singular).join(' ')} `);
  return part!.trim() !== '' && whole!.includes(part!);
}

export const amountsIn = (text: string) =>
  [...text.matchAll(MONEY)].map(([, ...groups]) => Number(groups.find(Boolean)));

export const identifiersIn = (text: string): string[] => text.match(IDENTIFIER) ?? [];

export const quotesIn = (text: string) => [...text.matchAll(QUOTED)].map(([, quote]) => quote!);

/** Whole numbers, in digits or words, that are no part of a price, an id or a quotation. */
export const countsIn = (text: string) =>
  wordsOf(text.replaceAll(QUOTED, '').replaceAll(MONEY, '').replaceAll(IDENTIFIER, ''))
    .map((word) => (/^\d+x?$/.test(word) ? Number.parseInt(word) : word === 'dozen' ? 12 : NUMBERS.indexOf(word)))
    .filter((count) => count >= 0);

/** "a", "a and b", "a, b and c". */
export const listed = (items: string[], type: Intl.ListFormatType = 'conjunction') =>
  new Intl.ListFormat('en-GB', { type }).format(items);
