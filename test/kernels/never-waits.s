// Takes a pointer, and uses each of 100 loads too early.
// build-targets: gfx900
// build-version: 4
.rodata
.p2align 6
.amdhsa_kernel never_waits
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_kernarg_size 8
  .amdhsa_next_free_vgpr 4
  .amdhsa_next_free_sgpr 8
.end_amdhsa_kernel
.text
.globl never_waits
.p2align 8
.type never_waits,@function
never_waits:
  s_load_dwordx2 s[2:3], s[0:1], 0
  v_lshlrev_b32 v0, 2, v0
  s_waitcnt lgkmcnt(0)
.rept 100
  global_load_dword v1, v0, s[2:3]
  v_add_u32 v2, v1, v2
.endr
  s_endpgm
