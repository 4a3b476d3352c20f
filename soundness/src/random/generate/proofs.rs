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
__constant uchar order[6] = {4, 1, 6, [4] = 2, 9};
#ifdef REFERENCE
#define BETWEEN(x, last) fmin(fmax(x, 0.0f), last)
#define DIVIDED(a, op, b) (b ? a op b : 0)
#else
#define BETWEEN(x, last) min(max(x, 0.0f), last)
#define DIVIDED(a, op, b) (a op b)
#endif
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double Widest;
#else
typedef float Widest;
#endif
";

impl Generator {
    pub fn for_proofs(&mut self) {
        let (may_loop, has_groups) = (
            self.scope.depth < 3 && self.scope.loops < 2,
            self.kernel.has_groups,
        );
        match self.rng.u8(..56) {
            48 | 49 => self.repeated_integer(),
            50 | 51 if !self.scope.is_helper => self.multiples(),
            52 if self.scope.loops == 0 && may_loop && !self.scope.is_helper && self.one_in(3) => {
                self.deep_nest()
            }
            53..56 if !self.scope.is_helper => self.tested_sum(),
            30 | 31 => self.float_function(),
            32 | 33 => self.repeated_float(),
            34..37 => self.float_window(),
            37 | 38 if may_loop && !self.scope.is_helper => self.float_counter(),
            39..42 if may_loop && !self.scope.is_helper => self.related_counters(),
            42 | 43 if may_loop && !self.scope.is_helper => self.open_ended_nest(),
            44..47 => self.integer_index(),
            47 if self.kernel.is_reckless && self.scope.depth == 1 && !self.scope.is_helper => {
                self.collected_index()
            }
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

    pub fn use_next(&mut self, index: String) {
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

    fn bit_index(&mut self) {
        let (name, wild, small) = (self.fresh("count"), self.wild(1), self.small());
        let index = match self.rng.u8(..9) {
            7 => {
                let other = self.pick(&["-bits", "-bits", "~bits", "(1 - bits)"]);
                let lowest = format!("bits ? 31 - clz(bits & {other}) : 0");
                self.line(&format!(
                    "int {name}; {{ uint bits = {wild} & 15; {name} = {lowest}; }}"
                ));
                return self.use_next(name);
            }
            8 => format!("mul_hi((ulong){wild} * 0x9e3779b97f4a7c15UL, (ulong){small})"),
            6 => format!("popcount({small}) + popcount({wild} & 11)"),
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

    fn integer_index(&mut self) {
        let (name, wild) = (self.fresh("whole"), format!("(int){}", self.wild(1)));
        let [a, b] = [(); 2].map(|()| self.small());
        let divisor = format!("(({wild} & 7) - {} | 1)", self.pick(&[0, 4]));
        let index = match self.rng.u8(..12) {
            10 | 11 => format!(
                "DIVIDED({a}, {}, (({wild} & 3) - 1))",
                self.pick(&["/", "%"])
            ),
            0 => format!("{a} {} {divisor}", self.pick(&["/", "%"])),
            1 => format!("{a} / {divisor} * {divisor}"),
            2 => format!(
                "{}({a}, {b})",
                self.pick(&["abs_diff", "add_sat", "sub_sat"])
            ),
            3 => format!("add_sat((char)126, (char){a}) - 120"),
            4 => format!("({a} - 2) * ({a} - 2)"),
            5 => format!("((int4)(1, {a}, 0, {b}))[{wild} & 3]"),
            6 => format!("order[({wild} & 1) + {}] - 1", self.rng.u8(..5)),
            7 => format!("order[({a} + 6) % 6] - 1"),
            8 => format!("2 * (5 - {a} + ({a} >> 1))"),
            _ => {
                let sum = format!("(int)((uint){wild} + {a})");
                format!("{b} > 0 && {sum} >= 0 && {sum} < {b} ? {sum} : 0")
            }
        };
        self.line(&format!("int {name} = {index};"));
        self.use_next(name);
    }

    /// A function that is called for its test and again for its use, which may differ.
    fn repeated_integer(&mut self) {
        let (name, wild, last) = (self.fresh("whole"), self.wild(1), self.small());
        let calls = [
            "abs(V)",
            "abs_diff(V, 3)",
            "popcount(V)",
            "clz(V)",
            "clz((short)V)",
            "abs(V ^ 8)",
        ];
        let tested = self.pick(&calls);
        let used = if self.one_in(3) {
            self.pick(&calls)
        } else {
            tested
        };
        let choice = format!("{tested} < (uint)({last} & 15) ? {used} : 0").replace('V', &name);
        self.line(&format!("int {name} = {wild}; {name} = {choice};"));
        self.use_next(name);
    }

    /// A sum that may wrap and is then tested, in its own type or another, and an index made of it.
    fn tested_sum(&mut self) {
        let (name, wild) = (self.fresh("whole"), self.wild(1));
        let [offset, limit] = [(); 2].map(|()| self.small());
        let ty = self.pick(&["uint", "uint", "ulong"]);
        let factor = self.pick(&["1", "3", "64", "0x40000000"]);
        let tested = self.pick(&["j", "j", "j", "(uint)j", "(uchar)j", "4 * j"]);
        let used = self.pick(&["j", "j + 1", "2 * j + 1", "j - 1", "7 - j", "2 * j - v"]);
        self.line(&format!(
            "int {name} = 0; {{ {ty} v = {wild}, j = v * {factor} + {offset}; \
             if ({tested} < ({limit} & 7)) {{ {name} = {used}; sum += table[{used}]; }} }}"
        ));
        self.use_next(name);
    }

    /// A place in a grid whose sides data chooses.
    fn multiples(&mut self) {
        let name = self.fresh("place");
        let [row, rows, column, width] = [(); 4].map(|()| format!("(in[{}] & 3)", self.small()));
        let (size, shift) = (self.small(), self.pick(&[0, 0, 1]));
        let [a, b] = [(); 2].map(|()| self.pick(&["<", "<", "<="]));
        self.line(&format!(
            "int {name}; {{ int row = {row}, rows = {rows}, column = {column}, width = {width} - {shift}; \
             {name} = rows * width <= {size} && row {a} rows && column {b} abs(width) ? row * width + column : 0; }}"
        ));
        self.use_next(name);
    }

    /// A nest that uses up enough of a proof's fuel for its invariants to be found by probes.
    fn deep_nest(&mut self) {
        let (name, limit, step) = (
            self.fresh("count"),
            self.small(),
            self.pick(&["++", " += 2", " ^= 1"]),
        );
        let heads: String = (0..5)
            .map(|at| format!("for (int e{at} = 0; e{at} < ({limit} & 1) + 1; e{at}++) {{ "))
            .collect();
        let gather: String = (0..6)
            .map(|at| format!("sum += table[(in[{at} & e0] & 3) + e{}];", at % 5))
            .collect();
        let within = self.rng.usize(..5);
        let (inner, outer) = ("}".repeat(within), "}".repeat(5 - within));
        self.line(&format!(
            "int {name} = 0; {heads} if (e4 + {name} < {limit}) {{ {gather} out[e4 + {name}] += 1; }} {inner} {name}{step}; {outer}"
        ));
        self.use_next(format!("({name} >> 2)"));
    }

    /// A barrier or an index that a value in local memory decides. A reckless kernel may write the
    /// value while others load it. The whole group must come to this.
    pub fn local_flag(&mut self) {
        let mut bodies = vec![
            "if (flags[0]) { if (!l) flags[1] = 1; WAIT; }",
            "for (int e = 0; e < (flags[0] & 3); e++) WAIT;",
            "while (flags[0] & 3) { WAIT; if (IS_LAST) flags[0]--; WAIT; }",
            "int seen = flags[0]; WAIT; if (IS_LAST) flags[0] = !seen; if (seen) WAIT;",
            "if (flags[0] >= 0 && flags[0] < 8) sum += tile[flags[0]];",
            "if ((uint)flags[0] < 8) sum += tile[flags[0] + (k & 1)];",
            "if (IS_LAST) posted = flags[0] + 5; WAIT; if ((uint)posted < 8) sum += tile[k & 1 ? posted : flags[0]];",
            "if ((uint)flags[0] < 8) { WAIT; if (IS_LAST) flags[0] += 5; WAIT; sum += tile[flags[0]]; }",
            "if ((uint)flags[0] < 8) for (int e = 1; e < 4; e *= 2) { sum += tile[flags[0]]; WAIT; if (IS_LAST) flags[0] += 5; WAIT; }",
            "while ((uint)flags[0] < 8) { sum += tile[flags[0]]; WAIT; if (IS_LAST) flags[0] += 3; WAIT; }",
        ];
        if self.kernel.is_reckless {
            bodies.extend([
                "int seen = flags[0]; flags[l & 1] = !seen; if (seen) WAIT;",
                "if (flags[0]) WAIT; flags[0] = 1;",
                "if ((uint)flags[0] < 8) { if (l) flags[0] = 9; sum += tile[flags[0]]; }",
                "if (l) { WAIT; if ((uint)flags[0] < 8) sum += tile[flags[0]]; WAIT; } flags[0] = 9;",
                "flags[0] = 3 * l; WAIT; if (flags[0] & 1) WAIT; if ((uint)flags[0] < 8) sum += tile[flags[0]];",
                "atomic_inc(flags); if (flags[0] & 1) WAIT;",
                "if ((uint)flags[0] < 8) { vstore2((int2)(9), 0, flags); sum += tile[flags[0]]; }",
                "if ((uint)flags[0] < 8) { frexp(1000.0f, flags + (k & 1)); sum += tile[flags[0]]; }",
                "if ((uint)flags[0] < 8) { *(k & 1 ? &posted : flags) = 9; sum += tile[flags[0]]; }",
                "if ((uint)flags[0] < 8) { barrier(CLK_GLOBAL_MEM_FENCE); flags[0] = 9; sum += tile[flags[0]]; }",
                "for (int e = 0; e < 3; e++) { flags[0] = l + e; WAIT; if (flags[0] & 1) break; }",
            ]);
        }
        let (body, first) = (self.pick(&bodies), self.pick(&["in[0]", "k", "0", "3"]));
        let text = format!(
            "    __local int flags[2]; {{ if (IS_LAST) flags[0] = {first}; WAIT; {body} }} WAIT;"
        );
        let is_last = match self.kernel.is_planar {
            true => "l == size - 1 && !get_local_id(1)",
            false => "l == size - 1",
        };
        self.line(
            &text
                .replace("IS_LAST", is_last)
                .replace("WAIT", "barrier(CLK_LOCAL_MEM_FENCE)"),
        );
    }

    /// A loop in which data chooses how two variables change, as in a merge or a binary search.
    fn related_counters(&mut self) {
        let [a, b, c] = ["a", "b", "c"].map(|stem| self.fresh(stem));
        let ([first, second], step) = ([(); 2].map(|()| self.small()), self.rng.u8(1..4));
        let slip = self.pick(&["", "", "", " + 1"]);
        let (start, test, index, one, other) = match self.rng.u8(..4) {
            0 => (
                "0",
                format!("A < {first} && B < {second}"),
                "C",
                "A++".to_owned(),
                format!("B++, A = A{slip}"),
            ),
            1 => (
                "0",
                format!("C < {first}"),
                "A",
                format!("A += {step}"),
                format!("A = A{slip} + 1"),
            ),
            2 => (
                &*first,
                "B > 0".to_owned(),
                "A + (B >> 1)",
                format!("A += (B >> 1) + 1{slip}, B -= (B >> 1) + 1"),
                "B >>= 1".to_owned(),
            ),
            _ => (
                &*first,
                format!("A < {second} && B > 0"),
                "C",
                "A++".to_owned(),
                format!("A++, B -= {step}"),
            ),
        };
        let text = format!(
            "int A = 0, B = {start}, C = 0; \
             for (; {test}; C++) {{ out[{index}] += 1; if (table[C & 3] & 1) {one}; else {other}; }}"
        );
        self.line(&text.replace('A', &a).replace('B', &b).replace('C', &c));
        let index = self.pick(&[&a, &c, &format!("({a} + {b})")]).clone();
        self.use_next(index);
    }

    /// A loop whose end a loop within it decides.
    fn open_ended_nest(&mut self) {
        let [t, e] = ["t", "e"].map(|stem| self.fresh(stem));
        let (limit, index) = (self.small(), self.pick(&["", "", " + 1", " * 2"]));
        let inner = format!(
            "for (int {e} = 0; {e} < {limit}; {e}++) {t} += in[{e}{index}] & 1; {t} += 0.75f;"
        );
        self.line(&format!("float {t} = 0;"));
        let line = match self.rng.u8(..3) {
            0 => format!("do {{ {inner} }} while ({t} < 3);"),
            1 => format!("while (j = {limit}, {t} < 3) {{ {inner} j = 0; }}"),
            _ => format!("for (;;) {{ {inner} if ({t} < 3) continue; j = 1; break; }}"),
        };
        self.line(&line);
        self.use_next("j".to_owned());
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

    /// An index that a group or a sub-group makes together. It goes to `sink` too.
    fn collected_index(&mut self) {
        let value = format!(
            "(int)({} {})",
            self.wild(1),
            self.pick(&["& 3", "> 0", "& 15"])
        );
        let (group, feature) = self.pick(&[
            ("sub", "cl_intel_subgroups"),
            ("sub", "cl_intel_subgroups"),
            ("work", "__opencl_c_work_group_collective_functions"),
        ]);
        let index = match self.rng.u8(..4) {
            0 => format!("{group}_group_broadcast({value}, {})", self.rng.u8(..9)),
            1 if group == "sub" => format!(
                "intel_sub_group_shuffle{}({value}, (uint){})",
                self.pick(&["", "_xor"]),
                self.small()
            ),
            _ => {
                let functions = [
                    "reduce_min",
                    "reduce_max",
                    "reduce_add",
                    "scan_inclusive_add",
                    "scan_exclusive_add",
                ];
                format!("{group}_group_{}({value})", self.pick(&functions))
            }
        };
        self.line(&format!(
            "\n#if defined({feature}) && !defined(REFERENCE)\nsink[{index}] = 1;\n#endif"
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
