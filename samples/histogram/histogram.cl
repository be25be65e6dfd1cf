// Every launch has whole work-groups, and version 1.2 lets the compiler rely on that.
// build-flags: -cl-std=CL1.2
// A work-group counts its share of the values with atomics in LDS, and adds its counts to the totals with global ones.
kernel void histogram(global const uint *restrict values, global uint *restrict totals, local uint *counts,
                      uint length, uint bins) {
  uint item = get_local_id(0), items = get_local_size(0);
  for (uint bin = item; bin < bins; bin += items) counts[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = get_global_id(0); i < length; i += get_global_size(0)) atomic_inc(&counts[values[i]]);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint bin = item; bin < bins; bin += items) {
    if (counts[bin] > 0) atomic_add(&totals[bin], counts[bin]);
  }
}
