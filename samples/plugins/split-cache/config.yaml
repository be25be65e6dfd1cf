extends: r9nano
description: An R9 Nano whose vector L1s keep one of their four ways for private data
plugins: [./split-cache.ts]
components:
  l1v: { use: split-cache, sets: 64, ways: 3, privateWays: 1 }
