// Preloaded, it makes the folder named `full` a disk with FULL_DISK_BYTES of room for each file. As on a real disk, the
// write that reaches the end is short, and the next one fails.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { resolve } from 'node:path';

const { openSync, writeSync } = fs;
const roomByDescriptor = new Map();

fs.openSync = (path, ...rest) => {
  const descriptor = openSync(path, ...rest);
  if (resolve(String(path)).includes('/full/')) roomByDescriptor.set(descriptor, Number(process.env.FULL_DISK_BYTES));
  else roomByDescriptor.delete(descriptor);
  return descriptor;
};

fs.writeSync = (descriptor, data, ...rest) => {
  const room = roomByDescriptor.get(descriptor);
  if (room === undefined) return writeSync(descriptor, data, ...rest);
  if (room === 0) throw Object.assign(new Error('ENOSPC: no space left on device, write'), { code: 'ENOSPC' });
  const written = writeSync(descriptor, data.subarray(0, room));
  roomByDescriptor.set(descriptor, room - written);
  return written;
};
syncBuiltinESMExports();
