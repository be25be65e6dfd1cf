# The sources named in comments:
#   ROCm         AMD's "Accelerator and GPU hardware specifications". Its MI8 is the same chip as this card
#   GCN3         AMD's "Graphics Core Next Architecture, Generation 3" manual
#   MGPUSim      measurements of a real card in sarchlab/mgpusim at daf47135, microbench/
#   clpeak       measurements of a real card in krrishnarraj/clpeak at 063804c6
#   BabelStream  measurements of a real card in UoB-HPC/BabelStream, results/v2.0
#   CLRX         measured cycles of instructions, in doc/GcnTimings.md of CLRX/CLRX-mirror
#   amdgpu       the Linux driver's default settings
#   Horowitz     energies in 45 nm, in "Computing's energy problem" (ISSCC 2014). The components' defaults are his
#   Jouppi       the same in 7 nm, in table 2 of "Ten lessons from three generations" (ISCA 2021)
#   estimate     no published figure
# What is not listed keeps the component's default, which `gcnsim config show r9nano` prints.
formatVersion: 1
description: Radeon R9 Nano (Fiji, GCN 3), 64 compute units at 1 GHz, 4 GiB of HBM
target: gfx803
gpus: 1
seed: 1
clock: 1GHz # product specification
memory: 4GiB # ROCm

components:
  commandProcessor:
    use: command-processor
    completionLatency: 885ns # fitted: with the fences and cu.exitCycles, an empty kernel takes 2.87 µs (MGPUSim)
    barrierLatency: 489ns # estimate: 500 with the answer to a fence
  dma: { use: dma }
  dispatcher: { use: dispatcher }
  privateSegment: { use: private-segment, placement: global, spillTo: global }

  cu:
    use: compute-unit
    count: 64 # ROCm
    simds: 4 # GCN3
    wavesPerSimd: 10 # GCN3
    scheduler: oldest-first
    vectorCycles:
      integerMultiply: 20 # fitted: with its add, 1,428 GIOPS (clpeak)
    coalescedBytes: 16 # fitted: at CLRX's 4, streams of doubles are further off (BabelStream)
    exitCycles: 12 # estimate: the way across the chip. The L1s have the same, and the simulator runs that far at a time
    energy: { scale: 1.5 } # fitted: a stream of 15 FLOP a byte draws the rated power
  lds:
    use: lds
    in: cu
    size: 64KiB # ROCm

  l1v:
    use: cache
    in: cu
    size: 16KiB # ROCm
    ways: 4 # as commonly modelled
    lineSize: 64 # GCN3, 8.1.9
    replacement: lru
    write: write-through # GCN3, 8.1.9
    allocation: whole-lines # GCN3, 8.1.9
    missOn: [glc] # GCN3, 8.1.9
    latencyCycles: 71 # estimate: its share of an L2 hit
    mshrs: 256 # estimate: every line can be on its way
    writeBuffers: 256 # estimate
    forwardsWriteBack: true
    exitCycles: 12 # as cu
  l1s:
    use: cache
    countEach: ceil(cu.count / 4) # ROCm
    size: 16KiB # ROCm
    ways: 4 # estimate
    banks: 1
    bankBytesPerCycle: 256 # estimate: a line for each compute unit, whichever they want
    missOn: [glc] # GCN3, 7.1
    latencyCycles: 24 # estimate
    exitCycles: 12 # as cu
  l1i:
    use: cache
    countEach: ceil(cu.count / 4) # ROCm
    size: 32KiB # ROCm
    ways: 4 # estimate
    banks: 1
    bankBytesPerCycle: 128 # estimate: 32 for each compute unit, whichever line they want
    latencyCycles: 4 # estimate
    exitCycles: 12 # as cu
    invalidateAt: system # estimate: code stays from one kernel to the next

  l1tlb:
    use: tlb
    in: cu
    entries: 32 # estimate
  l1stlb: # for the scalar and instruction caches
    use: tlb
    in: l1s
    entries: 32 # estimate
  l2tlb:
    use: shared-tlb
    entries: 512 # estimate
    ways: 16 # estimate
    latencyCycles: 20 # estimate
    mshrs: 256 # estimate
  walker:
    use: page-walker
    walkers: 16 # estimate
    cacheEntries: 64 # estimate

  crossbar:
    use: crossbar
    latencyCycles: 4 # estimate: its share of an L2 hit
    upperBytesPerCycle: 64 # estimate: a line per cycle
    lowerBytesPerCycle: 1024 # estimate: a line per cycle for each L2 bank

  l2:
    use: cache
    size: 2MiB # ROCm
    split: { size: 1KiB } # the size is per GPU
    ways: 16 # as commonly modelled
    lineSize: 64
    banks: 16 # as commonly modelled
    bankBytesPerCycle: 64 # estimate: a line per cycle
    interleave: 256 # estimate, as ROCm Compute Profiler's manual gives for later GPUs
    bankMapping: xor-hash # the same
    setMapping: xor-hash # estimate
    replacement: lru
    write: write-back
    atomics: execute
    missOn: [slc] # GCN3, 8.1.2
    latencyCycles: 30 # fitted: a chain of L2 hits takes 140 ns a step (MGPUSim)
    mshrs: 3504 # fitted: the lines in flight with which reads fetch 410 to 453 GB/s from DRAM (clpeak)
    writeBuffers: 4096 # estimate: more than DRAM's bandwidth times its latency
    queueDepth: 4096 # the same
    invalidateAt: system # all compute units share it
    writeBackAt: system
    energy: { reads: 400pJ, writes: 400pJ, atomics: 800pJ, fills: 400pJ, writeBacks: 400pJ } # Horowitz: banks of 128 KiB

  dram:
    use: dram
    preset: hbm
    bandwidth: 512GB/s # product specification
    channels: 32 # 4 stacks of HBM, with 8 each
    interleave: 256 # estimate
    mapping: xor-hash # estimate
    bankMapping: xor-hash # estimate
    scheduler: fr-fcfs
    window: 8 # fitted, with tRTW: streams that read and write reach 82% of the peak (BabelStream)
    timing:
      tRTW: 40ns # fitted, in place of the preset's 4
    latency: 297ns # fitted: a chain of L2 misses takes 461 ns a step (MGPUSim)
    energy: { static: 4W } # estimate: 1 W for each stack

  rdma: { use: rdma }

  driver:
    use: driver
    in: system
    pageSize: 2MiB # amdgpu: its fragment size
    managedPageSize: 64KiB # estimate
    faultLatency: 20us # estimate
  pcie:
    use: pcie-switch
    in: system
    bandwidth: 15.75GB/s # 16 lanes of PCIe 3.0
    latency: 250ns # estimate
  hostRdma:
    use: rdma
    in: system
    atomicTime: 9ns # estimate: as in the fabric of an MI300A, which its CPU shares
  hostMemory:
    use: simple-dram
    in: system
    bandwidth: 102.4GB/s # estimate: 4 channels of DDR4-3200
    channels: 4 # the same
    latency: 90ns # estimate
  power:
    use: power-manager
    governor: fixed
    ratedPower: 175W # product specification
    energy: { static: 3W } # estimate: the fan and the regulators
    domains:
      core:
        components: [gpu]
        referenceVoltage: 1.243V # that of the clock
        levels: # the driver's table for a real card, in dasunsrule32/radeon-scripts, issue 12
          - [300MHz, 0.9V]
          - [508MHz, 0.95V]
          - [717MHz, 0.956V]
          - [874MHz, 1.087V]
          - [911MHz, 1.125V]
          - [944MHz, 1.168V]
          - [974MHz, 1.206V]
          - [1000MHz, 1.243V]

connections:
  - commandProcessor.launches -> dispatcher.launches
  - dispatcher.privateSegment -> privateSegment.slots
  - dispatcher.computeUnits -> cu.dispatch
  - cu.lds -> lds.access
  - cu.vector -> l1v.upper
  - cu[i].scalar -> l1s[i * l1s.count / cu.count].upper
  - cu[i].instructions -> l1i[i * l1i.count / cu.count].upper
  - l1v.lower -> l1tlb.upper
  - l1s.lower -> l1stlb.upper
  - l1i[i].lower -> l1stlb[i * l1stlb.count / l1i.count].upper
  - l1tlb.lower -> crossbar.upper
  - l1stlb.lower -> crossbar.upper
  - crossbar.lower -> l2.upper
  - l2.lower -> dram.upper
  - commandProcessor.caches -> l1v.maintenance
  - commandProcessor.caches -> l1s.maintenance
  - commandProcessor.caches -> l1i.maintenance
  - commandProcessor.caches -> l2.maintenance
  # Translation
  - l1tlb.misses -> l2tlb.upper
  - l1stlb.misses -> l2tlb.upper
  - l2tlb.misses -> walker.upper
  - walker.memory -> crossbar.upper
  - walker.faults -> driver.faults
  - { connect: driver.shootdowns -> l2tlb.shootdowns, latency: 250ns, optional: true } # estimate: as pcie.latency
  # The L2 TLB answers last. One GPU seldom shoots down, so it is spared the start-up time of all these connections.
  - { connect: driver.shootdowns -> l1tlb.shootdowns, where: gpus > 1, latency: 250ns, optional: true }
  - { connect: driver.shootdowns -> l1stlb.shootdowns, where: gpus > 1, latency: 250ns, optional: true }
  # Other GPUs and the host
  - l1tlb.remote -> rdma.upper
  - l1stlb.remote -> rdma.upper
  - dma.copies -> rdma.copies
  - driver.copies -> rdma.copies
  - rdma.lower -> crossbar.upper
  - rdma.out -> pcie.in
  - pcie.out -> rdma.in
  - hostRdma.out -> pcie.in
  - pcie.out -> hostRdma.in
  - hostRdma.lower -> hostMemory.upper
