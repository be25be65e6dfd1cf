// Every launch has whole work-groups, and version 1.2 lets the compiler rely on that.
// build-flags: -cl-std=CL1.2
// Kernels that each lean on one part of the memory system.

kernel void copy(global const float4 *from, global float4 *to) {
  size_t i = get_global_id(0);
  to[i] = from[i];
}

// One work-group reads `words` words, `rounds` times over.
kernel void reread(global const uint *data, global uint *sums, uint words, uint rounds) {
  uint sum = 0;
  for (uint i = get_local_id(0); i < words * rounds; i += get_local_size(0)) sum += data[i % words];
  sums[get_local_id(0)] = sum;
}

// Each word holds the byte offset of the next. Starting from the work-item's id keeps the loads in the vector unit.
kernel void chase(global const char *links, global uint *end, uint steps) {
  uint offset = get_local_id(0);
#pragma unroll 16
  for (uint step = 0; step < steps; step++) offset = *(global const uint *)(links + offset);
  *end = offset;
}

// With a spread of 0, every work-item adds to one counter.
kernel void count(global uint *counters, uint spread) {
  atomic_add(counters + get_global_id(0) * spread, get_local_id(0) & 1);
}

// Each work-item reads one word, `stride` words after its neighbour's.
kernel void gather(global const uint *from, global uint *to, uint stride) {
  size_t i = get_global_id(0);
  to[i] = from[i * stride];
}

// Every work-item adds 1 to each of `count` counters that lie `stride` words apart, starting at one of its own.
kernel void tour(global uint *counters, uint count, uint stride) {
  for (uint step = 0; step < count; step++) atomic_inc(counters + (get_group_id(0) + step) % count * stride + get_local_id(0));
}
