formatVersion: 1
codeObject: kernels.hsaco # test/kernels/workload.cl
buffers:
  x: { type: f32, length: 4, file: x.bin }
  y: { type: f32, values: [10, 20, 30, 40], expect: [15, 30, 45, 60], save: y.npy }
  ones: &ones { type: f32, length: 1k, fill: 1, kind: interleaved }
  far: { <<: *ones, kind: device, gpu: 1, expect: { fill: 1.1, relativeTolerance: 1e-6, absoluteTolerance: 0 } }
  noise: { type: f32, length: 1k, random: { seed: 1, min: -1, max: 1 }, kind: pinned }
  managed: { type: f32, length: 0x400, kind: managed, expect: { fill: 0, absoluteTolerance: 1 } }
  echoed: { type: u64, length: 5, expect: { values: [0xfedcba9876543211, 0x200000001, 0x400000003, 0, 1024] } }
streams:
  1: { priority: high, computeUnits: [0] }
launches:
  - { kernel: saxpy, grid: [4], workgroup: [4], args: [x, y, 2] }
  - { kernel: saxpy, grid: [2], workgroup: [2], args: [x, y, { f32: 3 }], dynamicLds: 0 }
  - { kernel: saxpy, grid: [2], workgroup: [2], globalOffset: [2], args: [x, y, 3] }
  - { kernel: saxpy, grid: 1k, workgroup: auto, args: [ones, far, 0.1], gpu: 1 }
  - { kernel: saxpy, grid: 1k, workgroup: 256, args: [noise, managed, 1], gpus: all }
  - kernel: echo
    grid: 1
    workgroup: 1
    stream: 1
    args: [echoed, 0xfedcba9876543211, { hex: 01000000 02000000 03000000 04000000 }, null, { lds: 1KiB }, { lds: 4 }]
