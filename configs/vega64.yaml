# Sources are as in r9nano.yaml. ROCm's MI25 is the same chip as this card. No latency was fitted to it: caches keep
# the R9 Nano's cycles, and DRAM its latency, window and tRTW.
formatVersion: 1
extends: r9nano
description: Radeon RX Vega 64 (Vega 10, GCN 5), 64 compute units at 1546 MHz, 8 GiB of HBM2
target: gfx900
clock: 1546MHz # product specification: the boost clock
memory: 8GiB # product specification

components:
  dma:
    deviceBandwidth: 391GB/s # estimate: the R9 Nano's share of the peak
  cu:
    vectorCycles:
      fmaF32: 4 # estimate: at full rate, as LLVM schedules it for gfx9
  l1s:
    countEach: ceil(cu.count / 3) # ROCm
  l1i:
    countEach: ceil(cu.count / 3) # ROCm
  l2:
    size: 4MiB # ROCm
  l2tlb:
    entries: 4096 # estimate
  dram:
    preset: hbm2
    bandwidth: 483.8GB/s # product specification
    channels: 32 # 2 stacks of HBM2, with 16 pseudo-channels each
