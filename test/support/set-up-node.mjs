// Runs first in each of mocha's processes. The flags for V8's heap are in .mocharc.yaml, since they must come sooner.
import { register } from 'node:module';

register('./typescript-loader.mjs', import.meta.url);
process.setSourceMapsEnabled(true);

// Where Node can require() an ES module, mocha tries that first. It bypasses the loader, so that `gcnsim` resolves to
// dist/ and a test gets two copies of every class. It also hides why a test file failed to load.
Object.defineProperty(process.features, 'require_module', { value: false });

// Kernels run under the flags that the command line gives its users.
(await import('../../src/cli/tune-v8.ts')).tuneV8();

(await import('./shared-stores.ts')).shareMostStores();
