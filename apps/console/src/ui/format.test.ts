import { expect, it } from 'vitest';
import { indented } from './format';

it('shows an approver every digit, and every character in the order that it is sent', () => {
  expect(indented('{"id":9007199254740993,"to":"a\u202Egro.b, {\\"}"}')).toBe(
    '{\n  "id": 9007199254740993,\n  "to": "a\\u202egro.b, {\\"}"\n}',
  );
});
