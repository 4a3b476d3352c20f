// case: local memory that nothing writes is not known to be unset
// with: intel
// check: clasp_clobber_local((__local char *)&u_never, c_zero);
kernel void k(global int *y) { local int never; *y = never; }

// case: on NVIDIA that costs no instruction
// with: nvidia
// check: clasp_expose_local((__local char *)&u_never);
// not: c_zero
kernel void k(global int *y) { local int never; *y = never; }

// case: on PoCL its address escapes
// with: pocl3
// check: if (!get_local_size(0u)) { clasp_escape(
kernel void k(global int *y) { local int never; *y = never; }

// case: a load that decides an address seems to depend on the work-item, and others do not
// with: pocl3
// check: t1 = u_c[(uint)(get_local_id(0u) | get_local_id(1u) | get_local_id(2u)) & get_work_dim() >> 2u];
// check: t2 = *u_y;
kernel void k(global uint *c, global int *y) { uint j = *c & 3; barrier(CLK_GLOBAL_MEM_FENCE); y[j] = *y; }

// case: without a barrier, no value is kept for a group
// with: pocl3
// keeps
kernel void k(global uint *c, global int *y) { y[*c & 3] = 1; }

// case: on PoCL 7 a loaded value has a second source, so that it is not loaded again
// with: pocl7
// check: t1 = *u_y; if (!get_local_size(0u)) { t1 = (c_kept = t1,
kernel void k(global int *y) { int v = *y; barrier(CLK_GLOBAL_MEM_FENCE); *y = v; }
