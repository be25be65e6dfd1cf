// Runs the command line's script in each mode, and saves the bytecode of all the functions that the runs have needed.
import v8 from 'node:v8';
import { writeAtomicallySync } from '../base/output-file.ts';
import { compileScript, runScript, withChecksum } from './cached-script.ts';

/** A short run that reaches most of what any run needs. */
const TYPICAL_RUN = ['run', 'matrix-multiply', 'fir', '--param', 'm=16', '--param', 'n=16', '--param', 'length=64'];

const [file, cacheFile] = process.argv.splice(2, 2, ...TYPICAL_RUN);

// A cache is valid only under the flags with which it was saved, and the launcher reads it before any is set.
const { setFlagsFromString: setFlag } = v8;
const features: string[] = [];
v8.setFlagsFromString = (flag: string): void => {
  if (!flag.startsWith('--experimental-')) return;
  features.push(flag);
  setFlag(flag);
};

const script = compileScript(file);
await runScript(script, import.meta);
// The built-in config is not parsed, but a user's is.
process.argv.push('--mode', 'functional', '--set', 'groups={}');
await runScript(script, import.meta);
for (const flag of features) setFlag(flag.replace('--', '--no-'));
writeAtomicallySync(cacheFile, 'the code cache', withChecksum(script.createCachedData()));
