import type { ToolScript } from '@cadenya/contract';
import { objectAt } from '@cadenya/contract/json';
import { type Fields, isFields } from '../input';

/** A tool's script as its file has it, which may be anything. */
export function scriptIn({ config }: Fields): Fields | undefined {
  const { script } = objectAt(objectAt(config).bare);
  return isFields(script) ? script : undefined;
}

/** What the server would find wrong with the code of these scripts, each after the name of its file. */
export async function problemsInScripts(scripts: { file: string; script: ToolScript }[]): Promise<string[]> {
  if (scripts.length === 0) return [];
  const { Sandbox } = await import('@cadenya/tools/code');
  const [sandbox, problems] = [new Sandbox(), [] as string[]];
  try {
    for (const { file, script } of scripts) {
      const problem = await sandbox.check(script.code, script.tools?.map(({ name, as = name }) => as) ?? []);
      if (problem) problems.push(`${file}: ${problem}`);
    }
    return problems;
  } finally {
    await sandbox.close();
  }
}
