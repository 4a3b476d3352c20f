// case: a search asks now and then, and what follows it is skipped after a stop
// with: twin
// check: c_rounds = c_rounds + 1u; if (!(c_rounds & 1023u)) { … clasp_is_alarmed(
// check: c_stopped = 1u; c_rounds = 1023u; break;
// check: && c_runs ? (void)(
// check: clasp_alarm(c_record);
kernel void k(global const int *x, global int *y) { int i = 0; while (x[i] != 7) i++; *y = i; }

// case: a loop that counts to a loaded bound asks once
// with: twin
// check: { c_stopped = 1u; } else { for (; u_i < u_n;
// not: c_rounds
kernel void k(global const int *x, global int *y) { int n = *x; for (int i = 0; i < n; i++) y[i] = 1; }

// case: a jump back is a loop too
// with: twin
// check: c_rounds = 1023u; return; } } goto
kernel void k(global const int *x) { int i = 0; again: if (x[i++] != 7) goto again; }

// case: a loop that no load can change is left alone
// with: twin
// keeps
kernel void k(global int *y, int n) { for (int i = 0; i != n; i += 2) y[i] = y[i + 1]; }
