import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };
import { releaseFolder, storeWrittenFiles } from './stored-files.ts';
import { surfaces } from './surface.ts';

for (const [file, linesOf] of Object.entries(surfaces)) {
  writeFileSync(new URL(file, import.meta.url), `${[...new Set(await linesOf())].join('\n')}\n`);
}
// What a release has written is never written again.
if (!existsSync(join(releaseFolder(manifest.version), 'written'))) storeWrittenFiles(manifest.version);
