import { setFlagsFromString } from 'node:v8';

/** From here on, what is kept of each launch is most of the heap. */
export const MANY_LAUNCHES = 10_000;

/** V8 lets the heap grow to four times what is live before it collects, which only a short run can afford. */
export function collectGarbageSooner(): void {
  setFlagsFromString('--heap-growing-percent=40');
}
