// Every launch has whole work-groups, and version 1.2 lets the compiler rely on that.
// build-flags: -cl-std=CL1.2
// The whole part of each square root, a bit at a time. It strides over the values, so any launch covers them all.
kernel void whole_roots(global const uint *restrict values, global uint *restrict roots, uint length) {
  for (uint i = get_global_id(0); i < length; i += get_global_size(0)) {
    uint root = 0;
    for (uint bit = 1 << 15; bit > 0; bit >>= 1) {
      if ((root + bit) * (root + bit) <= values[i]) root += bit;
    }
    roots[i] = root;
  }
}
