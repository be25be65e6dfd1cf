import { subscribe } from 'node:diagnostics_channel';
import { setFlagsFromString } from 'node:v8';
import { MANY_LAUNCHES_CHANNEL } from '../runtime/platform/many-launches.ts';

/** These hold for the whole process, so only the command line sets them, and never the library. */
export function tuneV8(): void {
  // Translated code checks every address that a kernel forms, and runs on a budget, so V8's checks only cost time.
  setFlagsFromString('--no-wasm-bounds-checks');
  setFlagsFromString('--no-wasm-stack-checks');
  // Ports see more kinds of message than the four for which V8 keeps a property access fast by default.
  setFlagsFromString('--max-valid-polymorphic-map-count=24');
  // Messages in flight survive the collections of a small young generation, so let it grow at once.
  setFlagsFromString('--semi-space-growth-factor=16');
  // V8 takes a burst of survivors as a sign to allocate their like in the old generation, which slows the whole run.
  setFlagsFromString('--no-allocation-site-pretenuring');
  // Waking the collector's helper threads costs more than they save.
  setFlagsFromString('--no-parallel-scavenge');
  // V8 lets the heap grow to four times what is live before it collects. A short run is the faster for that.
  subscribe(MANY_LAUNCHES_CHANNEL, () => setFlagsFromString('--heap-growing-percent=40'));
  // By default V8 spends a fifth of a short run on optimising what only start-up needs. Later versions lack the flag.
  if (process.versions.node.startsWith('20.')) setFlagsFromString('--interrupt-budget=500000');
}
