// case: the masked entry point takes views, and ends the padding
// check: void plain_k(__global ulong *u_y) { … c_size = get_global_size(0u); *u_y = c_size;
// check: void masked_k(__global ulong *c_whole_y, ulong8 c_grid, ulong4 c_words)
// check: c_size = c_grid.s0; … >= c_grid.s2) { return; } }
// check: u_y = (__global ulong *)((__global char *)c_whole_y + c_words.x);
kernel void k(global ulong *y) { *y = get_global_size(0); }

// case: a twin makes fat pointers, and reports its fault last
// with: twin
// check: void guarded_k(__local int *c_whole_t, … __global char *c_faults, ulong8 c_words)
// check: struct clasp_local u_t = clasp_local_object(
// check: clasp_complete(&c_fault, … clasp_report(&c_fault, c_record,
kernel void k(local int *t) { *t = 1; }

// case: the driver is given no offset, so the kernel adds it
// check: masked_k(… c_offset = c_words.y; … *u_y = get_global_id(0u) + c_offset - c_offset;
kernel void k(global ulong *y) { *y = get_global_id(0) - get_global_offset(0); }

// case: a twin finds out whether the driver has cut its loops short
// with: twin llvmpipe
// check: clasp_check_rounds(&c_fault, … clasp_report(
kernel void k(global int *y, int n) { for (int i = 0; i < n; i++) *y += i; }

// case: where a kernel can reach the host's memory, a fault also raises a flag there
// with: nvidia twin
// check: __global char *c_fault_flag) … clasp_report( … clasp_raise_flag(c_fault_flag);
kernel void k(global int *y) { y[y[0]] = 1; }
