formatVersion: 1
extends: r9nano
description: 2 GPUs of 3 dies each. A die has its own clock and L2, and the 8 compute units do not divide evenly
gpus: 2

groups:
  die: { count: 3, clock: 1500MHz }

components:
  cu: { in: die, count: 8 }
  l1s: { in: die, countEach: ceil(cu.count / 2) }
  l1i: { in: die, countEach: ceil(cu.count / 2) }
  l2tlb: { in: die }
  walker: { in: die }
  crossbar: { in: die }
  l2: { in: die, size: 1MiB, invalidateAt: agent, writeBackAt: agent }
  fabric: { use: crossbar, upperBytesPerCycle: 256, lowerBytesPerCycle: 512 }

disconnect:
  - l2.lower -> dram.upper
  - rdma.lower -> crossbar.upper

connections:
  - { connect: l2.lower -> fabric.upper, latency: 20ns }
  - rdma.lower -> fabric.upper
  - fabric.lower -> dram.upper
