import { closeSync, fstatSync } from 'node:fs';
import { isatty } from 'node:tty';
import { writeWhole } from '../../base/output-file.ts';
import { ExitCode } from './exit-code.ts';

type StandardStream = typeof process.stdout | typeof process.stderr;

let hasWorkToSave = false;

/** From now on the command goes on to its end, even if nobody takes what it prints. */
export function outliveReaders(): void {
  hasWorkToSave = true;
}

/** Node writes to a file with one call, and drops in silence whatever that call leaves over. */
function finishShortWrites(stream: StandardStream, onError: (error: Error) => void): void {
  const status = fstatSync(stream.fd);
  if (stream.isTTY || !(status.isFile() || status.isCharacterDevice())) return;
  let hasFailed = false;
  // oxlint-disable-next-line no-underscore-dangle -- Node's name for it.
  stream._write = (chunk: Uint8Array, _encoding, done): void => {
    try {
      if (!hasFailed) writeWhole(stream.fd, chunk);
    } catch (error) {
      hasFailed = true;
      onError(error as Error);
    }
    done();
  };
}

/** Makes a failed write to standard output or error show in the exit code, without costing the other outputs. */
export function guardStandardStreams(): void {
  const failed = new Set<StandardStream>();
  for (const stream of [process.stdout, process.stderr]) {
    const onError = (error: NodeJS.ErrnoException): void => {
      // A reader such as `head` may leave early, which is no failure.
      if (error.code !== 'EPIPE' && !failed.has(stream)) {
        failed.add(stream);
        if (stream === process.stdout)
          console.error(`Cannot write to standard output (${error.message.split(',')[0]}).`);
      }
      if (error.code === 'EPIPE' && stream === process.stdout && !hasWorkToSave) process.exit();
    };
    stream.on('error', onError);
    finishShortWrites(stream, onError);
  }
  const terminals = [0, 1, 2].filter(isatty);
  process.on('exit', (code: number) => {
    // Node aborts if it cannot restore the settings of a terminal, as of one that has hung up. It skips closed ones.
    for (const descriptor of terminals) if (!isatty(descriptor)) closeSync(descriptor);
    if (failed.size > 0) process.exitCode = Math.max(code, ExitCode.outputFailed);
  });
}
