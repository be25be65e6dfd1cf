import protobuf from 'protobufjs/minimal.js';

// Protobuf's wire types.
export const VARINT = 0;
export const FIXED_64 = 1;
export const LENGTH_DELIMITED = 2;

export function tag(fieldNumber: number, wireType: number): number {
  return (fieldNumber << 3) | wireType;
}

export function textField(fieldTag: number, text: string): Uint8Array {
  return protobuf.Writer.create().uint32(fieldTag).string(text).finish();
}

export function wholeField(fieldTag: number, value: number): Uint8Array {
  return protobuf.Writer.create().uint32(fieldTag).uint32(value).finish();
}

export function nestedField(fieldTag: number, ...fields: readonly Uint8Array[]): Uint8Array {
  return protobuf.Writer.create().uint32(fieldTag).bytes(Buffer.concat(fields)).finish();
}
