// build-targets: gfx803 gfx942
// build-flags: -cl-std=CL2.0

static uint stir(uint value, uint steps) {
#pragma unroll 1
  for (uint step = 0; step < steps; step++) value = (value ^ (value >> 7)) + 0x9e37u;
  return value;
}

// It adds to its output, so a work-group that ran twice or never shows. With `growth`, later groups work longer.
kernel void stirs(global uint *out, uint steps, uint growth) {
  uint i = get_global_id(1) * get_global_size(0) + get_global_id(0);
  out[i] += stir(i, steps + growth * get_group_id(0));
}

// The waves of a group pass values round through LDS, and reach each barrier at different times.
kernel void pass_round(global uint *out, uint rounds) {
  local uint ring[256];
  uint item = get_local_id(0), value = get_global_id(0);
  for (uint round = 0; round < rounds; round++) {
    ring[item] = stir(value, 1 + 3 * ((item / 64 + round) % 4));
    barrier(CLK_LOCAL_MEM_FENCE);
    value = ring[(item + 65) % 256];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0)] += value;
}

kernel void private_counts(global uint *out, uint draws) {
  volatile uint counts[32];
  uint value = get_global_id(0);
  for (uint bin = 0; bin < 32; bin++) counts[bin] = 0;
  for (uint draw = 0; draw < draws; draw++) counts[(draw * 7) % 32] += (value = stir(value, 4));
  out[get_global_id(0)] += counts[5];
}

// Its instructions are the same for any stride, and its addresses are not.
kernel void gathers(global const uint *in, global uint *out, uint stride, uint reads, uint mask) {
  uint i = get_global_id(0), sum = 0;
  for (uint read = 0; read < reads; read++) sum += in[((i + read * get_global_size(0)) * stride) & mask];
  out[i] = sum;
}

// Every wave computes for a long time, and then streams through memory.
kernel void stirs_then_gathers(global const uint *in, global uint *out, uint steps, uint reads, uint mask) {
  uint i = get_global_id(0), sum = stir(i, steps);
  for (uint read = 0; read < reads; read++) sum += in[(i + read * get_global_size(0)) & mask];
  out[i] = sum;
}

// The first half of the grid reads the same few lines, and the second half reads new ones with the same instructions.
kernel void rereads_then_streams(global const uint *in, global uint *out) {
  uint i = get_global_id(0), size = get_global_size(0), mask = i < size / 2 ? 255 : ~0u, sum = 0;
#pragma unroll 1
  for (uint read = 0; read < 8; read++) sum += in[(i + read * size) & mask];
  out[i] = sum;
}

// Each group adds to the sum of the group before it, for which it waits.
kernel void chain(volatile global uint *sums, global uint *out, uint steps) {
  uint group = get_group_id(0);
  out[get_global_id(0)] += stir(get_global_id(0), steps);
  if (get_local_id(0) > 0) return;
  uint before = 0;
  while (group > 0 && (before = atomic_or(&sums[group - 1], 0)) == 0);
  atomic_xchg(&sums[group], before + 1);
}

// All groups meet after each round, so they must all be resident.
kernel void meetings(volatile global uint *arrivals, global uint *out, uint rounds, uint steps) {
  uint value = get_global_id(0);
  for (uint round = 1; round <= rounds; round++) {
    value = stir(value, steps);
    if (get_local_id(0) == 0) {
      atomic_inc(arrivals);
      while (atomic_or(arrivals, 0) < round * get_num_groups(0));
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0)] += value;
}

kernel void timed_stirs(global uint *out, global ulong *cycles, uint steps) {
  ulong start = __builtin_amdgcn_s_memtime();
  out[get_global_id(0)] = stir(get_global_id(0) + (start == 1), steps);
  cycles[get_group_id(0)] = __builtin_amdgcn_s_memtime() - start;
}
