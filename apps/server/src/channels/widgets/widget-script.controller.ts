import { hash } from 'node:crypto';
import { readFileSync, readdirSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { Controller, Get, NotFoundException, Param, Req, Res } from '@nestjs/common';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Public } from '../../platform/http/route';

const PANEL = /^panel-[\w-]+\.js$/;

function scriptAt(path: string) {
  const plain = readFileSync(new URL(path, import.meta.url));
  return { plain, zipped: gzipSync(plain), etag: `W/"${hash('sha256', plain, 'base64url')}"` };
}

type Script = ReturnType<typeof scriptAt>;

function send({ plain, zipped, etag }: Script, caching: string, { headers }: FastifyRequest, reply: FastifyReply) {
  void reply.type('text/javascript; charset=utf-8').headers({
    etag,
    vary: 'Accept-Encoding',
    'cache-control': caching,
    'access-control-allow-origin': '*',
    'cross-origin-resource-policy': 'cross-origin',
    'x-content-type-options': 'nosniff',
  });
  if (headers['if-none-match'] === etag) void reply.status(304).send();
  else if (headers['accept-encoding']?.includes('gzip')) void reply.header('content-encoding', 'gzip').send(zipped);
  else void reply.send(plain);
}

/** The script that sites embed, and the panel that it loads, whose name holds the hash of its content. */
@Controller()
export class WidgetScriptController {
  private readonly loader = scriptAt('widget.js');
  private readonly panelName = readdirSync(new URL('widget', import.meta.url)).find((name) => PANEL.test(name))!;
  private readonly panel = scriptAt(`widget/${this.panelName}`);

  @Get('widget.js')
  @Public()
  serveLoader(@Req() request: FastifyRequest, @Res() reply: FastifyReply): void {
    send(this.loader, 'public, max-age=300', request, reply);
  }

  /** A page that was open during an upgrade asks for another release's panel. It gets this one, but not to keep. */
  @Get('widget/:name')
  @Public()
  servePanel(@Param('name') name: string, @Req() request: FastifyRequest, @Res() reply: FastifyReply): void {
    if (!PANEL.test(name)) throw new NotFoundException();
    send(this.panel, name === this.panelName ? 'public, max-age=31536000, immutable' : 'no-store', request, reply);
  }
}
