import { gzipSync } from 'node:zlib';
import { Overlay } from '@cadenya/contract';
import { Egress, parseNetwork } from '@cadenya/egress';
import { jsonBody, openApi, startUpstream } from '@cadenya/testing';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { defineTool, overlayProblem, prepare, send, viewTool, withoutOverridden } from './index';
import { httpConfigProblem } from './sources/http/build-request';
import { importOpenApi } from './sources/openapi/import-openapi';

const egress = new Egress({ allowedNetworks: [parseNetwork('127.0.0.1/32')] });
const http = egress.clientFor({ granted: new Set() });
let upstream;
beforeAll(async () => (upstream = await startUpstream()));
afterAll(() => (upstream.close(), egress.close()));

const toolOf = (operation, rest) =>
  importOpenApi(
    Buffer.from(JSON.stringify(openApi({ '/things': { post: { operationId: 'make', ...operation } } }, rest))),
  ).tools[0];
const httpTool = (config) =>
  defineTool('t', { name: 't' }, { type: 'http', http: { requestMethod: 'POST', ...config } });
const overlays = (...list) => list.map((one, index) => Overlay.parse({ key: `k${index}`, selector: {}, ...one }));
const connect = (more) => ({ baseUrl: upstream.url, headers: {}, ...more });
const call = (tool, connection, values, { pins, secrets = {} } = {}) =>
  send(
    prepare(tool, connection, JSON.stringify(values), pins, { id: 'obj_1', externalId: 'x', labels: { tier: '3' } }),
    {
      callId: 'toolcall_1',
      http,
      credentials: {
        find: (name) => secrets[name] && { value: secrets[name], source: 'RESOLVED_SECRET_SOURCE_TOOLSET' },
      },
    },
  );
const last = () => upstream.requests.at(-1);

const pieces = [
  '"',
  '\\',
  '&',
  '=',
  '/',
  '?',
  '#',
  '%2F',
  '..',
  '{{ secrets.KEY }}',
  '\0',
  '\u0001',
  '\n',
  '<',
  'é',
  'a',
  ' ',
];
const awkward = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 6 }).map((parts) => parts.join(''));

describe('an HTTP tool', () => {
  it('keeps any value in its place', () => {
    const tool = httpTool({
      path: '/a/{{ v }}/z',
      query: 'q={{ v }}&fixed=1&twice={{ v | url_encode }}',
      requestBodyTemplate: '{"text": "<{{ v | raw }}>", "bare": {{ v }}, "json": {{ v | json }}, "admin": false}',
    });
    fc.assert(
      fc.property(
        awkward.filter((text) => text !== '..'),
        (v) => {
          const { request } = prepare(tool, connect(), JSON.stringify({ v }));
          const url = new URL(request.target, 'http://host');
          expect(url.pathname.split('/').map(decodeURIComponent)).toEqual(['', 'a', v, 'z']);
          expect([...url.searchParams]).toEqual([
            ['q', v],
            ['fixed', '1'],
            ['twice', v],
          ]);
          expect(JSON.parse(request.body)).toEqual({ text: `<${v}>`, bare: v, json: v, admin: false });
          expect(request.secretQuery).toEqual([]);
        },
      ),
      { numRuns: 300 },
    );
  });

  it('leaves out what is absent, repeats lists, and adds secrets only at send', async () => {
    const tool = httpTool({
      path: 'items/{{ id }}',
      query: 'tag={{ tags }}&page={{ page }}&key={{ secrets.key }}',
      headers: { 'X-Note': '{{ note }}', Authorization: 'Token << secrets.KEY >>' },
    });
    await call(tool, connect(), { id: 7, tags: ['a', 'b'], title: 'T' }, { secrets: { KEY: 'k&y=secret' } });
    expect(last()).toMatchObject({
      path: '/items/7',
      query: [
        ['tag', 'a'],
        ['tag', 'b'],
        ['key', 'k&y=secret'],
      ],
      text: '{"title":"T"}',
    });
    expect(last().headers).toMatchObject({ authorization: 'Token k&y=secret', 'x-cadenya-tool-call-id': 'toolcall_1' });
    expect(last().headers).not.toHaveProperty('x-note');
    expect(() => prepare(tool, connect(), '{"id":".."}')).toThrow('cannot be missing');
    expect(() => prepare(httpTool({ requestMethod: 'GET', path: '/notes/{{ noteId }}' }), connect(), '{}')).toThrow(
      'needs "noteId"',
    );
    expect(() => prepare(tool, connect(), '{"id":1,"note":"a\\r\\nb: c"}')).toThrow('one line');
  });

  it.each([
    ['application/x-www-form-urlencoded', 'a={{ v }}&b=1', 'a=%3C%26%3E&b=1'],
    ['text/xml', '<a>{{ v }}</a>', '<a>&#60;&#38;&#62;</a>'],
  ])('escapes for %s', (requestBodyContentType, requestBodyTemplate, body) => {
    expect(
      prepare(httpTool({ requestBodyContentType, requestBodyTemplate }), connect(), '{"v":"<&>"}').request.body,
    ).toBe(body);
  });

  it.each(['{% include "x" %}', '{% echo v %}', '{{ v | nope }}', '{{ secrets.KEY }}'])(
    'refuses the body %s',
    (requestBodyTemplate) => {
      expect(httpConfigProblem({ requestMethod: 'POST', requestBodyTemplate })?.[0]).toBe('request_body_template');
    },
  );

  it('refuses a secret with a filter, which would be left out', () => {
    const headers = { 'X-Key': '{{ secrets.KEY | upcase }}' };
    expect(httpConfigProblem({ requestMethod: 'GET', headers })).toEqual(['headers.X-Key', expect.any(String)]);
  });

  it.each(['pinnedParameters.org', 'pinned_parameters.org', 'pinnedParameters.org | url_encode'])(
    'takes %s from the pins alone, and fails without it',
    (output) => {
      const forged = JSON.stringify({ pinnedParameters: { org: 'other' }, pinned_parameters: { org: 'other' } });
      const target = (query, pins, values = forged) =>
        prepare(httpTool({ requestMethod: 'GET', query }), connect(), values, pins).request.target;
      expect(target(`org={{ ${output} }}`, { org: 'a b' }, '{"pinnedParameters": 1, "pinned_parameters": 1}')).toBe(
        '?org=a%20b',
      );
      expect(() => target(`org={{ ${output} }}`, { org: 'a b' })).toThrow('has another value');
      expect(() => target(`org={{ ${output} }}`, {})).toThrow('needs the pinned parameter "org"');
      expect(target(`{% if pinnedParameters.org %}org={{ ${output} }}{% endif %}`, {})).toBe('');
      expect(target('org={{ pinnedParameters.org | default: "all" }}', {})).toBe('?org=all');
    },
  );

  it('stops a template that runs too long', () => {
    const tool = httpTool({
      requestBodyTemplate: '{% for a in (1..n) %}{% for b in (1..n) %}{% endfor %}{% endfor %}',
    });
    expect(() => prepare(tool, connect(), '{"n":100000}')).toThrow(/limit exceeded/);
  });
});

describe('overlays and pins', () => {
  const owner = { type: 'object', properties: { id: { type: 'integer' }, note: { type: 'string' } }, required: ['id'] };
  const make = toolOf({
    parameters: [{ name: 'tenant', in: 'query', schema: { type: 'string' } }],
    requestBody: jsonBody({ owner, tier: { type: 'integer' }, debug: { type: 'boolean' } }, ['debug']),
  });
  const pin = (onMissing) => ({ type: 'pin', pin: { path: 'owner.id', pinnedParameter: 'user', onMissing } });
  const parameterActions = [
    pin(),
    { type: 'remove', remove: { path: 'debug' } },
    { type: 'set', set: { path: 'tier', valueTemplate: '{{ objective.labels.tier }}' } },
    { type: 'set', set: { path: 'undeclared', valueTemplate: 'x' } },
  ];

  it('hides what it forces', async () => {
    const connection = connect({ overlays: overlays({ parameterActions }) });
    const { parameters } = viewTool(make, connection, ['user', 'tenant', 'other']);
    expect(parameters.properties).toEqual({
      owner: { type: 'object', properties: { note: { type: 'string' } }, required: [] },
    });
    await call(make, connection, { debug: true }, { pins: { user: '5' } });
    expect(last().json).toEqual({ owner: { id: 5 }, tier: 3 });
  });

  it('lets no arguments change a pinned value', () => {
    const connection = connect({ overlays: overlays({ parameterActions: parameterActions.slice(0, 2) }) });
    const junk = fc.oneof(awkward, fc.integer(), fc.constant(null), fc.array(fc.integer()));
    const nested = fc.dictionary(fc.constantFrom('id', 'ID', 'Id', '__proto__'), junk);
    fc.assert(
      fc.property(fc.record({ tenant: junk, owner: nested, debug: junk }, { requiredKeys: [] }), (values) => {
        const { request } = prepare(make, connection, JSON.stringify(values), { user: '5', tenant: 'acme' });
        expect(request.target).toBe('/things?tenant=acme');
        const ids = Object.entries(JSON.parse(request.body).owner).filter(([key]) => /^id$/i.test(key));
        expect(ids).toEqual([['id', 5]]);
      }),
      { numRuns: 300 },
    );
  });

  it('fails or steps aside when its pin is not set', () => {
    const under = (onMissing) => connect({ overlays: overlays({ parameterActions: [pin(onMissing)] }) });
    const text = '{"owner":{"id":9},"debug":true}';
    expect(() => prepare(make, under(), text)).toThrow('pinned parameter "user"');
    expect(prepare(make, under('ON_MISSING_SKIP'), text).arguments.owner).toEqual({ id: 9 });
    expect(viewTool(make, under('ON_MISSING_SKIP'), []).parameters.properties.owner.properties).toHaveProperty('id');
  });

  it('chains transforms, and shows the raw result of a failed one only if it may', async () => {
    upstream.answer = () => ({ body: '{"id":9007199254740993,"ssn":"078-05-1120"}' });
    const run = (...list) =>
      call(
        make,
        connect({ overlays: overlays({ resultActions: list.map((transform) => ({ type: 'transform', transform })) }) }),
        { debug: true },
      );
    const chained = await run(
      { contentTemplate: '{{ result.json.id | json }}' },
      { contentTemplate: '{{ tool.name }}: {{ result.text }}' },
    );
    expect(chained.text).toBe('make: 9007199254740993');
    const broken = { contentTemplate: '{{ result.json.missing }}' };
    expect(await run(broken)).toMatchObject({ kind: 'error', text: expect.not.stringContaining('078') });
    expect((await run({ ...broken, onError: 'ON_ERROR_RAW_CONTENT' })).text).toContain('078');
    expect(
      overlayProblem(
        overlays({ resultActions: [{ type: 'transform', transform: { contentTemplate: '{{ secrets.A }}' } }] })[0],
      ),
    ).toEqual(['result_actions[0]', 'cannot read secrets']);
  });
});

describe('secrets', () => {
  const securitySchemes = {
    bearer: { type: 'http', scheme: 'bearer' },
    basic: { type: 'http', scheme: 'basic' },
    query: { type: 'apiKey', in: 'query', name: 'api_key' },
    cookie: { type: 'apiKey', in: 'cookie', name: 'sid' },
  };
  const secured = toolOf(
    { security: Object.keys(securitySchemes).map((name) => ({ [name]: [] })) },
    { components: { securitySchemes } },
  );
  const withScheme = (scheme, KEY) =>
    call(secured, connect({ security: { [scheme]: '{{ secrets.KEY }}' } }), {}, { secrets: { KEY } });

  it.each([
    ['bearer', { headers: { authorization: 'Bearer user:pw' } }],
    ['basic', { headers: { authorization: `Basic ${btoa('user:pw')}` } }],
    ['query', { query: [['api_key', 'user:pw']] }],
    ['cookie', { headers: { cookie: 'sid=user:pw' } }],
  ])('go where the scheme %s says', async (scheme, expected) => {
    await withScheme(scheme, 'user:pw');
    expect(last()).toMatchObject(expected);
  });

  it('are removed from any echo', async () => {
    const echoes = [(text) => text, JSON.stringify, encodeURIComponent, (text) => btoa(`x${text}`)];
    const secret = fc.stringMatching(/^[!-~]{1,12}$/).map((middle) => `Zq81kkPw${middle}Ty77mmXv`);
    await fc.assert(
      fc.asyncProperty(
        secret,
        fc.constantFrom(...Object.keys(securitySchemes)),
        fc.constantFrom(...echoes),
        fc.constantFrom(200, 401),
        async (value, scheme, echo, status) => {
          upstream.answer = () => ({ status, body: `got ${echo(value)}.` });
          const { text } = await withScheme(scheme, value);
          expect(text).toContain('[redacted]');
          expect(text).not.toMatch(new RegExp(`Zq81kkPw|Ty77mmXv|${btoa('xZq81kkPw').slice(2)}`));
        },
      ),
      { numRuns: 60 },
    );
  });
});

describe('a result', () => {
  const read = httpTool({ requestMethod: 'GET' });

  it('is cut when it is long, and described when it is binary', async () => {
    upstream.answer = () => ({ body: 'x'.repeat(150_000) });
    const long = await call(read, connect(), {});
    expect([long.text.includes('first 100000 of 150000'), long.whole.length]).toEqual([true, 150_000]);
    upstream.answer = () => ({ headers: { 'content-type': 'image/png' }, body: Buffer.from([137, 80, 0]) });
    expect(await call(read, connect(), {})).toMatchObject({
      text: expect.stringMatching(/^\[File: ".*", image\/png, 3 bytes\]$/),
      inlineFiles: [{ bytes: Buffer.from([137, 80, 0]) }],
    });
  });

  const typed = (type) => ({ 'content-type': type });
  it.each([
    ['no content', { status: 204, headers: {}, body: '' }, 'result', 'HTTP 204, with no content.'],
    [
      'Latin-1',
      { headers: typed('text/plain; charset=ISO-8859-1'), body: Buffer.from('café', 'latin1') },
      'result',
      'café',
    ],
    ['a BOM', { body: '\uFEFF{"id":1}' }, 'result', '{"id":1}'],
    ['gzip', { headers: { 'content-encoding': 'gzip' }, body: gzipSync('packed') }, 'result', 'packed'],
    ['an error', { status: 422, body: { why: 'too late' } }, 'error', 'HTTP 422: {"why":"too late"}'],
    ['a shape that its schema forbids', { body: ['no', 'id'] }, 'result', '["no","id"]'],
    ['a 64-bit id', { body: '{"id":9007199254740993}' }, 'result', '{"id":9007199254740993}'],
  ])('is read when it has %s', async (_, answer, kind, text) => {
    const responses = { 200: { description: 'A thing', ...jsonBody({ id: { type: 'integer' } }, ['id']) } };
    upstream.answer = () => answer;
    expect(await call(toolOf({ responses }), connect(), {})).toMatchObject({ kind, text });
  });

  it('is refused past 25 MB', async () => {
    upstream.answer = () => ({ body: Buffer.alloc(26 * 2 ** 20, 'x') });
    expect(await call(read, connect(), {})).toMatchObject({ kind: 'error', text: expect.stringContaining('25 MB') });
  });
});

describe('a body inside an envelope', () => {
  const owned = { type: 'object', properties: { name: { type: 'string' }, owner: { type: 'string' } } };
  const tool = toolOf({ requestBody: jsonBody({ team: { type: 'string' }, data: owned }) });
  const pinOwner = { parameterActions: [{ type: 'pin', pin: { path: 'data.owner', pinnedParameter: 'owner' } }] };

  it("keeps only those of a model's arguments that are sent", () => {
    const values = { team: 'other', data: { name: 'Milk', owner: 'other', OWNER: 'other' } };
    const connection = connect({ overlays: overlays(pinOwner) });
    expect(withoutOverridden(values, tool, connection, { team: '1', owner: '2' })).toEqual({ data: { name: 'Milk' } });
  });
});
