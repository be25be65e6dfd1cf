/** A C++ name is mangled as its length, then itself, then its parameters' types. */
export function isMangledAs(symbol: string, name: string): boolean {
  return symbol.startsWith('_Z') && symbol.includes(`${name.length}${name}`);
}
