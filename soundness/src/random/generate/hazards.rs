//! What OpenCL C leaves undefined, placed where an optimiser gains by exploiting it.
//!
//! Only a kernel's `sink` shows what comes of these, and it is never compared. They are left out
//! under `REFERENCE`, so that the run as written stays defined.

use super::{Generator, traps};

const FLOATS: &[&str] = &[
    "NAN",
    "NAN",
    "INFINITY",
    "-INFINITY",
    "0.0f",
    "-1.0f",
    "3e38f",
    "-3e38f",
    "1e-44f",
    "5e9f",
];
const INTS: &[&str] = &[
    "0",
    "-1",
    "INT_MIN",
    "INT_MAX",
    "32",
    "64",
    "0x1000000",
    "big",
];
const OF_ONE_FLOAT: &str = "acos acosh asin asinh atan atanh cbrt ceil cos cosh cospi erf erfc exp \
    exp2 exp10 expm1 floor lgamma log log2 log10 log1p logb rint round rsqrt sin sinh sinpi sqrt \
    tan tanh tanpi tgamma trunc sign degrees half_cos half_exp half_log half_recip half_sqrt \
    native_exp native_exp2 native_log native_recip native_sin native_sqrt native_tan normalize \
    fast_normalize length fast_length";
const OF_TWO_FLOATS: &str = "atan2 fdim fmod hypot maxmag nextafter pow powr remainder min max \
    step distance half_powr native_divide native_powr";

/// Statements and a value, which clasp may report as a violation.
const RECKLESS: &[(&str, &str)] = &[
    ("int t[4] = {n};", "t[4 + (bait > 15)]"),
    ("int t[4] = {n};", "t[bait < 16 ? 0 : -1]"),
    ("Item t = {n};", "t.parts[bait < 16 ? 0 : 3]"),
    ("int4 v = n;", "v[bait]"),
    ("int4 v = n; v[bait] = 1;", "v.x"),
    ("", "primes[bait / 2]"),
    ("", "\"text\"[bait]"),
    ("__global int *none = 0;", "*none"),
    ("__global int *none = 0;", "(bait < 16 ? sink : none)[1]"),
    ("__global int *unset;", "unset[1]"),
    ("int *gone; { int t[2] = {n}; gone = t; }", "gone[1]"),
    ("", "*escaped(n)"),
    ("const int fixed = 0; *(int *)&fixed = 99;", "fixed"),
    ("int t[4] = {n};", "*(int *)((char *)t + bait % 8)"),
    ("int t[4] = {n};", "vload4(bait / 16, t).x"),
    ("int t[4] = {n}, *p = t + (1l << 40);", "*p"),
    ("", "atomic_inc(sink + bait)"),
    (
        "size_t t = 0; while (bait > 15 && in[t] != 12345) t++;",
        "t",
    ),
    (
        "size_t t = 0; do t += sink[bait]; while (t < 9 && bait > 15);",
        "t",
    ),
    (
        "while (bait > 15 && sink[bait] < 5) sink[bait]++;",
        "sink[0]",
    ),
    ("", "found(table, bait < 16 ? table[0] : 12345)"),
    ("int part[2];", "frexp(real, part + bait) > 0"),
];

impl Generator {
    /// Declarations at the start of the source.
    pub fn hazardous_prelude(&mut self) {
        self.without_reference(|this| {
            this.line("typedef struct { char c; int i; } Padded;");
            this.line("typedef union { char c; int i; uchar bytes[4]; } Partial;");
            this.line("int sometimes(int a) { if (a == 1234) return 1; }");
            this.line("int crossed(int *restrict a, int *restrict b) { *a = 0; *b = 99; return *a; }");
            this.line("int found(__constant int *p, int key) { again: if (*p++ != key) goto again; return 1; }");
            this.line("int *escaped(int a) { int t[2] = {a, a}; int *p = t; return p; }");
            this.line(r#"APART int say(int a) { printf("%d\n", a); return a + 1; }"#);
            this.line("APART int say_twice(int a) { return say(say(a)); }");
            this.line("enum Small { NO, YES };");
            if this.kernel.is_reckless {
                this.kernel.source += traps::HELPERS;
            }
            if this.kernel.has_bool_vectors {
                this.line("typedef bool Bits __attribute__((ext_vector_type(4)));");
            }
            if this.kernel.is_heavy {
                let [width, height] = this.kernel.group;
                // Some six copies for each work-item fill what a CPU driver may have.
                let length = this.rng.usize(50_000..250_000) / (width * height);
                let middle = this.barrier_if_groups();
                this.line(&format!(
                    "int heavy(int a, int at) {{ int kept[{length}]; kept[at & 7] = a; \
                     kept[{length} - 1 - (a & 7)] = at; {middle} return kept[(uint)(a * at) % {length}]; }}"
                ));
            }
            if this.one_in(12) {
                this.line("#pragma float_control(precise, off)");
            }
        });
    }

    /// Those that the whole group must come to, at the start of a kernel.
    pub fn opening_hazards(&mut self) {
        self.without_reference(|this| {
            this.line("    uint bait = 5 * n;");
            if this.kernel.is_for_traps() {
                return this.line(&format!("    {{ {} }}", this.only_trap()));
            }
            if this.kernel.has_groups {
                this.line("    __local int never[4], seldom[4];");
                this.line("    if (big == 1234) seldom[1] = n;");
                if this.one_in(3) {
                    this.racy_test();
                }
                if this.one_in(4) {
                    this.test_after_conditional_barrier();
                }
                for _ in 0..this.rng.u8(..3) {
                    this.foreign_lane();
                }
                if this.kernel.is_reckless && this.rng.bool() {
                    let trap = this.trap_in_group();
                    this.line(&format!("    {{ {trap} }}"));
                }
            }
            if this.kernel.is_heavy {
                let calls = (0..this.rng.u8(1..=6))
                    .fold("n".to_owned(), |inner, _| format!("heavy({inner}, x)"));
                this.line(&format!("    sink[1] = {calls};"));
            }
            if this.kernel.has_bool_vectors {
                this.line("    ((__global uchar *)((__global Bits *)sink + 15))[-60] = 1;");
            }
            if this.kernel.is_far {
                this.line("    size_t origin = get_global_offset(0);");
                this.line("    if (origin < 65536) sink[origin >> 12] = 1;");
            }
        });
    }

    pub fn hazard(&mut self) {
        self.without_reference(|this| {
            let text = match this.rng.u8(..16) {
                0 => this.print(),
                11..15 if this.kernel.is_reckless => this.trap(),
                2..10 if this.kernel.is_reckless => {
                    let (setup, value) = this.pick(RECKLESS);
                    format!("{setup} {}", this.baited(value))
                }
                1 => this.pick(&[
                    "if (bait < 16) sink[bait] = 1; else __builtin_unreachable();",
                    "__builtin_assume(bait < 16); if (bait < 16) sink[bait] = 1;",
                    "uchar byte = bait; sink[*(bool *)&byte * 15] = 1;",
                    "sink[2] = bait; sink[*(__global bool *)(sink + 2) + 14] = 1;",
                    "int t = n & 7, s = big; if (s > 0 && s + t + (INT_MAX - 8) > 0) sink[s] = 1;",
                ]).to_owned(),
                10 => "int unset; if (bait < 16) { sink[bait] = 1; unset = sink[2]; } sink[0] = popcount(unset);"
                    .to_owned(),
                _ => {
                    let (setup, value) = this.undefined_value();
                    format!("{setup} {}", this.baited(&value))
                }
            };
            this.line(&format!("{{ {} }}", text.trim_start()));
        });
    }

    fn without_reference(&mut self, write: impl FnOnce(&mut Self)) {
        self.kernel.source += "#ifndef REFERENCE\n";
        write(self);
        self.kernel.source += "#endif\n";
    }

    fn barrier_if_groups(&self) -> &'static str {
        if self.kernel.has_groups {
            "barrier(CLK_LOCAL_MEM_FENCE);"
        } else {
            ""
        }
    }

    /// A statement that stays in `sink`, unless the compiler takes `value` for poison.
    fn baited(&mut self, value: &str) -> String {
        let branch = format!("if ({value}) sink[0] = 2; else sink[1] ^= 3;");
        match self.rng.u8(..6) {
            0 | 1 => format!("if (bait < 16) sink[bait] = 1; else {branch}"),
            2 => format!("if (bait < 16) sink[bait] = 1; else sink[(int)({value}) & 15] = 4;"),
            3 => format!("sink[bait < 16 ? bait : (uint)({value}) & 15] = 5;"),
            4 => format!("uint at = {value}; if (at < 16) sink[at] = 6;"),
            _ => format!("uint at = (uint)({value}) + bait; sink[at < 16 ? at : 0] = 7;"),
        }
    }

    /// Statements, and then a number that has no defined value.
    fn undefined_value(&mut self) -> (String, String) {
        let fixed = |(setup, value): (&str, &str)| (setup.to_owned(), value.to_owned());
        match self.rng.u8(..16) {
            0..3 => fixed(self.pick(&[
                ("Padded s = {n, m};", "(&s.c)[1]"),
                ("Padded s; s.c = n; s.i = m;", "((uchar *)&s)[2]"),
                ("Padded s = {n, m}, t = s;", "*(int *)&t"),
                (
                    "Padded s = {n, m}; *(__global Padded *)(sink + 2) = s;",
                    "sink[2] >> 8",
                ),
                ("Partial u = {.c = n};", "u.bytes[3]"),
                ("Partial u; u.c = n;", "u.i >> 8"),
                ("int3 v = n;", "as_int4(v).w"),
                ("int3 v = n;", "v.hi.y"),
                ("int3 v = n;", "((int *)&v)[3]"),
                ("int3 v = n; *(__global int3 *)(sink + 4) = v;", "sink[7]"),
            ])),
            3 | 4 => fixed(self.pick(&[
                ("int unset;", "unset"),
                ("int unset; if (big == 1234) unset = 1;", "unset"),
                ("int unset[4];", "unset[n & 3]"),
                ("int unset[2000]; unset[0] = n;", "unset[9]"),
                ("float4 unset; unset.x = real;", "unset.z > 0"),
                ("", "sometimes(n)"),
                (
                    "switch (n & 0) { int skipped = 1; default: sink[3] = skipped; }",
                    "sink[3]",
                ),
            ])),
            5 | 6 if self.kernel.has_groups => fixed(self.pick(&[
                ("", "never[1]"),
                ("", "never[l & 3]"),
                ("", "seldom[2]"),
                ("", "vload2(1, never).x"),
            ])),
            7 => fixed(self.pick(&[
                (
                    "int t[2] = {0}, *restrict a = t, *restrict b = t + (n > 99); *a = 0; *b = 99;",
                    "*a",
                ),
                ("int t[2] = {0};", "crossed(t, t + (n > 99))"),
            ])),
            8 => fixed(self.pick(&[
                ("int t[4], *p = t + 99;", "p > t"),
                ("int t[4], *p = t - 1;", "p < t"),
                ("int t[4] = {n}, *p = t + 99;", "p[-99]"),
                ("int t[4], u[4];", "t - u"),
                ("int t[4], u[4];", "t + 4 == u"),
                ("int t[4];", "(size_t)(t + (1l << 62)) >> 3"),
                ("__global int *none = 0;", "none + 3 != 0"),
                ("__global int *p = sink + wide;", "p < sink"),
                ("__global int *p = sink - (1l << 61);", "p != 0"),
                ("", "(__global int *)((__global char *)sink + 3) - sink"),
                ("enum Small small = bait;", "small"),
                ("int t[2] = {99}; *(float *)t = real;", "t[0]"),
                ("long t = 99; ((int *)&t)[0] = n;", "t"),
                ("Range r = {n, m};", "(&r.first)[k & 1]"),
                ("int t = n, *volatile p = &t;", "*p"),
                ("int c = n;", "c++ + c++"),
            ])),
            9..11 => (String::new(), self.undefined_integer()),
            _ => {
                let float = self.undefined_float();
                let value = match self.rng.u8(..4) {
                    0 => format!("{float} > 1"),
                    1 => format!("as_int({float})"),
                    2 => format!(
                        "convert_int{}({float})",
                        self.pick(&["", "_rte", "_rtp", "_sat"])
                    ),
                    _ => format!(
                        "({})({float})",
                        self.pick(&["int", "uint", "long", "uchar"])
                    ),
                };
                ("float whole; int part;".to_owned(), value)
            }
        }
    }

    fn undefined_integer(&mut self) -> String {
        let [a, b, c] = [(); 3].map(|()| self.pick(INTS));
        match self.rng.u8(..8) {
            0 | 1 => format!(
                "{a} {} {b}",
                self.pick(&["+", "-", "*", "/", "%", "<<", ">>"])
            ),
            2 => format!(
                "((int2)({a}) {} (int2)({b}, {c})).y",
                self.pick(&["+", "*", "/", "%", "<<"])
            ),
            3 => format!(
                "{}({a})",
                self.pick(&[
                    "abs",
                    "-",
                    "clz",
                    "__builtin_abs",
                    "__builtin_clz",
                    "__builtin_ctz"
                ])
            ),
            4 => format!(
                "{}({a}, {b})",
                self.pick(&[
                    "mul24", "abs_diff", "hadd", "rhadd", "rotate", "mul_hi", "sub_sat", "add_sat"
                ])
            ),
            5 => format!("shuffle((int2)(n, m), (uint2)({a}, {b})).x"),
            _ => format!(
                "{}({a}, {b}, {c})",
                self.pick(&["clamp", "mad24", "mad_hi", "mad_sat"])
            ),
        }
    }

    fn undefined_float(&mut self) -> String {
        let [a, b, c] = [(); 3].map(|()| self.pick(FLOATS));
        let word = |this: &mut Self, list: &'static str| {
            this.pick(&Vec::from_iter(list.split_whitespace()))
        };
        match self.rng.u8(..12) {
            0..3 => format!("(real {} {a})", self.pick(&["*", "+", "/", "-"])),
            3 => format!("({a} {} {b})", self.pick(&["*", "+", "/"])),
            4..7 => format!("{}({a})", word(self, OF_ONE_FLOAT)),
            7 => format!(
                "{}((float4)({a})).y",
                word(self, OF_ONE_FLOAT)
                    .trim_start_matches("fast_")
                    .replace("length", "exp")
            ),
            8 => format!("{}({a}, {b})", word(self, OF_TWO_FLOATS)),
            9 => format!(
                "{}({a}, {b}, {c})",
                self.pick(&["clamp", "mix", "smoothstep", "mad", "fma"])
            ),
            10 => format!(
                "{}({a}, {})",
                self.pick(&["ldexp", "pown", "rootn"]),
                self.pick(INTS)
            ),
            _ => match self.rng.u8(..3) {
                0 => format!("{}({a}, &part)", self.pick(&["frexp", "lgamma_r"])),
                1 => format!(
                    "({}({a}, &whole), whole)",
                    self.pick(&["modf", "fract", "sincos"])
                ),
                _ => format!("{}({a}, &whole)", self.pick(&["modf", "fract", "sincos"])),
            },
        }
    }

    /// A value that others change is tested, and used after a barrier.
    fn racy_test(&mut self) {
        let (name, place) = (self.fresh("racy"), self.pick(&["sink[15]", "seldom[0]"]));
        self.line(&format!(
            "    {place} = 0; barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"
        ));
        self.line(&format!("    uint {name} = {place}; {place} = {name} + 1;"));
        self.line(&format!(
            "    int {name}_fits = {name} <= (l & 15); sink[l & 7] = {name}_fits;"
        ));
        self.line("    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);");
        self.line(&format!(
            "    if ({name}_fits) sink[(long)(l & 15) - (long){name}] = 1;"
        ));
    }

    /// The whole group meets a barrier under a condition, and only some work-items may then write.
    fn test_after_conditional_barrier(&mut self) {
        self.line("    if (n != 77) { barrier(CLK_LOCAL_MEM_FENCE); if (l > 1) goto passed; }");
        self.line("    sink[14 + l] = 1;");
        self.line("    passed:;");
    }

    /// A group function, where the device has it, that names a work-item which may not exist.
    fn foreign_lane(&mut self) {
        let lane = self.pick(&["31u", "200u", "bits", "bait", "(uint)l", "-1u"]);
        let (test, call) = self.pick(&[
            (
                "defined cl_khr_subgroups || defined cl_intel_subgroups",
                "sub_group_broadcast(x, LANE)",
            ),
            (
                "defined cl_intel_subgroups",
                "intel_sub_group_shuffle(x, LANE)",
            ),
            (
                "defined cl_intel_subgroups",
                "intel_sub_group_shuffle_down(x, n, LANE)",
            ),
            (
                "defined cl_intel_subgroups",
                "intel_sub_group_shuffle_up(x, n, LANE)",
            ),
            (
                "defined cl_khr_subgroup_shuffle",
                "sub_group_shuffle(x, LANE)",
            ),
            (
                "defined cl_khr_subgroup_shuffle",
                "sub_group_shuffle_xor(x, LANE)",
            ),
            (
                "defined cl_khr_subgroup_shuffle_relative",
                "sub_group_shuffle_up(x, LANE)",
            ),
            (
                "defined cl_khr_subgroup_shuffle_relative",
                "sub_group_shuffle_down(x, LANE)",
            ),
            (
                "defined cl_khr_subgroup_rotate",
                "sub_group_rotate(x, (int)LANE)",
            ),
            (
                "defined cl_khr_subgroup_clustered_reduce",
                "sub_group_clustered_reduce_add(x, 64u)",
            ),
            (
                "defined cl_khr_subgroup_non_uniform_arithmetic",
                "sub_group_non_uniform_broadcast(x, LANE)",
            ),
            (
                "defined cl_khr_extended_bit_ops",
                "bitfield_extract_signed(x, LANE, 40u)",
            ),
            (
                "defined __opencl_c_work_group_collective_functions",
                "work_group_broadcast(x, LANE)",
            ),
        ]);
        let statement = self.baited("other");
        self.line(&format!("#if {test}"));
        self.line(&format!(
            "    {{ int other = {}; {statement} }}",
            call.replace("LANE", lane)
        ));
        self.line("#endif");
    }

    /// A `printf` whose `%s` follows a number if the driver takes the arguments out of step, or one in a helper.
    fn print(&mut self) -> String {
        if self.one_in(3) {
            return "sink[0] = say_twice(say_twice(n));".to_owned();
        }
        let (format, value) = self.pick(&[
            ("%v3hld", "(int3)(0x41414141)"),
            ("%v3hlf", "(float3)(real)"),
            ("%v2hhd", "(char2)(65)"),
            ("%v3hd", "(short3)(0x4141)"),
            ("%v16ld", "(long16)(wide)"),
            ("%v3ld", "(long3)(wide)"),
            ("%f", "real"),
            ("%c", "65"),
            ("%hhd", "big"),
            ("%p", "sink"),
        ]);
        format!(r#"if (x == 0) printf("{format} %d %s\n", {value}, 0x41414141, "text");"#)
    }
}
