// Each release has a folder here. It holds files as users write them, and in written/ what that release made of them.
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gcnsim } from '../support/cli.ts';

export const releases = readdirSync(import.meta.dirname).filter((name) => /^\d+\.\d+\.\d+$/.test(name));

export const releaseFolder = (release: string) => join(import.meta.dirname, release);

/** The output of a command that must succeed. */
export function succeed(cwd: string, command: string) {
  const { status, stdout, stderr } = gcnsim(command.split(' '), { cwd });
  if (status !== 0) throw new Error(`gcnsim ${command} ended with ${status}:\n${stdout}${stderr}`);
  return stdout;
}

export const RUN_WORKLOAD = 'run workload.yaml --config config.yaml';

export function storeWrittenFiles(release: string) {
  const copy = mkdtempSync(join(tmpdir(), 'gcnsim-'));
  cpSync(releaseFolder(release), copy, { recursive: true });
  const written = join(copy, 'written');
  mkdirSync(written);
  const traces = '--trace written/trace.pb --trace written/trace.jsonl --trace-component cu';
  succeed(copy, `run vector-add --param length=64 --set cu.count=1 ${traces}`);
  succeed(copy, `${RUN_WORKLOAD} --checkpoint written/checkpoint --checkpoint-at 2`);
  writeFileSync(join(written, 'config.yaml'), succeed(copy, 'config show config.yaml').replace(copy, '..'));
  succeed(copy, 'sweep sweep.yaml --out written/sweep');
  for (const name of readdirSync(written, { recursive: true, encoding: 'utf8' })) {
    const file = join(written, name);
    if (name.endsWith('task.json')) writeFileSync(file, readFileSync(file, 'utf8').replaceAll(copy, '.'));
    // These are only for people to read.
    if (/\.(html|txt)$/.test(name)) rmSync(file);
  }
  cpSync(written, join(releaseFolder(release), 'written'), { recursive: true });
  rmSync(copy, { recursive: true });
}
