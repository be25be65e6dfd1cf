formatVersion: 1
workloads:
  - { sample: vector-add, params: { length: 64 } }
config: r9nano
vary:
  cu.count: [1]
variants:
  slow: { clock: 500MHz }
  stock: {}
baseline: stock
flags: [--max-instructions, 1e6]
