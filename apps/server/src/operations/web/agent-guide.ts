import { SHOP_PATH } from '../../catalog/sample-shop/sample-shop';
import type { Settings } from '../../platform/settings/settings';

const shell = (...lines: string[]) => ['```sh', ...lines, '```'].join('\n');

const onThisServer = (url: string, isOpen: boolean) =>
  isOpen
    ? `To use the server at ${url} instead, give \`--base-url ${url}\` in place of \`--allow\`. Until the claim, its tools
reach only the sample API, whose document is ${url}${SHOP_PATH}/openapi.json.`
    : `The server at ${url} makes no temporary workspaces for others. To use it, have your user run
\`cadenya auth login --base-url ${url}\`, or set \`CADENYA_BASE_URL\` and \`CADENYA_API_KEY\`, and go to step 2.`;

/** What `/auth.md` says. A test runs its commands. */
export const agentGuide = (url: string, { env }: Settings) => `# Cadenya for coding agents

Cadenya runs an agent's model-and-tools loop against an API. These steps take you from no account to a running
objective with the \`cadenya\` command. Run them in your user's project folder.

## 1. Get a workspace

${shell('cadenya workspaces create --temporary --allow localhost:3000 --display json')}

With no server configured, this starts a local one (\`cadenya stop\` ends it). \`--allow\` names the host of your user's
API; tools reach no other until you add it with \`cadenya workspaces allow-hosts <host:port>\`. The key is kept in \`.cadenya/temporary.json\`, which git ignores, and later commands find it
there. Keep \`claimUrl\` for step 5.

${onThisServer(url, env.CADENYA_TEMPORARY_WORKSPACES)}

## 2. Make tools from the API

This uploads a local OpenAPI document. For one on the web, give \`--openapi-url <url>\` in place of \`--openapi-file\`.
Each write will wait for a person's approval. Add \`--no-openapi-tool-approvals-always\` only if they want it not to.

${shell('cadenya tool-sets create --name api --external-id api --openapi-file ./openapi.json --openapi-base-url http://localhost:3000')}

If the answer lists \`info.credentialsNeeded\`, ask your user for a token, pick one scheme from that list, and run
\`printenv TOKEN | cadenya tool-sets update api --secrets TOKEN=- --openapi-security-secrets <scheme>=TOKEN\`.

## 3. Make an agent and run it

${shell(
  'cadenya agents create --name helper --external-id helper --default-variation-name main --default-variation-external-id main --default-variation-model-config-model-id demo.demo --default-variation-assignments toolSetId=api',
  'cadenya agents publish helper',
  'cadenya chat helper "What can you look up?"',
  'cadenya objectives create-and-stream --agent-id helper --external-id first --first-user-message "What can you look up?"',
)}

\`chat\` prints text, and \`create-and-stream\` one JSON event a line. \`demo.demo\` is a script that needs no key: it calls
one tool that fits the message's words, and proposes a write only if that needs approval. It shows that the tools work, and says nothing about your prompt.
\`cadenya objectives list-events first --all\` shows each call's URL, and its result or error.

## 4. Move to a real model

Ask your user which provider key to use. Pass it on standard input, so that it is in no argument list or transcript.

${shell(
  'printenv ANTHROPIC_API_KEY | cadenya ai-provider-keys create --name anthropic --external-id anthropic --provider anthropic --credentials-api-key -',
  'cadenya models list',
  'cadenya agents variations update helper main --model-config-model-id anthropic.<model external id>',
)}

For a model on this machine, such as Ollama, run \`cadenya workspaces allow-hosts localhost:11434\`, and make the key with
\`--provider openai-compatible --config-openai-compatible-base-url http://localhost:11434/v1\`.

## 5. Hand it over

Give \`claimUrl\` to your user and to nobody else: whoever uses it owns the workspace. Do not open it yourself. Unclaimed,
the workspace is erased at \`expiresAt\`. The claim ends your key, so log in afterwards; your user approves in a browser.

${shell('cadenya workspaces claim-status --wait', 'cadenya auth login')}

## When a command fails

| You see | Do |
|---|---|
| Exit code 3, \`TEMPORARY_WORKSPACE_CLAIMED\` | \`cadenya auth login\` |
| Exit code 4, \`TEMPORARY_WORKSPACE_EXPIRED\` | Start again at step 1 |
| \`REQUIRES_CLAIM\` | The feature or the amount needs a claim: go to step 5 |
| HTTP 429 | Wait for the time in \`Retry-After\` |
| Exit code 2 | \`cadenya <command> --help\`, or \`cadenya schema <command>\` for its JSON Schema |

Every route is in ${url}/openapi.json, and for people at ${url}/reference.
`;
