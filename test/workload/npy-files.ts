/** A .npy file as numpy.save lays it out. */
export function npyFile(descr: string, shape: string, data: ArrayBufferView, { version = 1, fortran = false } = {}) {
  const prefix = Buffer.alloc(version === 1 ? 10 : 12);
  const fields = `{'descr': '${descr}', 'fortran_order': ${fortran ? 'True' : 'False'}, 'shape': (${shape}), }`;
  const header = `${fields.padEnd(128 - prefix.length - 1)}\n`;
  prefix.write('\x93NUMPY', 'latin1');
  prefix[6] = version;
  prefix.writeUInt16LE(header.length, 8);
  return Buffer.concat([prefix, Buffer.from(header), Buffer.from(data.buffer)]);
}
