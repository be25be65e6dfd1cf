timeout: 60000
reporter: ./test/support/reporter.mjs
# These about halve the processor time of the tests. None changes how a kernel runs.
node-option:
  - import=./test/support/set-up-node.mjs
  # A simulation reserves 16 GiB. V8 answers a reservation of half its heap limit with its most thorough collection.
  - max-old-space-size=131072
  # Some simulations still start a collection, which should discard neither the young generation nor unused code.
  - min-semi-space-size=32
  - max-semi-space-size=32
  - no-flush-bytecode
  - no-allocation-site-pretenuring
  # The other cores have tests of their own.
  - single-threaded-gc
