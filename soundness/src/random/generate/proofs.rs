//! Constructs for which the prover has rules of its own. Each makes a value that later indices use.

use super::{Generator, array};

/// A million kernels from this seed on have these in place of hazards.
pub const FIRST_SEED: u64 = 1_000_000;

pub const PRELUDE: &str = "\
typedef struct { int first, sizes[3]; float weight; short2 pair; } Shape;
void fill(int *to, int count, int start, int step) { for (int e = 0; e < count; e++) to[e] = start + e * step; }
int size_of(Shape shape, int at) { shape.sizes[0]++; return shape.sizes[at]; }
void grow(Shape *shape, int by) { shape->sizes[1] += by; shape->first = shape->sizes[2]; }
__constant Range steps[4] = {{1, 2 * 3}, {0, 1 << 2}, {7 - 2}, {3, 7}};
#ifdef REFERENCE
#define BETWEEN(x, last) fmin(fmax(x, 0.0f), last)
#else
#define BETWEEN(x, last) min(max(x, 0.0f), last)
#endif
";

impl Generator {
    pub fn for_proofs(&mut self) {
        let (may_loop, has_groups) = (
            self.scope.depth < 3 && self.scope.loops < 2,
            self.kernel.has_groups,
        );
        match self.rng.u8(..30) {
            20..23 => self.compared_float(),
            23 | 24 => self.float_lanes(),
            25 => self.bit_index(),
            26 | 27 if !self.scope.is_helper => self.loaded_index(),
            28 | 29 if may_loop && !self.scope.is_helper => self.open_ended_loop(),
            16..20 if may_loop && !self.scope.is_helper => self.sweep(),
            0..4 => self.index_array(),
            4 | 5 => self.shape(),
            6 => self.pointer_array(),
            7..10 => self.float_index(),
            10 | 11 if may_loop => self.jump_into(),
            12 => self.unordered(),
            13 if has_groups && !self.scope.is_helper => self.local_cast(),
            14 | 15 if self.kernel.is_reckless && !self.scope.is_helper => self.sub_group_index(),
            _ => self.call(),
        }
        self.access();
    }

    fn use_next(&mut self, index: String) {
        self.scope.others.push(index.clone());
        self.scope.tested.push(index);
    }

    fn int(&mut self) -> String {
        format!("(int){}", self.tame(1))
    }

    fn index_array(&mut self) {
        let (name, a, b) = (self.fresh("at"), self.small(), self.small());
        let count = self.pick(&[3, 4, 4, 4]);
        let start = match self.rng.u8(..3) {
            0 => format!("for (int e = 0; e < {count}; e++) {name}[e] = {a} + e * {b};"),
            1 => format!("fill({name}, {count}, {a}, {b});"),
            _ => String::new(),
        };
        let first = self.int();
        self.line(&format!("int {name}[4] = {{{first}, 2}}; {start}"));
        for _ in 0..self.rng.u8(..3) {
            let (value, at, test) = (self.int(), self.int(), self.condition(0));
            let at = self.confined(at, "4");
            let line = match self.rng.u8(..8) {
                0 => format!("((uchar *){name})[4 * {at}] = {value} & 7;"),
                1 => format!("vstore2((int2)({value}), {at} / 2, {name});"),
                2 => format!("{{ int other[4] = {{0}}; ({test} ? {name} : other)[1] = {value}; }}"),
                3 => format!("if ({test}) {name}[{}] = {value};", self.rng.u8(..4)),
                4 => format!(
                    "{{ int *p = {name} + 1; p[{}] += {value}; }}",
                    self.rng.i8(-1..3)
                ),
                _ => format!("{name}[{at}] = {value};"),
            };
            self.line(&line);
        }
        let at = match self.rng.bool() {
            true => self.rng.u8(..4).to_string(),
            false => format!("{} & 3", self.small()),
        };
        self.scope.mutable.push(format!("{name}[1]"));
        self.scope
            .arrays
            .push(array(&name, "__private", Some(4), true));
        let index = match self.one_in(4) {
            true => format!("vload2({at} / 2, {name}).{}", self.pick(&["x", "y"])),
            false => format!("{name}[{at}]"),
        };
        self.use_next(index);
    }

    fn shape(&mut self) {
        let (name, [a, b, c]) = (self.fresh("shape"), [(); 3].map(|()| self.int()));
        self.line(&format!(
            "Shape {name}s[2] = {{{{{a}, {{1, {b}}}}}}}, {name} = {{2, {{{c}, {a}, 3}}}};"
        ));
        for _ in 0..self.rng.u8(..4) {
            let (value, at) = (self.small(), self.small());
            let line = match self.rng.u8(..7) {
                0 => format!("grow(&{name}, {value});"),
                1 => format!("{name}s[{at} & 1] = {name};"),
                2 => format!("{name} = {name}s[{at} & 1];"),
                3 => format!("{name}s[{at} & 1].sizes[1] = {value};"),
                4 => format!("{name}s[{at} & 1].pair.y = {value};"),
                5 => format!("fill({name}.sizes, {}, {value}, 1);", self.rng.u8(2..4)),
                _ => format!("{name}.sizes[{at} & 3] = {value};"),
            };
            self.line(&line);
        }
        let at = self.rng.u8(..3);
        let index = match self.rng.u8(..5) {
            0 => format!("size_of({name}, {at})"),
            1 => format!("({name}.first + {name}.pair.y)"),
            2 => format!("{name}s[{}].sizes[{at}]", self.rng.u8(..2)),
            _ => format!("{name}.sizes[{at}]"),
        };
        self.use_next(index);
    }

    fn pointer_array(&mut self) {
        let (name, step, at) = (self.fresh("rows"), self.small(), self.small());
        let base = if self.scope.is_helper { "p" } else { "out" };
        self.line(&format!("__global int *{name}[3];"));
        self.line(&format!(
            "for (int e = 0; e < 3; e++) {name}[e] = {base} + e * {step};"
        ));
        if self.rng.bool() {
            let (which, by) = (self.small(), self.small());
            self.line(&format!("{name}[{which} & 1] += {by};"));
        }
        let row = array(&format!("{name}[(uint){at} % 3]"), "__global", None, true);
        self.scope.arrays.extend([row.clone(), row.clone(), row]);
    }

    /// A small number that every driver computes alike, however it fuses or divides.
    fn exact_float(&mut self, depth: u8) -> String {
        if depth == 0 {
            return match self.rng.u8(..4) {
                0 => self
                    .pick(&["0.5f", "-1.25f", "2.0f", "7.5f", "0.0f"])
                    .to_owned(),
                1 if !self.scope.is_helper => "(floor(4 * real) * 0.25f)".to_owned(),
                _ => format!("(float){}", self.small()),
            };
        }
        let [a, b] = [(); 2].map(|()| self.exact_float(depth - 1));
        match self.rng.u8(..12) {
            10 => format!("{}({a}, 1.5f, {b})", self.pick(&["mad", "fma"])),
            11 => format!("BETWEEN({}, fabs({a}))", self.wild_float()),
            0..3 => format!("({a} {} {b})", self.pick(&["+", "-"])),
            3 => format!("({a} * {})", self.pick(&["0.5f", "1.5f", "-2.0f"])),
            4 => format!("{}({a}, {b})", self.pick(&["fmin", "fmax", "min", "max"])),
            5 => format!(
                "{}({a})",
                self.pick(&["floor", "ceil", "trunc", "rint", "round", "fabs", "-"])
            ),
            6 => format!("({} ? {a} : {b})", self.condition(0)),
            7 => format!("((float2)({a}, {b}) + 1).y"),
            _ => {
                let wild = self.wild_float();
                format!("fmin(fmax({wild}, -fabs({a})), fabs({b}))")
            }
        }
    }

    /// A number that a proof cannot bound, or none.
    fn wild_float(&mut self) -> String {
        let wild = format!("(float){}", self.wild(1));
        let near = format!("ldexp((float){}, -1)", self.small());
        self.pick(&[&wild, &near, &near, "NAN", "INFINITY"])
            .to_owned()
    }

    /// Oclgrind rounds a negative number up or down rightly only if the conversion saturates.
    fn conversion(&mut self) -> &'static str {
        self.pick(&[
            "(int)",
            "(int)",
            "convert_int_rte",
            "convert_int_sat_rtp",
            "convert_int_sat_rtn",
        ])
    }

    fn float_index(&mut self) {
        let (name, value) = (self.fresh("whole"), self.exact_float(2));
        let how = self.conversion();
        self.line(&format!("int {name} = {how}({value});"));
        self.use_next(name);
    }

    /// A float that only comparisons bound. Each form keeps a NaN from the conversion.
    fn compared_float(&mut self) {
        let [name, f] = ["whole", "f"].map(|stem| self.fresh(stem));
        let (value, how) = (self.wild_float(), self.conversion());
        let (least, most) = (self.pick(&["0", "0", "-1", "0.5f"]), self.exact_float(0));
        let [above, below] = [[">=", ">"], ["<", "<="]].map(|ops| self.pick(&ops));
        let whole = format!("{how}({f}{})", self.pick(&["", "", " + 0.5f", " * 2"]));
        let choice = match self.rng.u8(..4) {
            0 => format!("isnan({f}) || {least} {above} {f} || {most} {below} {f} ? 0 : {whole}"),
            1 => {
                format!("{how}({f} {above} {least} ? {f} {below} {most} ? {f} : {most} : {least})")
            }
            _ => format!("{f} {above} {least} && {f} {below} {most} ? {whole} : 0"),
        };
        self.line(&format!("float {f} = {value}; int {name} = {choice};"));
        self.use_next(name);
    }

    /// A vector with one wild lane, which is replaced, tested or passed over.
    fn float_lanes(&mut self) {
        let [name, v] = ["whole", "v"].map(|stem| self.fresh(stem));
        let ([a, b, c], wild) = ([(); 3].map(|()| self.exact_float(0)), self.wild_float());
        let [one, other] = [(); 2].map(|()| self.pick(&["x", "y", "z", "w"]));
        let index = match self.rng.u8(..4) {
            0 => format!("({v}.wz = {v}.xy, (int){v}.{one})"),
            1 => format!("({v}.w = clamp({v}.w, 0.0f, 3.0f), convert_int4({v}.ywxz).{one})"),
            2 => format!(
                "all({v}.w{other} >= 0) && all({v}.{other}w < (float2)(9, 4)) ? (int){v}.{one} : 0"
            ),
            _ => format!(
                "convert_int2({v}.zx * (float2)(2, 1)).{}",
                self.pick(&["x", "y"])
            ),
        };
        self.line(&format!(
            "float4 {v} = (float4)({a}, (float2)({b}, {c}), {wild});"
        ));
        self.line(&format!("int {name} = {index};"));
        self.use_next(name);
    }

    fn bit_index(&mut self) {
        let (name, wild, small) = (self.fresh("count"), self.wild(1), self.small());
        let index = match self.rng.u8(..6) {
            0 => format!("popcount((uchar){wild})"),
            1 => format!("31 - clz(((uint){wild} & 255) | 1)"),
            2 => format!("clz({small}) - 26"),
            3 => format!("bitselect({small}, (int){wild}, 3)"),
            4 => format!("upsample((char)-({small} & 1), (uchar){wild}) >> 5"),
            _ => format!("((int)({wild} & 1) * 32 + 28 - 4 * {small}) >> 5"),
        };
        self.line(&format!("int {name} = {index};"));
        self.use_next(name);
    }

    /// An index from a table, or one that is loaded for its test and again for its use.
    fn loaded_index(&mut self) {
        let (name, at, limit) = (self.fresh("loaded"), self.small(), self.small());
        let again = if self.one_in(4) {
            self.small()
        } else {
            at.clone()
        };
        let from = self.pick(&["in", "in", "table", "out"]);
        let change = if from == "out" { "out[1] += 9, " } else { "" };
        let index = match self.rng.u8(..4) {
            0 => format!("steps[{at} & 3].{}", self.pick(&["first", "count"])),
            _ => format!(
                "{from}[{at}] >= 0 && {from}[{at}] < {limit} ? ({change}{from}[{again}]) : 0"
            ),
        };
        self.line(&format!("int {name} = {index};"));
        self.use_next(name);
    }

    /// A loop that ends, though no proof can show it.
    fn open_ended_loop(&mut self) {
        let [t, at] = ["t", "at"].map(|stem| self.fresh(stem));
        let (start, limit, rounds) = (self.int(), self.small(), self.pick(&[3, 8, 8, 9]));
        let (test, exit) = match self.rng.u8(..3) {
            0 => (format!(" && {at} >= 0 && {at} < {limit}"), String::new()),
            1 => (
                String::new(),
                format!("if ({at} < 0 || {at} > {limit}) break;"),
            ),
            _ => (
                String::new(),
                format!("if ((uint){at} >= {limit}) {{ sum++; break; }}"),
            ),
        };
        let work = match self.rng.u8(..4) {
            0 => format!("for (int e = 0; e < {rounds}; e++) {t} += own[e] & 1;"),
            1 => format!("for (int e = 0; e < {limit}; e++) own[e]++;"),
            2 => format!("atomic_{}(out + {at}, 1);", self.atomic),
            _ => format!("sum += in[{at}];"),
        };
        self.line(&format!("int {at} = {start};"));
        self.line(&format!(
            "for (float {t} = 0; {t} < 2{test}; {t} += 0.75f) {{"
        ));
        self.line(&format!("{exit} {work} {at} = table[{at}]; }}"));
    }

    /// A loop that a `goto` or a `switch` enters in the middle.
    fn jump_into(&mut self) {
        let (c, label, first, last) = (
            self.fresh("c"),
            self.fresh("label"),
            self.small(),
            self.small(),
        );
        self.line(&format!("int {c} = {first};"));
        let (head, mark, tail) = match self.rng.u8(..3) {
            0 => (
                format!("switch ({} & 1) {{ case 0:", self.small()),
                "case 1:".to_owned(),
                "}",
            ),
            1 => (
                format!("if ({}) goto {label};", self.condition(0)),
                format!("{label}:"),
                "",
            ),
            _ => {
                let test = self.condition(0);
                (
                    format!("sum += ({{ if ({test}) goto {label}; 1; }});"),
                    format!("{label}:"),
                    "",
                )
            }
        };
        let head = if self.scope.is_helper {
            head.replace("sum +=", "b +=")
        } else {
            head
        };
        self.line(&format!("{head} for (; {c} < {last}; {c}++) {{"));
        let outer = self.scope.clone();
        self.scope.loops += 1;
        self.scope.tested.push(c);
        self.scope
            .exits
            .extend(["break", "continue"].map(str::to_owned));
        for opening in ["", &mark] {
            self.line(&format!("{opening} {{"));
            self.block(0..=1, Self::access);
            self.line("}");
        }
        self.scope = outer;
        self.line(&format!("}} {tail}"));
    }

    /// A loop over a range that data chooses, whose checks the back end can make before it, or
    /// turn into side exits.
    fn sweep(&mut self) {
        let [c, p] = ["c", "walker"].map(|stem| self.fresh(stem));
        let [first, last] = [(); 2].map(|()| match self.rng.bool() {
            true => format!("(in[{}] & 7)", self.small()),
            false => self.small(),
        });
        let (step, below) = (self.rng.u8(1..=3), self.pick(&["<", "<="]));
        let ty = self.pick(&["int", "int", "long", "short"]);
        let head = match self.rng.u8(..4) {
            0 => format!("{ty} {c} = {last}; {first} {below} {c}; {c} -= {step}"),
            1 => format!("uint {c} = {first} & 7; {c} {below} ({last} & 15); {c} += {step}"),
            _ => format!("{ty} {c} = {first}; {c} {below} {last}; {c} += {step}"),
        };
        self.line(&format!("__global int *{p} = out + ({first} & 3);"));
        self.line(&format!("for ({head}) {{"));
        for _ in 0..self.rng.u8(1..4) {
            let (factor, shift) = (self.small(), self.small());
            let index = match self.rng.u8(..8) {
                0 => format!("{c} * {factor} + {shift}"),
                1 => format!("{shift} + 4 - {c}"),
                2 => format!("(uchar)(254 + {c})"),
                3 => format!("in[{shift}] + {c}"),
                4 => format!("({c} & 7) << 1"),
                5 => format!("in[{c} & 7]"),
                6 => format!("({ty})({c} * {c}) - {shift}"),
                _ => c.clone(),
            };
            let line = match self.rng.u8(..8) {
                0 => format!("*{p}++ += 1;"),
                1 => format!("sum += vload2({index}, in).y;"),
                2 => format!("own[{index}] += 2;"),
                3 => format!("sum += items[{index}].key;"),
                4 => format!("if ({c} == {shift}) {};", self.pick(&["break", "continue"])),
                5 => format!("sum += table[{index}];"),
                _ => format!("out[{index}] += 1;"),
            };
            self.line(&line);
        }
        self.line("}");
    }

    /// Operands that C leaves unordered, and what they mean from left to right.
    fn unordered(&mut self) {
        let (name, start) = (self.fresh("u"), self.small());
        let (unordered, ordered) = self.pick(&[
            ("U = U++ + U;", "U = 2 * U + 1;"),
            ("U += U++;", "U = 2 * U + 1;"),
            ("U = U - (U = 1);", "U = U - 1;"),
            ("U = max(U--, U);", ""),
        ]);
        self.line(&format!("int {name} = {start};"));
        let text = format!("\n#ifdef REFERENCE\n{ordered}\n#else\n{unordered}\n#endif");
        self.line(&text.replace('U', &name));
        self.use_next(name);
    }

    fn local_cast(&mut self) {
        let (lanes, skip, index) = (self.pick(&[2, 4]), self.pick(&[0, 0, 4, 1]), self.tame(1));
        self.line(&format!(
            "((__local int{lanes} *)(scratch + {skip}))[{index}] = 3;"
        ));
    }

    /// Oclgrind has no sub-groups, so these go to `sink`, around which real drivers have canaries.
    fn sub_group_index(&mut self) {
        let [a, b, c] = [(); 3].map(|()| {
            self.pick(&[
                "get_sub_group_id()",
                "get_sub_group_local_id()",
                "get_sub_group_size()",
                "get_max_sub_group_size()",
                "get_num_sub_groups()",
            ])
        });
        let skip = self.small();
        let index = match self.rng.u8(..4) {
            0 => format!("{a} * {b} + {c}"),
            1 => format!("{a} - {b} - 1"),
            2 => format!("get_group_id(0) * {a} + {b}"),
            _ => format!("{a} + {skip}"),
        };
        self.line(&format!(
            "\n#if defined(cl_intel_subgroups) && !defined(REFERENCE)\nsink[{index}] = 1;\n#endif"
        ));
    }
}
