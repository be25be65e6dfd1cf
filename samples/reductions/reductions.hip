// By default the compiler adds up a wave's lanes in a loop, and issues one atomic for all of them.
// Every launch has whole blocks.
// build-flags: -mllvm -amdgpu-atomic-optimizer-strategy=None -foffload-uniform-block
#include <hip/hip_runtime.h>

constexpr unsigned GROUP = 256;

// The host sets these by name.
__constant__ unsigned dimensions;
__constant__ float scale;

// Each kernel has a work-group for each vector, and each work-item first sums the squares of its share.
static __device__ float share_of(const float *vectors) {
  const float *vector = vectors + blockIdx.x * dimensions;
  float sum = 0.0f;
  for (unsigned i = threadIdx.x; i < dimensions; i += GROUP) sum += vector[i] * vector[i];
  return sum;
}

extern "C" __global__ void by_one_thread(const float *vectors, float *magnitudes) {
  __shared__ float sums[GROUP];
  sums[threadIdx.x] = share_of(vectors);
  __syncthreads();
  if (threadIdx.x > 0) return;
  float sum = 0.0f;
  for (unsigned i = 0; i < GROUP; i++) sum += sums[i];
  magnitudes[blockIdx.x] = scale * sqrtf(sum);
}

// A wave leaves once none of its lanes has more to add. GCN's barrier does not wait for waves that have ended.
extern "C" __global__ void by_tree(const float *vectors, float *magnitudes) {
  __shared__ float sums[GROUP];
  sums[threadIdx.x] = share_of(vectors);
  unsigned first_of_wave = __builtin_amdgcn_readfirstlane(threadIdx.x);
  for (unsigned width = GROUP / 2; width > 0; width /= 2) {
    __syncthreads();
    if (first_of_wave >= width) return;
    if (threadIdx.x < width) sums[threadIdx.x] += sums[threadIdx.x + width];
  }
  if (threadIdx.x == 0) magnitudes[blockIdx.x] = scale * sqrtf(sums[0]);
}

extern "C" __global__ void by_atomics(const float *vectors, float *magnitudes) {
  __shared__ float sum;
  if (threadIdx.x == 0) sum = 0.0f;
  __syncthreads();
  atomicAdd(&sum, share_of(vectors));
  __syncthreads();
  if (threadIdx.x == 0) magnitudes[blockIdx.x] = scale * sqrtf(sum);
}
