// Each kernel takes the same arguments. Those whose names start with "good" are correct.
// build-targets: gfx803 gfx942
// build-flags: -cl-std=CL2.0
#define KERNEL(name) kernel void name(global int *data, global int *sync, int count)
#define ITEM get_global_id(0)
#define LOCAL get_local_id(0)
#define ATOMIC(pointer) ((volatile global atomic_int *)(pointer))

KERNEL(no_barrier) {
  local int tile[256];
  tile[LOCAL] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  tile[LOCAL] = ITEM + 1;
  data[ITEM] = tile[(LOCAL + count) % 256];
}

KERNEL(plain_sum) { sync[0] += LOCAL + 1; }

KERNEL(same_cell) { sync[0] = get_group_id(0); }

KERNEL(barrier_between_groups) {
  data[ITEM] = ITEM + 1;
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (ITEM == 0) sync[0] = data[4 * count];
}

KERNEL(zeroed_too_late) {
  if (ITEM == 4 * count) sync[0] = -5;
  else atomic_add(sync, 1);
}

KERNEL(histogram_read_early) {
  local int bins[256];
  bins[LOCAL] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(&bins[(LOCAL * 7 + count) % 256]);
  data[ITEM] = bins[LOCAL];
}

// Each work-group waits a different time, so that it stores when the one before has long finished.
KERNEL(only_lds_atomics_between) {
  local int tickets;
  if (LOCAL == 0) tickets = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (LOCAL != 0) return;
  for (int turn = 0; turn <= count * get_group_id(0); turn++) data[ITEM] += atomic_inc(&tickets);
  sync[0] = ITEM + 1;
  data[ITEM] += atomic_inc(&tickets);
}

KERNEL(counted_but_not_waited_for) {
  if (ITEM == 0) data[0] = count;
  for (int turn = 0; turn <= count * get_group_id(0) && LOCAL == 0; turn++) atomic_inc(sync);
  if (ITEM == 768) data[0] = -1;
}

KERNEL(unwritten_lds) {
  local int tile[256];
  if (LOCAL < count) tile[LOCAL] = ITEM;
  barrier(CLK_LOCAL_MEM_FENCE);
  data[ITEM] = tile[LOCAL ^ 1];
}

KERNEL(unwritten_private) {
  int own[128];
  for (int i = 0; i < count; i++) own[(i + sync[0]) % count] = i;
  data[ITEM] = own[LOCAL % 128];
}

KERNEL(past_buffer) {
  if (ITEM < 5) sync[ITEM] = 1;
}

KERNEL(past_lds) {
  local int tile[256];
  tile[LOCAL + count * 16] = ITEM;
  tile[LOCAL] = ITEM;
  barrier(CLK_LOCAL_MEM_FENCE);
  data[ITEM] = tile[255 - LOCAL];
}

KERNEL(good_within_a_wave) {
  local volatile int tile[256];
  tile[LOCAL] = ITEM;
  data[ITEM] = tile[LOCAL ^ 63];
}

KERNEL(good_bytes) { ((global char *)data)[LOCAL * 4 + get_group_id(0)] = ITEM; }

KERNEL(good_last_group) {
  local int is_last;
  data[ITEM] = ITEM + 1;
  work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device);
  if (LOCAL == 0) is_last = atomic_fetch_add(ATOMIC(sync), 1) == get_num_groups(0) - 1;
  work_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, memory_scope_device);
  if (!is_last) return;
  for (int group = 1; group < get_num_groups(0); group++) data[LOCAL] += data[group * 256 + LOCAL];
  if (LOCAL == 0) sync[0] = 0;
}

KERNEL(good_flag) {
  if (ITEM == 256) {
    data[0] = count;
    atomic_store_explicit(ATOMIC(sync), 1, memory_order_release, memory_scope_device);
  } else if (LOCAL == 0) {
    while (atomic_load_explicit(ATOMIC(sync), memory_order_acquire, memory_scope_device) == 0) {}
    data[1 + ITEM] = data[0];
  }
}

KERNEL(good_flag_in_lds) {
  local atomic_int flag;
  local int message;
  if (LOCAL == 0) atomic_init(&flag, 0);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (LOCAL == 64) {
    message = ITEM;
    atomic_store_explicit(&flag, 1, memory_order_release, memory_scope_work_group);
  } else if (LOCAL % 64 == 0) {
    while (atomic_load_explicit(&flag, memory_order_acquire, memory_scope_work_group) == 0) {}
    data[ITEM] = message;
  }
}

// Through LDS to a wave of its own work-group, through global memory to another work-group, and through LDS again.
KERNEL(good_relay) {
  local atomic_int flag;
  if (LOCAL == 0) atomic_init(&flag, 0);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (ITEM == 0) data[0] = count;
  if (ITEM == 64 || ITEM == 320) {
    while (atomic_load_explicit(&flag, memory_order_acquire, memory_scope_work_group) == 0) {}
  }
  if (ITEM == 64) atomic_store_explicit(ATOMIC(sync), 1, memory_order_release, memory_scope_device);
  if (ITEM == 256) {
    while (atomic_load_explicit(ATOMIC(sync), memory_order_acquire, memory_scope_device) == 0) {}
  }
  if (ITEM == 0 || ITEM == 256) atomic_store_explicit(&flag, 1, memory_order_release, memory_scope_work_group);
  if (ITEM == 320) data[0] += 1;
}

KERNEL(good_lock) {
  if (LOCAL % 64 != 0) return;
  while (atomic_exchange_explicit(ATOMIC(sync), 1, memory_order_acquire, memory_scope_device) != 0) {}
  data[0] += 1;
  atomic_store_explicit(ATOMIC(sync), 0, memory_order_release, memory_scope_device);
}

KERNEL(good_compare_and_swap) {
  if (LOCAL % 64 != 0) return;
  int seen = sync[0], expected;
  do {
    expected = seen;
    seen = atomic_cmpxchg(sync, expected, expected * 3 + 1);
  } while (seen != expected);
}
