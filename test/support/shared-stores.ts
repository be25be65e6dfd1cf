import { thisThread } from '../../src/base/worker-thread.ts';

const MOST_IN_A_ROW = 31;
const MOST_GROWTH_BYTES = 2 ** 29;

/**
 * V8 answers each new store with a full collection, unless the store is shared memory, as the command line's is. That
 * would be a third of the tests' time. So most of their stores are shared. Now and then one is not, which frees the
 * others, and keeps the library's kind of store under test.
 */
export function shareMostStores() {
  let inARow = MOST_IN_A_ROW;
  let leastBytes = Infinity;
  Object.defineProperty(thisThread, 'sharesNextStore', {
    get() {
      const residentBytes = process.memoryUsage.rss();
      leastBytes = Math.min(leastBytes, residentBytes);
      if (inARow++ < MOST_IN_A_ROW && residentBytes - leastBytes < MOST_GROWTH_BYTES) return true;
      [inARow, leastBytes] = [0, Infinity];
      return false;
    },
    set() {},
  });
}
