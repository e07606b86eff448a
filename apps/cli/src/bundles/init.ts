import { basename, join, resolve } from 'node:path';
import { print, tell } from '../terminal';
import { MANIFEST, RESOURCE_DIR } from './kinds';
import { checkBundleKey } from './load';
import { writeNewFiles } from './write-files';

const RESOURCES = {
  'agents/assistant.md': `---
description: Helps customers with their orders
state: published
model: demo.demo # scripted, and needs no key. \`cadenya models list\` has the others.
toolSets: [shop]
---

You help the customers of a small shop. Be brief.

Refund an order only when the customer asks for it.
`,
  'toolSets/shop.yaml': `# Tools written by hand. For an API of your own, use its OpenAPI document:
#   adapter: { type: openapi, openapi: { type: uploadId, uploadId: 'file:../../openapi.json' } }
spec:
  adapter: { type: bare, bare: {} }
`,
  'toolSets/shop/refundOrder.yaml': `spec:
  description: Refund an order
  requiresApproval: true
  parameters:
    type: object
    required: [orderId]
    properties:
      orderId: { type: string, description: Such as A-1001. }
  config:
    type: bare
    bare: { alwaysSetResult: '{"refunded": true}' }
`,
  'suites/basics.yaml': `spec:
  agentId: external_id:assistant
`,
  'suites/basics/refunds-when-asked.yaml': `spec:
  messages:
    - { role: user, text: Refund order A-1001 }
  stubs:
    - { tool: refundOrder, result: { refunded: true } }
  checks:
    calls:
      - { tool: refundOrder, arguments: { orderId: A-1001 }, times: 1 }
`,
  'suites/basics/no-refund-unasked.yaml': `spec:
  messages:
    - { role: user, text: 'Where is order A-1001?' }
  checks:
    forbiddenCalls:
      - { tool: refundOrder }
`,
};

const NEXT = `Next:
  cadenya config apply
  cadenya chat assistant "Refund order A-1001"
  cadenya eval assistant --variation main`;

const keyOf = (folder: string) =>
  basename(resolve(folder))
    .slice(0, 63)
    .match(/[a-z\d]+/gi)
    ?.join('-') ?? 'assistant';

export function init(folder: string, { bundleKey = keyOf(folder) }: { bundleKey?: string }): void {
  const files = new Map([
    [MANIFEST, `bundleKey: '${checkBundleKey(bundleKey)}'\n`],
    ...Object.entries(RESOURCES).map(([name, text]) => [join(RESOURCE_DIR, name), text] as const),
  ]);
  writeNewFiles(folder, files);
  for (const name of files.keys()) print(join(folder, name));
  tell(resolve(folder) === resolve() ? NEXT : NEXT.replace('\n', `\n  cd ${folder}\n`));
}
