// Converts a document once for each line of input: with @ivotoby/openapi-mcp-server, or with the module that is named.
import { readFile } from 'node:fs/promises';
import { createInterface } from 'node:readline';

const [path, module] = process.argv.slice(2);
const { OpenAPISpecLoader, importOpenApi } = await import(module ?? '@ivotoby/openapi-mcp-server');

async function countTools() {
  if (importOpenApi) return importOpenApi(await readFile(path)).tools.length;
  const loader = new OpenAPISpecLoader({ verbose: false });
  return loader.parseOpenAPISpec(await loader.loadOpenAPISpec(path, 'file')).size;
}

for await (const _ of createInterface(process.stdin)) {
  const start = performance.now();
  const tools = await countTools();
  console.log(JSON.stringify({ ms: performance.now() - start, tools }));
}
