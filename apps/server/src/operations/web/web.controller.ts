import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { openApiDocument } from '@cadenya/contract';
import { Controller, Get, Header, NotFoundException, Param, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Cache } from '../../platform/database/cache';
import { Public } from '../../platform/http/route';
import { PublicAddress } from '../../platform/settings/public-address';
import { Settings } from '../../platform/settings/settings';
import { agentGuide } from './agent-guide';

const TYPES: Record<string, string> = {
  js: 'text/javascript; charset=utf-8',
  css: 'text/css; charset=utf-8',
  svg: 'image/svg+xml',
};
const NOT_PAGES = /^\/((v1|api|assets|widget\.js|\.well-known)([/?]|$)|widgets\/[^?])/;

/** No inline script, nothing from another origin, and no framing. The nonce is for the styles that Mantine writes. */
const policy = (nonce: string) =>
  `default-src 'none'; script-src 'self'; style-src 'self' 'nonce-${nonce}'; connect-src 'self'; ` +
  "img-src 'self' data:; base-uri 'self'; form-action 'self'; frame-ancestors 'none'";

/** The console, and what describes the API. */
@Controller()
export class WebController {
  private readonly files = new Cache<{ plain: Buffer; zipped: Buffer }>(200);
  private description?: Buffer;

  constructor(
    private readonly address: PublicAddress,
    private readonly settings: Settings,
  ) {}

  @Get('auth.md')
  @Public()
  @Header('content-type', 'text/markdown; charset=utf-8')
  guide() {
    return agentGuide(this.address.url, this.settings);
  }

  @Get('openapi.json')
  @Public()
  @Header('content-type', 'application/json')
  openApi() {
    this.description ??= Buffer.from(JSON.stringify({ ...openApiDocument(), servers: [{ url: this.address.url }] }));
    return this.description;
  }

  @Get('assets/:name')
  @Public()
  async asset(@Param('name') name: string, @Req() request: FastifyRequest, @Res() reply: FastifyReply) {
    const type = TYPES[/^[\w-]+\.(js|css|svg)$/.exec(name)?.[1] ?? ''];
    if (!type) throw new NotFoundException();
    const { plain, zipped } = await this.file(`assets/${name}`);
    const takesGzip = /\bgzip\b/.test(request.headers['accept-encoding'] ?? '');
    void reply
      .headers({
        'content-type': type,
        // A file's name holds the hash of its content.
        'cache-control': 'public, max-age=31536000, immutable',
        'x-content-type-options': 'nosniff',
        vary: 'accept-encoding',
        ...(takesGzip && { 'content-encoding': 'gzip' }),
      })
      .send(takesGzip ? zipped : plain);
  }

  /** The console routes in the browser, so any address that a browser asks for is its one page. */
  @Get('*')
  @Public()
  async page(@Req() { url, headers }: FastifyRequest, @Res() reply: FastifyReply) {
    if (NOT_PAGES.test(url) || (url !== '/' && !headers.accept?.includes('text/html'))) throw new NotFoundException();
    const nonce = randomBytes(16).toString('base64');
    const base = new URL(`${this.address.url}/`).pathname;
    const html = (await this.file('index.html')).plain.toString();
    void reply
      .headers({
        'content-type': 'text/html; charset=utf-8',
        'content-security-policy': policy(nonce),
        'cache-control': 'no-store',
        'referrer-policy': 'no-referrer',
        'x-content-type-options': 'nosniff',
      })
      .send(html.replace('__NONCE__', nonce).replace('__BASE__', () => base));
  }

  private file(path: string) {
    return this.files.get(path, async () => {
      const plain = await readFile(new URL(`console/${path}`, import.meta.url)).catch(() => {
        throw new NotFoundException();
      });
      return { plain, zipped: await promisify(gzip)(plain) };
    });
  }
}
