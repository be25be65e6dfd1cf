import type { SourceValue } from './source.ts';

/** Check it before the other keys, since a later version's would be unknown. A file without one has version 1. */
export function checkFormatVersion(root: SourceValue, readable: number): void {
  const version = root.entries().get('formatVersion');
  if (version && Number(version.text) !== readable) {
    version.fail(`this gcnsim reads version ${readable}, not ${version.text}. A newer one may read it`);
  }
}
