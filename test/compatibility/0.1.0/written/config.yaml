formatVersion: 1
name: stored
description: Every construct of the config language
plugins:
  - ../bimodal.ts
target: gfx803
gpus: 2
seed: 7
clock: 800MHz
memory: 1GiB
host:
  callTime: 40ns
  launchTime: 1500ns
  recordTime: none
groups:
  die:
    count: 1
    clock: 1200MHz
components:
  commandProcessor:
    use: command-processor
    partition: contiguous
    pipes: 4
    packetLatency: 1790ns
    barrierLatency: 500ns
    completionLatency: 900ns
    unifyGpus: false
  dma:
    use: dma
    engines: 2
    latency: 2us
    hostLatency: 0ps
    deviceBandwidth: 414GB/s
  dispatcher:
    use: dispatcher
    placement: round-robin
    sharing: leftover
    workGroupCycles: 4
    waveCycles: 1
    startCycles: 1
  privateSegment:
    use: private-segment
    placement: global
    residency: lru
    spillTo: global
    registerLimit: none
    ldsLayout: contiguous
    poolSize: 1GiB
    stackSize: 16KiB
    latencyCycles: 2
  cu:
    use: compute-unit
    in: die
    count: 2
    scheduler: round-robin
    simds: 4
    wavesPerSimd: 10
    vgprs: 256
    vgprGranule: 4
    sgprs: 800
    sgprGranule: 16
    barriers: 16
    responseCycles: 12
    lineSize: 64B
    addressLanesPerCycle: 16
    scatteredLanesPerCycle: 4
    dataBytesPerCycle: 64
    maxVmcnt: 63
    maxLgkmcnt: 15
    privateRegisterCycles: 4
    turnCycles: 4
    vectorCycles:
      full: 4
      integerMultiply: 20
      integer64: 8
      transcendental: 16
      fmaF32: 16
      addF64: 32
      multiplyF64: 64
      transcendentalF64: 64
      convertF64: 32
    scalarCycles: 4
    takenBranchCycles: 20
    opcodeCycles: {}
    fetchLines: 1
    fetchAhead: 0B
  lds:
    use: lds
    in: cu
    size: 64KiB
    granule: 512B
    banks: 32
    latencyCycles: 48
    passCycles: 1
    atomicPassCycles: 2
  l1v:
    use: cache
    in: cu
    replacement:
      use: bimodal
      epsilon: 0.5
    write: write-through
    allocation: whole-lines
    storage: fixed
    prefetch: none
    setMapping: linear
    bankMapping: linear
    size: 32KiB
    ways: 4
    lineSize: 64B
    latencyCycles: 71
    writeCycles: 0
    banks: 1
    bankBytesPerCycle: 64B
    interleave: 64B
    sliced: false
    allocateOn: fill
    mshrs: 256
    writeBuffers: 256
    burstLines: 16
    queueDepth: 64
    atomics: forward
    atomicCycles: 2
    missOn:
      - glc
    streamOn: []
    invalidateAt: agent
    writeBackAt: agent
    forwardsWriteBack: true
  l1s:
    use: cache
    in: die
    countEach: ceil(cu.count / 2)
    replacement: lru
    write: write-back
    allocation: always
    storage: fixed
    prefetch: none
    setMapping: linear
    bankMapping: linear
    size: 16KiB
    ways: 4
    lineSize: 64B
    latencyCycles: 24
    writeCycles: 0
    banks: 1
    bankBytesPerCycle: 256B
    interleave: 64B
    sliced: false
    allocateOn: fill
    mshrs: 64
    writeBuffers: 64
    burstLines: 16
    queueDepth: 64
    atomics: forward
    atomicCycles: 2
    missOn:
      - glc
    streamOn: []
    invalidateAt: agent
    writeBackAt: agent
    forwardsWriteBack: false
  l1i:
    use: cache
    in: die
    countEach: ceil(cu.count / 4)
    replacement: lru
    write: write-back
    allocation: always
    storage: fixed
    prefetch: none
    setMapping: linear
    bankMapping: linear
    size: 32KiB
    ways: 4
    lineSize: 64B
    latencyCycles: 4
    writeCycles: 0
    banks: 1
    bankBytesPerCycle: 128B
    interleave: 64B
    sliced: false
    allocateOn: fill
    mshrs: 64
    writeBuffers: 64
    burstLines: 16
    queueDepth: 64
    atomics: forward
    atomicCycles: 2
    missOn: []
    streamOn: []
    invalidateAt: system
    writeBackAt: agent
    forwardsWriteBack: false
  l1tlb:
    use: tlb
    in: cu
    replacement: lru
    entries: 32
    ways: 32
    latencyCycles: 1
    lookupsPerCycle: 4
    mshrs: 64
    queueDepth: 256
  l1stlb:
    use: tlb
    in: l1s
    replacement: lru
    entries: 32
    ways: 32
    latencyCycles: 1
    lookupsPerCycle: 4
    mshrs: 64
    queueDepth: 256
  l2tlb:
    use: shared-tlb
    replacement: lru
    entries: 512
    ways: 16
    latencyCycles: 20
    lookupsPerCycle: 4
    mshrs: 256
    queueDepth: 256
  walker:
    use: page-walker
    order: fifo
    walkers: 16
    queueSize: 64
    cacheEntries: 64
    latencyCycles: 2
  crossbar:
    use: crossbar
    mapping: linear
    latencyCycles: 4
    upperBytesPerCycle: 64B
    lowerBytesPerCycle: 1KiB
    headerSize: 8B
    interleave: 256B
    queueDepth: 256
  l2:
    use: cache
    split:
      size: 1KiB
    replacement: fifo
    write: write-back
    allocation: always
    storage: fixed
    prefetch: none
    setMapping: xor-hash
    bankMapping: xor-hash
    size: 1MiB
    ways: 16
    lineSize: 64B
    latencyCycles: 30
    writeCycles: 0
    banks: 16
    bankBytesPerCycle: 64B
    interleave: 256B
    sliced: false
    allocateOn: fill
    mshrs: 3328
    writeBuffers: 4096
    burstLines: 16
    queueDepth: 4096
    atomics: execute
    atomicCycles: 2
    missOn:
      - slc
    streamOn: []
    invalidateAt: system
    writeBackAt: system
    forwardsWriteBack: false
  dram:
    use: dram
    mapping: xor-hash
    bankMapping: xor-hash
    scheduler:
      use: fr-fcfs
      maxBypasses: 32
    bandwidth: 512GB/s
    latency: 297ns
    channels: 32
    interleave: 256B
    burstSize: 32B
    queueDepth: 4096
    preset: hbm
    banks: none
    rowSize: none
    timing:
      tRCD: none
      tRP: none
      tRAS: none
      tCL: none
      tCWL: none
      tRTP: none
      tWR: none
      tWTR: none
      tRTW: 18ns
      tRRD: none
      tFAW: none
      tRFC: none
      tREFI: none
    window: 8
  rdma:
    use: rdma
    bandwidth: 50GB/s
    latency: 200ns
    headerSize: 16B
    queueDepth: 64
    chunkSize: 8KiB
  driver:
    use: driver
    in: system
    frames: sequential
    placement: first-touch
    migration: on-demand
    batching:
      use: batched
      size: 256
      wait: 1us
    prefetch: none
    eviction: lru
    translation: tlb
    pageSize: 2MiB
    managedPageSize: 64KiB
    pinnedMemory: host
    faultLatency: 20us
    shootdownLatency: 2us
  pcie:
    use: pcie-switch
    in: system
    bandwidth: 15750MB/s
    latency: 250ns
    headerSize: 16B
  hostRdma:
    use: rdma
    in: system
    bandwidth: 50GB/s
    latency: 200ns
    headerSize: 16B
    queueDepth: 64
    chunkSize: 8KiB
  hostMemory:
    use: simple-dram
    in: system
    mapping: linear
    bandwidth: 102400MB/s
    latency: 90ns
    channels: 4
    interleave: 256B
    burstSize: 32B
    queueDepth: 4096
  l3:
    use: cache
    in: l2
    between:
      - l2
      - dram
    replacement: lru
    write: write-back
    allocation: always
    storage: fixed
    prefetch: none
    setMapping: linear
    bankMapping: linear
    size: 2MiB
    ways: 4
    lineSize: 64B
    latencyCycles: 4
    writeCycles: 0
    banks: 1
    bankBytesPerCycle: 64B
    interleave: 64B
    sliced: false
    allocateOn: fill
    mshrs: 64
    writeBuffers: 64
    burstLines: 16
    queueDepth: 64
    atomics: forward
    atomicCycles: 2
    missOn: []
    streamOn: []
    invalidateAt: agent
    writeBackAt: agent
    forwardsWriteBack: false
connections:
  - commandProcessor.launches -> dispatcher.launches
  - dispatcher.privateSegment -> privateSegment.slots
  - dispatcher.computeUnits -> cu.dispatch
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
  - l1tlb.misses -> l2tlb.upper
  - l1stlb.misses -> l2tlb.upper
  - l2tlb.misses -> walker.upper
  - walker.memory -> crossbar.upper
  - walker.faults -> driver.faults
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
  - cu.lds -> lds.access
  - connect: gpu[a].rdma.out -> gpu[b].rdma.in
    where: a != b
    latency: 200ns
    capacity: 16
