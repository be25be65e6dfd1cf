import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { InputError } from '../../src/base/errors.ts';
import { packagePath } from '../../src/base/package-root.ts';
import type { Mode } from './cases.ts';
import { measureProgram, type Measurement } from './measure.ts';

/** Gives MGPUSim's figures for one of its workloads. */
export type Peer = (sample: string, mode: Mode) => Promise<Measurement>;

function recordOf(sample: string, mode: Mode) {
  const lines = readFileSync(packagePath('test', 'bench', 'mgpusim-speed.csv'), 'utf8').split('\n');
  const [, , command, instructions, cpuSeconds] = lines
    .find((line) => line.startsWith(`${sample},${mode},`))!
    .split(',');
  const [program, ...args] = command.split(' ');
  return { program, args, instructions: Number(instructions), cpuSeconds: Number(cpuSeconds) };
}

export const recordedPeer: Peer = async (sample, mode) => {
  const { instructions, cpuSeconds } = recordOf(sample, mode);
  return { instructions, cpuSeconds };
};

/** `go build -o DIR` leaves DIR/fir, and `go build` in each sample's folder leaves DIR/fir/fir. */
function findProgram(folder: string, name: string) {
  const direct = resolve(folder, name);
  const path = statSync(direct, { throwIfNoEntry: false })?.isDirectory() ? resolve(direct, name) : direct;
  if (statSync(path, { throwIfNoEntry: false })?.isFile()) return path;
  throw new InputError(`--peer: there is no program ${path}. Build MGPUSim's samples into ${folder}.`);
}

/** A command always executes the same instructions, so their count is the recorded one. */
export function measuredPeer(folder: string, samples: string[]): Peer {
  const paths = new Map(samples.map((sample) => [sample, findProgram(folder, recordOf(sample, 'timing').program)]));
  return async (sample, mode) => {
    const { args, instructions } = recordOf(sample, mode);
    // Its web monitor would otherwise listen on a port.
    return { instructions, ...(await measureProgram([paths.get(sample)!, ...args, '-disable-rtm'])) };
  };
}
