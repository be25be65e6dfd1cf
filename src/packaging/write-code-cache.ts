// Runs the command line's script once, and saves the bytecode of all the functions that the run has needed.
import v8 from 'node:v8';
import { writeAtomicallySync } from '../base/output-file.ts';
import { codeCacheOf, compileScript, runScript, withChecksum } from './cached-script.ts';

const [file] = process.argv.splice(2, 1);

// A cache is valid only under the flags with which it was saved, and the launcher reads it before any is set.
const { setFlagsFromString: setFlag } = v8;
const features: string[] = [];
v8.setFlagsFromString = (flag: string): void => {
  if (!flag.startsWith('--experimental-')) return;
  features.push(flag);
  setFlag(flag);
};

const script = compileScript(file);
await runScript(script, { ...import.meta, url: new URL('../../dist/cli.js', import.meta.url).href });
for (const flag of features) setFlag(flag.replace('--', '--no-'));
writeAtomicallySync(codeCacheOf(file), 'the code cache', withChecksum(script.createCachedData()));
