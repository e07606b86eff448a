import { Validator } from '@cfworker/json-schema';
import { expect, it } from 'vitest';
import { sampleOf } from './sample';

const object = (properties, required = Object.keys(properties)) => ({ type: 'object', properties, required });

it.each([
  object({ at: { type: 'string', format: 'date-time' }, id: { type: 'string', format: 'uuid' } }),
  object({ code: { type: 'string', minLength: 8 }, short: { type: 'string', maxLength: 2 } }),
  object({
    a: { type: 'integer', minimum: 2.5 },
    b: { type: 'number', exclusiveMinimum: 3 },
    c: { type: 'integer', maximum: 0 },
  }),
  object({ state: { enum: [null, 'open'] }, kind: { const: 'order' }, wrong: { type: 'integer', example: 'five' } }),
  {
    allOf: [object({ id: { type: 'integer' } }, []), object({ tags: { type: 'array', items: { type: 'string' } } })],
    required: ['id'],
  },
  { type: 'array', items: { oneOf: [object({ a: { type: ['null', 'boolean'] } }), { type: 'string' }] } },
  object({ a: object({ b: object({ c: object({ d: { type: 'array', minItems: 1, items: { type: 'number' } } }) }) }) }),
  object({ id: { type: 'integer' }, parent: { $ref: '#' }, children: { type: 'array', items: { $ref: '#' } } }, ['id']),
])('makes a value that fits schema %#', (schema) => {
  expect(new Validator(schema, '2020-12').validate(JSON.parse(sampleOf(schema))).errors).toEqual([]);
});

it('stays small for a schema that is wide, or that requires itself', () => {
  const wide = object(Object.fromEntries(Array.from({ length: 5000 }, (_, at) => [`field${at}`, { $ref: '#' }])), []);
  for (const schema of [
    wide,
    object({ a: { $ref: '#' }, b: { $ref: '#' } }),
    { allOf: [{ $ref: '#' }], type: 'object' },
  ])
    expect(sampleOf(schema).length).toBeLessThan(3000);
  expect([sampleOf({}), sampleOf(undefined)]).toEqual([undefined, undefined]);
});
