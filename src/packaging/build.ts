import { chmodSync, rmSync } from 'node:fs';
import { packagePath } from '../base/package-root.ts';
import { bundle } from './bundle.ts';

// Chunks are named after their contents, so old ones would pile up.
if (process.argv.includes('--clean')) rmSync(packagePath('dist'), { recursive: true, force: true });
await bundle();
chmodSync(packagePath('dist', 'cli.js'), 0o755);
