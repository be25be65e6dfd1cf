import { setFlagsFromString } from 'node:v8';

/**
 * These hold for the whole process, so the command line and the tests set them, and never the library.
 * docs/internals/architecture.md has what each gains, and why it is safe.
 */
export function tuneV8(): void {
  // Translated code checks each address against its own allocation, which is stricter than V8's check of the store.
  setFlagsFromString('--no-wasm-bounds-checks');
  // Translated code never recurses, and runs on a budget.
  setFlagsFromString('--no-wasm-stack-checks');
  // Ports see more kinds of message than the four for which V8 keeps a property access fast by default.
  setFlagsFromString('--max-valid-polymorphic-map-count=24');
  // Messages in flight survive the collections of a small young generation, so let it grow at once.
  setFlagsFromString('--semi-space-growth-factor=16');
  // V8 takes a burst of survivors as a sign to allocate their like in the old generation, which slows the whole run.
  setFlagsFromString('--no-allocation-site-pretenuring');
  // Waking the collector's helper threads costs more than they save.
  setFlagsFromString('--no-parallel-scavenge');
  // By default V8 spends much of a short run on optimising what only start-up needs. Later versions lack the flag.
  if (process.versions.node.startsWith('20.')) setFlagsFromString('--interrupt-budget=500000');
}
