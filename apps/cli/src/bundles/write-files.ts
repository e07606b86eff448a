import { lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CliError } from '../terminal';
import { someOf } from '../words';

/** Writes all of the files or none, and replaces nothing. */
export function writeNewFiles(folder: string, files: Map<string, string | Buffer>): void {
  const written: string[] = [];
  try {
    const taken = [...files.keys()].filter((name) => lstatSync(join(folder, name), { throwIfNoEntry: false }));
    if (taken.length > 0)
      throw new CliError(`Nothing was written, since ${folder} has ${someOf(taken)}. Name another folder.`, 2);
    for (const [name, content] of files) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), content, { flag: 'wx' });
      written.push(join(folder, name));
    }
  } catch (error) {
    for (const path of written) rmSync(path);
    const { code, path = folder } = error as NodeJS.ErrnoException;
    throw code ? new CliError(`Cannot write ${path} (${code}). Nothing was written.`, 2) : error;
  }
}
