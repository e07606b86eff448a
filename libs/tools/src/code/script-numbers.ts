import { isExactNumber, parseNumber } from '@cadenya/contract/json';

/** Strings are matched too, so that the digits within them are passed over. */
const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*|null/g;
const LITERAL = /(?<![\w.'"`])\d+(?:\.\d+)?(?:e[+-]?\d+)?(?![\w.])/gi;

/** Turns each integer beyond 2^53 in a JSON text into a string that starts with `mark`. Decimals stay numbers. */
export const markLongIntegers = (json: string, mark: string) =>
  json.replaceAll(JSON_TOKEN, (token) => (/^-?\d{16,}$/.test(token) && isLong(token) ? `"${mark}${token}"` : token));

const isLong = (digits: string) => isExactNumber(parseNumber(digits));

/** The numbers written in a script that JavaScript changes, by the JSON that each becomes. */
export function roundedLiterals(code: string): Map<string, string> {
  const pairs = (code.match(LITERAL) ?? [])
    .filter(isLong)
    .map((digits) => [JSON.stringify(Number(digits)), digits] as const);
  return new Map(pairs.filter(([json, digits]) => json !== digits));
}

/** Why a call cannot be made, if its arguments hold one of those. */
export function roundingProblem(argumentsText: string, rounded: Map<string, string>): string | undefined {
  const tokens = rounded.size > 0 ? (argumentsText.match(JSON_TOKEN) ?? []) : [];
  const digits = tokens.map((token) => rounded.get(token.replace(/^-/, ''))).find(Boolean);
  return digits && `JavaScript would round ${digits}. Write an integer as a BigInt, or call the tool outside a script.`;
}
