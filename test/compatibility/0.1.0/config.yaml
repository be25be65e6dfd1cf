formatVersion: 1
name: stored
description: Every construct of the config language
extends: r9nano
plugins: [./bimodal.ts]
target: gfx803
gpus: 2
seed: 7
clock: 800MHz
memory: 1GiB
host: { callTime: 40ns, launchTime: 1.5us }
groups:
  die: { count: 1, clock: 1200 MHz }
components:
  cu: { in: die, count: 2, scheduler: round-robin }
  l1s: { in: die, countEach: ceil(cu.count / 2) }
  l1i: { in: die }
  l1v: { size: 32k, replacement: { use: bimodal, epsilon: 0.5 } }
  l2: { size: 1MiB, split: { size: 1KiB }, replacement: fifo }
  l3: { use: cache, between: [l2, dram], size: 2MiB }
disconnect: [cu.lds -> lds.access]
connections:
  - cu.lds -> lds.access
  - { connect: 'gpu[a].rdma.out -> gpu[b].rdma.in', where: a != b, latency: 200ns, capacity: 16 }
