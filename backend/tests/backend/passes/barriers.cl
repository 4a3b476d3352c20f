// case: a loop that a whole group goes round needs only fences
// with: pocl3
// check: clasp_fence(… for (; u_i < u_n; … barrier(… clasp_fence(… } clasp_fence(
// not: c_skip
kernel void k(int n) { for (int i = 0; i < n; i++) barrier(CLK_LOCAL_MEM_FENCE); }

// case: a loop that changes nothing which it tests gets a way out that the optimiser keeps
// with: pocl3
// check: for (; … if (c_rounds… & clasp_late_zero()) … break; … u_s = … clasp_fence(
kernel void k(global int *y) { int s = 0; barrier(CLK_LOCAL_MEM_FENCE); while (!y[0]) s++; y[1] = s; }

// case: what follows a whole group's return is its else
// with: pocl3
// check: if (u_n) { } else { clasp_fence(
kernel void k(int n) { if (n) return; barrier(CLK_LOCAL_MEM_FENCE); }

// case: a loop with a break is predicated, and goes round until no work-item runs
// with: pocl3
// check: do { … barrier(… } while (… = clasp_any(&c_votes, !c_skip),
kernel void k(int n) { for (;;) { if (n--) break; barrier(CLK_LOCAL_MEM_FENCE); } }

// case: PoCL 7 is kept from adding barriers to any kernel's loops
// with: pocl7
// check: clasp_diverge(
kernel void k(global int *y) { *y = 1; }

// case: work-items that data keeps from a barrier still pass it
// with: twin intel
// check: c_skip = 1u; goto label… :; barrier(
// not: return
kernel void k(global int *x) { if (x[get_local_id(0)]) return; barrier(CLK_LOCAL_MEM_FENCE); }

// case: on NVIDIA's driver, a work-item that returns ends, and one that takes a branch waits
// with: twin nvidia
// check: if (u_l == u_n) { return; } … c_skip
kernel void k(global int *y, int n) {
    int l = get_local_id(0);
    if (l == n) return;
    if (y[l]) barrier(CLK_LOCAL_MEM_FENCE);
}

// case: a barrier that every launch meets whole needs none of that
// with: twin intel
// keeps
kernel void k(int n) { if (n) return; barrier(CLK_LOCAL_MEM_FENCE); }

// case: a copy on which a group may not agree is a loop
// with: intel
// check: u_t[t2] = t3; … barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
// not: async_work_group_copy
kernel void k(global int *x, local int *t) { event_t e = async_work_group_copy(t, x, get_local_id(0), 0); wait_group_events(1, &e); }

// case: other copies are left to the driver
// with: intel
// keeps
kernel void k(global int *x, local int *t) { event_t e = async_work_group_copy(t, x, 4, 0); wait_group_events(1, &e); }

// case: a loop that plainly counts to its end needs no way out
// with: pocl3
// check: clasp_fence( … for (
// not: clasp_late_zero
kernel void k(global int *y, int n) { barrier(CLK_LOCAL_MEM_FENCE); for (int i = 0; i < n; i++) y[0] += i; }

// case: a store keeps a barrier apart from the branch after it
// with: pocl3
// check: clasp_escape( … &c_spacer); … CLK_LOCAL_MEM_FENCE); c_spacer = … if (u_n)
kernel void k(global int *y, int n) { barrier(CLK_LOCAL_MEM_FENCE); if (n) *y = 1; }

// case: so it does at the start of a round
// with: pocl7
// check: u_i < u_n; u_i = u_i + 1) { c_spacer = … if (u_m)
kernel void k(global int *y, int n, int m) { for (int i = 0; i < n; i++) { if (m) *y = 1; barrier(CLK_LOCAL_MEM_FENCE); } }

// case: a kernel's tests tell the driver nothing about the size of a group
// with: pocl3
// check: get_local_size(0u) + (get_local_size(1u) >> 24ul)
kernel void k(global int *y) { barrier(CLK_LOCAL_MEM_FENCE); if (get_local_size(0) > 1) *y = 1; }

// case: a loop with a barrier keeps its one exit, and gets a way around it
// with: pocl7
// check: clasp_fence( … if (!clasp_late_zero()) { for (
kernel void k() { for (;;) barrier(CLK_LOCAL_MEM_FENCE); }

// case: a helper that may never return gets a way to
// with: pocl7
// check: if (c_zero) { return 0; } … for (
int spin(global int *y) { for (;;) ++*y; }
kernel void k(global int *y) { spin(y); }
