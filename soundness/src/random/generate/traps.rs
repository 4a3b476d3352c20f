//! Statements in which a guard, or the place where a twin keeps a variable, could break a proof or
//! make a loop endless.
//!
//! As with `hazards`, only `sink` shows what comes of them. Most fault if `index` is above 15.
//! That depends on data, so that the launch runs and is not rejected.

use super::Generator;

/// The kernels from this seed on have one trap each, in turn, and no other statement that could end
/// a launch first.
pub const FIRST_SEED: u64 = 2_000_000;

pub const HELPERS: &str = "\
typedef struct { int *to; long first, rest[6]; } Record;
void clear_at(int *at, long on, long back) { *(at + on - back) = 0; }
int own_at(int *at, long on, long back) { return *(at + on - back); }
int given_at(__constant int *at, long on, long back) { return *(at + on - back); }
void revisit(int **keep, int *old, __global int *sink, int index) { int at[1] = {0}; if (index) { *old = index; sink[at[0]] = 8; } *keep = at; }
void point(int **to, int *value) { *to = value; }
void resume(int **keep, int *at, int skips) { if (skips) goto use; int *kept; point(&kept, at); return; use: if (kept) *kept = 17; }
int **dead(void) { int *kept; return &kept; }
__attribute__((noinline)) int leave(int at) { int own[64] = {0}; *dead() = own; return own[at & 63]; }
__attribute__((noinline)) void spoil(int **old, __global int *sink, int at) { __global int *rows[4] = {sink, sink, sink, sink}; for (int e = 0; e < 64; e++) (*old)[e] = 8; *rows[at & 3] = 8; }
void finish(int *is_done) { *is_done = 1; }
uint common(uint a, uint b) { while (a != b) if (a > b) a -= b; else b -= a; return a; }
void enter(__global int *sink, uint index, __constant int *table) { uint at = index > 15 ? 1043 : 0; while (at > 15) at -= 1 + (sink[index] & 1); int e = 0, end = *table & 3; if (at) goto inside; for (; e < end; e++) { inside: sink[at] = 8; } }
uint lowered(__constant int *from) { barrier(CLK_LOCAL_MEM_FENCE); uint at = (*from & 7) + 16; while (at > 15) at--; return at; }
";

/// `far` is a count of elements that makes a guard give up a pointer.
const ANYWHERE: &[&str] = &[
    // The first call of a helper brings the guard, which drops the access of the second.
    "int at[1] = {17}, other[1]; clear_at(other, 0, *table >> 31); clear_at(at, far, far); sink[at[0]] = 8;",
    "int at[1] = {17}; sink[0] = own_at(at, 0, *table >> 31); sink[17 - own_at(at, far, far)] = 8;",
    // These moves add up to 2^64 bytes only where pointers are thin.
    "Record all[1] = {0}, *p = all; long step = (long)(bait > 15) << 56; p = p + step + step + step + step; p->first = 5; sink[index & 15] = all[0].first;",
    // A twin has one place for a variable of all calls of a function.
    "int *all[100], first, *kept; revisit(&kept, &first, sink, 0); revisit(all, kept, sink, 17);",
    "int at[1] = {0}, other[1], *unused; resume(&unused, at, 0); resume(&unused, other, index > 15); sink[at[0]] = 8;",
    "int **old = dead(); sink[1] = leave(n); spoil(old, sink, *table);",
    // Only a value that a fault changes keeps these loops going.
    "int is_done = index < 16; for (; !is_done; sink[0]++) if (sink[index]) finish(&is_done);",
    "struct { __global int *to; } view = {sink}; view.to[0] = 0; while (index > 15 && !view.to[0]) sink[index] = 1;",
    "size_t end = index > 15; for (size_t e = 0; e < end; e++) if (!sink[index]) sink[0] = end++;",
    // What follows a loop that a fault has ended cannot rely on its test, nor on what it reads.
    "while (index > 15 && !sink[index]) {} sink[0] = 0; if (common(primes[*table & 3], 6) == 9) printf(\"never\");",
    "enter(sink, index, table);",
];

/// The whole group must come to these, and they make a kernel use its work-group.
const IN_GROUPS: &[&str] = &[
    "sink[0] = given_at(table, 0, *table >> 31); uint at = given_at(primes, far * (l & 1), far * (l & 1)) - 2; \
     if (at < 16) { barrier(CLK_LOCAL_MEM_FENCE); sink[at] = 8; }",
    "for (int e = 0; e < 2; e++) { uint at[1] = {at[0]}, first = at[0]; \
     if (first < 16) { barrier(CLK_LOCAL_MEM_FENCE); sink[first] = 8; } at[0] = 17 * (l > 0); }",
    "int start = sink[index]; sink[lowered(primes)] = 8; while (index > 15 && !sink[index]) start++; sink[0] = start;",
    // A work-item that has stopped reads zero, and so goes where the others' proof has nobody go.
    "if (!l) posted = 0; else while (index > 15 && !sink[index]) {} barrier(CLK_LOCAL_MEM_FENCE); \
     if ((uint)posted < 16) { if (!primes[*table & 3]) { barrier(CLK_LOCAL_MEM_FENCE); if (l) posted = 17; \
     barrier(CLK_LOCAL_MEM_FENCE); } else if (!l) sink[posted] = 8; }",
    // Oclgrind runs no assembly.
    "int at = 0;\n#ifdef cl_intel_subgroups\nsink[at + ({ __asm__(\"\" : \"=r\"(at) : \"0\"(17)); 0; })] = 8;\n#endif\n",
];

/// Whether the trap of a kernel from [`FIRST_SEED`] on needs a group.
pub fn needs_group(seed: u64) -> bool {
    position(seed) >= ANYWHERE.len()
}

fn position(seed: u64) -> usize {
    (seed - FIRST_SEED) as usize % (ANYWHERE.len() + IN_GROUPS.len())
}

fn with_inputs(statement: &str) -> String {
    format!(
        "uint index = bait + (*table == 12345); long far = (long)(index > 15) << 62; {statement}"
    )
}

impl Generator {
    pub fn trap(&mut self) -> String {
        with_inputs(self.pick(ANYWHERE))
    }

    pub fn trap_in_group(&mut self) -> String {
        with_inputs(self.pick(IN_GROUPS))
    }

    /// The trap of a kernel that has nothing else.
    pub fn only_trap(&self) -> String {
        with_inputs([ANYWHERE, IN_GROUPS].concat()[position(self.kernel.seed)])
    }
}
