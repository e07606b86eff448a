export const kebabCase = (name: string) => name.replaceAll(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

export const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? '' : 's'}`;

export const passRatesOf = (rates: number[]) => rates.map((rate, at) => `pass^${at + 1} ${rate.toFixed(3)}`).join(', ');

const NAMES_SHOWN = 40;

export const someOf = (names: string[]) =>
  names.slice(0, NAMES_SHOWN).join(', ') + (names.length > NAMES_SHOWN ? ' and more' : '');

export const shortened = (text: string, most: number) =>
  text.length > most ? `${text.slice(0, most).toWellFormed()}…` : text;
