// A layer's weights have a row for each input, then one for the biases, and a column for each output. Activations and
// errors have a row for each example.

static inline float weighted_sum(global const float *inputs, global const float *weights, uint width) {
  uint output = get_global_id(0), outputs = get_global_size(0), example = get_global_id(1);
  float sum = weights[width * outputs + output];
  for (uint i = 0; i < width; i++) sum += inputs[example * width + i] * weights[i * outputs + output];
  return sum;
}

static inline uint own_element(void) { return get_global_id(1) * get_global_size(0) + get_global_id(0); }

kernel void forward_hidden(global const float *restrict inputs, global const float *restrict weights,
                           global float *restrict hidden, uint width) {
  hidden[own_element()] = tanh(weighted_sum(inputs, weights, width));
}

// The loss is half the squared error, so its derivative is the error itself.
kernel void forward_output(global const float *restrict hidden, global const float *restrict weights,
                           global const float *restrict targets, global float *restrict errors, uint width) {
  errors[own_element()] = weighted_sum(hidden, weights, width) - targets[own_element()];
}

kernel void backpropagate(global const float *restrict errors, global const float *restrict weights,
                          global const float *restrict hidden, global float *restrict hidden_errors, uint outputs) {
  uint unit = get_global_id(0), example = get_global_id(1);
  float sum = 0.0f;
  for (uint i = 0; i < outputs; i++) sum += errors[example * outputs + i] * weights[unit * outputs + i];
  float activation = hidden[own_element()];
  hidden_errors[own_element()] = sum * (1.0f - activation * activation);
}

// One work-item for each weight of a layer.
kernel void layer_gradient(global const float *restrict inputs, global const float *restrict errors,
                           global float *restrict gradient, uint examples) {
  uint output = get_global_id(0), outputs = get_global_size(0);
  uint input = get_global_id(1), width = get_global_size(1) - 1;
  float sum = 0.0f;
  for (uint i = 0; i < examples; i++) {
    sum += (input < width ? inputs[i * width + input] : 1.0f) * errors[i * outputs + output];
  }
  gradient[own_element()] = sum;
}

// `gradients` has a row from each GPU. All add them in the same order, so their weights stay the same.
kernel void descend(global float *restrict weights, global const float *restrict gradients, uint gpus, float rate) {
  uint weight = get_global_id(0), count = get_global_size(0);
  float sum = 0.0f;
  for (uint gpu = 0; gpu < gpus; gpu++) sum += gradients[gpu * count + weight];
  weights[weight] -= rate * sum;
}
