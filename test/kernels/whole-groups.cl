// build-targets: gfx803
// build-flags: -cl-std=CL1.2

kernel void sizes(global uint *out) { out[get_global_id(0)] = 1000 * get_global_size(0) + get_local_size(0); }

kernel void ids(global uint *out) { out[get_global_id(1) * 100 + get_global_id(0)] = get_global_id(0) + 1; }

__attribute__((reqd_work_group_size(64, 1, 1))) kernel void fixed(global uint *out) { out[get_global_id(0)] = 1; }
