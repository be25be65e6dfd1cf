// Each work-item takes the greatest value in one window of one channel. Windows at the far edges are cut short.
kernel void max_pool(global const float *restrict input, global float *restrict output, uint rows, uint columns,
                     uint window, uint stride) {
  uint x = get_global_id(0), y = get_global_id(1), channel = get_global_id(2);
  uint bottom = min(y * stride + window, rows), right = min(x * stride + window, columns);
  float greatest = -INFINITY;
  for (uint row = y * stride; row < bottom; row++) {
    for (uint column = x * stride; column < right; column++) {
      greatest = fmax(greatest, input[(channel * rows + row) * columns + column]);
    }
  }
  output[(channel * (uint)get_global_size(1) + y) * (uint)get_global_size(0) + x] = greatest;
}
