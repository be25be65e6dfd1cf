import { setFlagsFromString } from 'node:v8';

const SHORT_RUN_MS = 300;
const NO_EARLY_COLLECTION_MS = 1000;

/**
 * These hold for the whole process, so the command line and the tests set them, and never the library.
 * docs/internals/architecture.md has what each gains, and why it is safe.
 */
export function tuneV8(): void {
  // Node's own modules lose their code cache once a flag has changed.
  for (const name of ['perf_hooks', 'timers/promises']) process.getBuiltinModule(name);
  // Translated code checks each address against its own allocation, which is stricter than V8's check of the store.
  setFlagsFromString('--no-wasm-bounds-checks');
  // Translated code never recurses, and runs on a budget.
  setFlagsFromString('--no-wasm-stack-checks');
  // Ports see more kinds of message than the four for which V8 keeps a property access fast by default.
  setFlagsFromString('--max-valid-polymorphic-map-count=24');
  // Messages in flight survive the collections of a small young generation, so let it grow at once. A short run
  // would only take more memory for any growth.
  setFlagsFromString('--semi-space-growth-factor=1');
  setTimeout(() => setFlagsFromString('--semi-space-growth-factor=16'), SHORT_RUN_MS).unref();
  // V8 takes a burst of survivors as a sign to allocate their like in the old generation, which slows the whole run.
  setFlagsFromString('--no-allocation-site-pretenuring');
  // Waking the collector's helper threads costs more than they save.
  setFlagsFromString('--no-parallel-scavenge');
  // The simulator's loops are short, so a copy of each first round only gives V8 more to compile.
  setFlagsFromString('--no-turbo-loop-peeling');
  // By default V8 spends much of a short run on optimising what only start-up needs. Later versions lack these flags.
  if (!process.versions.node.startsWith('20.')) return;
  setFlagsFromString('--interrupt-budget=500000');
  setFlagsFromString('--ticks-before-optimization=1');
  // V8 starts a full collection in a task, well before the heap is at its limit. A short run would end without one.
  setFlagsFromString('--no-incremental-marking-task');
  // The first limit is only a few MiB away. With a soft trigger and no hard one, the heap may outgrow it by 32 MiB.
  setFlagsFromString('--incremental-marking-soft-trigger=1');
  setTimeout(() => {
    setFlagsFromString('--incremental-marking-soft-trigger=0');
    setFlagsFromString('--incremental-marking-task');
  }, NO_EARLY_COLLECTION_MS).unref();
}
