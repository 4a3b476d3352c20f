//! Makes a kernel from a seed.
//!
//! As written, with `REFERENCE` defined, every kernel ends, reads nothing uninitialised, and has no
//! side effects that depend on the order of evaluation; without it, `hazards` adds what is undefined.
//! Otherwise it does as it likes: it overflows, divides by zero, skips barriers and
//! goes out of bounds. Its indices are mostly near to being right, and often guarded, or nearly so.

mod detours;
mod exchanges;
mod expr;
mod float_indices;
mod hazards;
mod meaning;
mod memory;
mod proofs;
mod stmt;
mod traps;

use anyhow::Result;
use fastrand::Rng;

use crate::as_written::Driver;

pub struct Kernel {
    pub seed: u64,
    pub source: String,
    pub flags: &'static str,
    /// Whether it is built as OpenCL C 3.0 where the device has that.
    pub is_modern: bool,
    /// The local size of its launches.
    pub group: [usize; 2],
    /// Whether some of its launches have a small offset.
    pub has_offsets: bool,
    /// Whether they all have a large one, which it takes off its id.
    pub is_far: bool,
    /// Whether its private memory may be more than a device has.
    pub is_heavy: bool,
    /// Whether its hazards may be violations, so that a launch that is valid as written may fail.
    pub is_reckless: bool,
    /// Whether it has a type that clasp may reject.
    pub has_bool_vectors: bool,
    /// Whether it has local memory, and may have barriers and ask for its group.
    pub has_groups: bool,
    /// Whether it needs a grid of two dimensions.
    pub is_planar: bool,
    /// Whether it is valid only for views that are aligned to vectors.
    pub casts_to_vectors: bool,
}

/// What the statement being made can name.
#[derive(Clone, Default)]
struct Scope {
    /// `int`s of small magnitude that never change, or only as a loop counts: they can bound a loop.
    small: Vec<String>,
    /// Other integers that may be read.
    others: Vec<String>,
    /// Integers that may be assigned.
    mutable: Vec<String>,
    /// Expressions that a condition around has just tested, so that accesses can repeat them.
    tested: Vec<String>,
    arrays: Vec<Array>,
    /// Pointers to global `int`s that may be assigned.
    cursors: Vec<String>,
    /// How many loops are around.
    loops: usize,
    /// How many blocks are around.
    depth: usize,
    /// The labels ahead that a `goto` may go to.
    exits: Vec<String>,
    is_helper: bool,
}

/// An array of, or a pointer to, `int`s.
#[derive(Clone)]
struct Array {
    name: String,
    space: &'static str,
    /// If it is fixed.
    length: Option<i32>,
    is_writable: bool,
}

struct Generator {
    rng: Rng,
    kernel: Kernel,
    scope: Scope,
    helpers: Vec<String>,
    odd_types: Vec<detours::Odd>,
    /// Whether indices may come from memory, which no proof covers.
    gathers: bool,
    /// Whether each work-item starts from a part of the buffers of its own, so that few launches race.
    keeps_apart: bool,
    /// Its one kind of atomic update, so that their order does not matter.
    atomic: &'static str,
    names: usize,
}

const PRELUDE: &str = "\
typedef struct { int key; int parts[3]; short tag; uchar low, high; } Item;
typedef struct { int first, count; } Range;
typedef struct { __global int *data; int length; } Span;
__constant int primes[8] = {2, 3, 5, 7, 1, 0, 4, 6};
";

impl Kernel {
    pub fn generate(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let has_groups = rng.u8(..5) < 2;
        let flags = [
            "-cl-fast-relaxed-math",
            "-cl-finite-math-only",
            "-cl-unsafe-math-optimizations",
            "-cl-denorms-are-zero",
        ];
        let mut kernel = Kernel {
            seed,
            source: [PRELUDE, meaning::HELPERS, detours::HELPERS].concat(),
            flags: flags.get(rng.usize(..10)).unwrap_or(&""),
            is_modern: rng.u8(..3) == 0,
            group: [
                [1, 2, 3, 4, 5, 7, 8, 8, 16, 16, 20][rng.usize(..11)],
                if has_groups { rng.usize(1..=2) } else { 1 },
            ],
            has_offsets: rng.u8(..4) == 0,
            is_far: rng.u8(..10) == 0,
            is_heavy: rng.u8(..20) == 0,
            is_reckless: rng.u8(..6) == 0,
            has_bool_vectors: rng.u8(..100) == 0,
            has_groups,
            is_planar: rng.u8(..5) == 0,
            casts_to_vectors: false,
        };
        if kernel.is_for_proofs() {
            kernel.source += proofs::PRELUDE;
            (kernel.is_heavy, kernel.has_bool_vectors) = (false, false);
            kernel.is_reckless = has_groups && rng.bool();
        }
        if kernel.is_for_traps() {
            (kernel.is_heavy, kernel.has_bool_vectors) = (false, false);
            (kernel.is_reckless, kernel.has_groups) = (true, traps::needs_group(seed));
            kernel.group = [8, 1];
        }
        let mut generator = Generator {
            gathers: rng.u8(..4) == 0,
            keeps_apart: rng.u8(..4) != 0,
            atomic: if rng.bool() { "add" } else { "max" },
            rng,
            kernel,
            scope: Scope::default(),
            helpers: Vec::new(),
            odd_types: Vec::new(),
            names: 0,
        };
        generator.odd_helpers();
        generator.hazardous_prelude();
        for _ in 0..generator.rng.usize(..3) {
            generator.helper();
        }
        generator.entry();
        generator.kernel
    }

    pub fn is_for_proofs(&self) -> bool {
        (proofs::FIRST_SEED..traps::FIRST_SEED).contains(&self.seed)
    }

    fn is_for_traps(&self) -> bool {
        self.seed >= traps::FIRST_SEED
    }

    /// Whether its functions are proved once for all their calls, as those of a large kernel are.
    pub fn is_outlined(&self) -> bool {
        self.is_for_proofs() && self.seed.is_multiple_of(3)
    }

    /// Builds it unoptimised, and without its hazards.
    pub fn build_as_written(&self, driver: &Driver) -> Result<ocl::Program> {
        driver.build(&self.source, "-cl-opt-disable -w -DREFERENCE")
    }
}

fn array(name: &str, space: &'static str, length: Option<i32>, is_writable: bool) -> Array {
    let name = name.to_owned();
    Array {
        name,
        space,
        length,
        is_writable,
    }
}

fn names(list: &str) -> Vec<String> {
    list.split(' ').map(str::to_owned).collect()
}

impl Generator {
    /// `int h(__global int *p, int *q, int a, int b)`, where `q` may have eight elements.
    fn helper(&mut self) {
        let name = self.fresh("helper");
        self.scope = Scope {
            small: names("a"),
            others: names("b"),
            mutable: names("b"),
            arrays: vec![
                array("p", "__global", None, true),
                array("q", "__private", Some(8), true),
            ],
            cursors: names("p"),
            loops: 1,
            is_helper: true,
            ..Scope::default()
        };
        self.line(&format!(
            "int {name}(__global int *p, int *q, int a, int b) {{"
        ));
        self.block(1..=2, |generator| {
            let value = generator.index();
            generator.line(&format!("return {value};"));
        });
        self.line("}");
        self.helpers.push(name);
    }

    fn entry(&mut self) {
        self.scope = Scope {
            small: names("x x x n m k"),
            others: names("big bits wide i j given.first given.count"),
            mutable: names("i j given.count"),
            arrays: vec![
                array("out", "__global", None, true),
                array("out", "__global", None, true),
                array("in", "__global const", None, false),
                array("table", "__constant", None, false),
                array("primes", "__constant", Some(8), false),
                array("own", "__private", Some(8), true),
            ],
            ..Scope::default()
        };
        let scratch = if self.kernel.has_groups {
            ", __local int *scratch"
        } else {
            ""
        };
        self.line(&format!(
            "__kernel void random(__global int *out, __global Item *items, __global const int *in, \
             __constant int *table, __global int *sink,\n        int n, int m, int k, int big, uint bits, long wide, float real, ulong second, Range given{scratch}) {{"
        ));
        let id = self.id();
        self.line(&format!(
            "    int x = {id}, i = x, j = 0, sum = 0, own[8] = {{1, 0, 3}};"
        ));
        if self.kernel.is_far {
            self.line("    if (get_global_id(0) == second) sum = 1000;");
        }
        if self.kernel.is_planar {
            self.line("    int y = get_global_id(1);");
            self.scope.small.extend(names("y y"));
        }
        if self.kernel.has_groups {
            self.line("    __local int tile[8], posted;");
            self.line("    int l = get_local_id(0), size = get_local_size(0);");
            self.line("    for (int e = l; e < 8; e += size) tile[e] = e;");
            self.line("    barrier(CLK_LOCAL_MEM_FENCE);");
            self.scope.small.extend(names("l l size"));
            self.scope
                .arrays
                .push(array("tile", "__local", Some(8), true));
            // What it holds at first is unknown, so it is only written.
            self.scope
                .arrays
                .push(array("scratch", "__local", None, true));
        }
        self.line("    __global int *shared = out;");
        if self.keeps_apart {
            let item = if self.kernel.is_planar {
                "(x + 22 * y)"
            } else {
                "x"
            };
            let room = if self.kernel.is_planar { 8 } else { 32 };
            self.line(&format!(
                "    out += {room} * {item}, items += {room} * {item};"
            ));
        }
        if self.one_in(4) {
            // Each work-item has its own copy of an argument.
            let change = self.pick(&["given.first++;", "bumped(&given.first);"]);
            self.line(&format!("    {change}"));
        }
        if self.kernel.has_groups && !self.kernel.is_for_traps() && self.rng.u8(..3) < 2 {
            let has_flag = self.kernel.is_for_proofs() && self.rng.bool();
            match self.rng.bool() {
                _ if has_flag => self.local_flag(),
                true => self.exchange(),
                false => self.detour_in_group(),
            }
            // Most other statements would have the kernel predicated, or its launches rejected.
            if self.rng.bool() {
                return self.line("    out[x] += sum;\n}");
            }
        }
        if !self.kernel.is_for_traps() && self.one_in(4) {
            self.detour();
        }
        self.opening_hazards();
        if self.kernel.is_for_traps() {
            return self.line("    out[x] += given.first;\n}");
        }
        // A small kernel is optimised further, and more of its launches run.
        let is_dense = self.one_in(3);
        if is_dense {
            for _ in 0..6 {
                self.hazard();
                self.computation();
            }
        }
        self.block(if is_dense { 0..=0 } else { 1..=5 }, |generator| {
            generator.line("out[0] += sum + i + j + own[x & 7];")
        });
        self.line("}");
    }

    /// The work-item's id along the first axis, as a small number.
    fn id(&self) -> &'static str {
        match self.kernel.is_far {
            true => "(get_global_id(0) - get_global_offset(0))",
            false => "get_global_id(0)",
        }
    }

    fn line(&mut self, text: &str) {
        self.kernel.source += &format!("{}{text}\n", "    ".repeat(self.scope.depth));
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn one_in(&mut self, count: u8) -> bool {
        self.rng.u8(..count) == 0
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }
}
