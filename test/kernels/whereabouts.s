// build-targets: gfx942
// Has no metadata. Each work-group stores its XCC_ID and its HW_ID through the only argument.
.text
.p2align 8
.globl whereabouts
.type whereabouts, @function
whereabouts:
  s_load_dwordx2 s[4:5], s[0:1], 0
  s_getreg_b32 s6, hwreg(HW_REG_XCC_ID, 0, 4)
  s_getreg_b32 s7, hwreg(HW_REG_HW_ID)
  v_mov_b32 v0, s6
  v_mov_b32 v1, s7
  v_lshlrev_b32 v2, 3, s2
  s_waitcnt lgkmcnt(0)
  global_store_dwordx2 v2, v[0:1], s[4:5]
  s_endpgm

.rodata
.p2align 6
.amdhsa_kernel whereabouts
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_kernarg_size 8
  .amdhsa_next_free_vgpr 4
  .amdhsa_next_free_sgpr 8
  .amdhsa_accum_offset 4
.end_amdhsa_kernel
