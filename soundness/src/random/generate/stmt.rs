//! Statements: declarations, branches, jumps and loops.

use std::ops::RangeInclusive;

use super::expr::TYPES;
use super::{Generator, array};

impl Generator {
    /// Some statements in a scope of their own, and then whatever `finish` adds.
    pub fn block(&mut self, count: RangeInclusive<usize>, finish: impl FnOnce(&mut Self)) {
        let outer = self.scope.clone();
        self.scope.depth += 1;
        for _ in 0..self.rng.usize(count) {
            self.statement();
        }
        finish(self);
        self.scope = outer;
    }

    /// `head { ... }`, ending in an access, in a scope to which `prepare` adds.
    fn nested(&mut self, head: &str, tail: &str, prepare: impl FnOnce(&mut Self)) {
        let outer = self.scope.clone();
        self.line(&format!("{head} {{"));
        prepare(self);
        self.block(0..=2, Self::access);
        self.scope = outer;
        self.line(&format!("}}{tail}"));
    }

    pub fn mutable(&mut self) -> String {
        self.scope.mutable[self.rng.usize(..self.scope.mutable.len())].clone()
    }

    fn statement(&mut self) {
        let (may_nest, may_loop) = (
            self.scope.depth < 3,
            self.scope.depth < 3 && self.scope.loops < 2,
        );
        let has_groups = self.kernel.has_groups;
        match self.rng.u8(..46) {
            30.. if self.kernel.is_for_proofs() => self.for_proofs(),
            0..3 => self.declaration(),
            3..7 => self.assignment(),
            7..11 if may_nest => self.guard(),
            11 | 12 if may_nest => {
                let head = format!("if ({})", self.condition(1));
                self.nested(&head, "", |_| {});
                if self.rng.bool() {
                    self.nested("else", "", |_| {});
                }
            }
            13..17 if may_loop => self.counted_loop(),
            17 | 18 if may_loop => self.fuelled_loop(),
            19 if may_nest => self.switch(),
            20 if may_nest => self.jumps(),
            21 | 22 => self.early_exit(),
            23 | 24 => self.pointer(),
            25 | 26 => self.call(),
            27 | 28 if has_groups => {
                self.line("barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);")
            }
            29 if has_groups && self.scope.depth == 1 && !self.scope.is_helper => self.copy(),
            32..39 if !self.scope.is_helper => self.hazard(),
            39 | 40 if has_groups && !self.scope.is_helper => self.split_barrier(),
            41..45 if !self.scope.is_helper => self.computation(),
            31 if !self.scope.is_helper => self.detour(),
            _ => self.access(),
        }
    }

    fn declaration(&mut self) {
        let name = self.fresh("v");
        let value = if self.one_in(4) {
            self.wild(2)
        } else {
            self.index()
        };
        let (second, ty) = (self.index(), self.pick(&TYPES));
        let (line, parts) = match self.rng.u8(..8) {
            0 => (
                format!("Range {name} = {{{value}, {second}}};"),
                vec![".first", ".count"],
            ),
            1 => (
                format!("int2 {name} = (int2)({value}, {second});"),
                vec![".x", ".y"],
            ),
            2 => {
                self.scope
                    .arrays
                    .push(array(&name, "__private", Some(4), true));
                (
                    format!("int {name}[4] = {{{value}, {second}}};"),
                    vec!["[0]", "[1]"],
                )
            }
            _ => (format!("{ty} {name} = {value};"), vec![""]),
        };
        self.line(&line);
        for part in parts {
            self.scope.others.push(format!("{name}{part}"));
            self.scope.mutable.push(format!("{name}{part}"));
        }
    }

    fn assignment(&mut self) {
        let target = self.mutable();
        let line = match self.rng.u8(..10) {
            0 => format!("{target}{};", self.pick(&["++", "--"])),
            1..4 => format!(
                "{target} {}= {};",
                self.pick(&["+", "+", "-", "*", "&", ">>", "<<"]),
                self.small()
            ),
            4 => format!(
                "{target} {}= {};",
                self.pick(&["/", "%"]),
                self.small_variable()
            ),
            5 => format!("{target} = {};", self.wild(2)),
            _ => format!("{target} = {};", self.index()),
        };
        self.line(&line);
    }

    /// A test of an index, which the statements within then use; or, having changed it, misuse.
    fn guard(&mut self) {
        let index = if self.one_in(3) {
            self.wild(1)
        } else {
            self.index()
        };
        let limit = if self.one_in(3) {
            "8".to_owned()
        } else {
            self.small_variable()
        };
        let below = self.pick(&["<", "<", "<", "<="]);
        let (test, used) = match self.rng.u8(..7) {
            0 | 1 => (format!("{index} >= 0 && {index} {below} {limit}"), index),
            2 => (format!("(uint){index} {below} (uint){limit}"), index),
            3 => (format!("!({index} < 0 || {index} >= {limit})"), index),
            4 => (
                format!("{index} > 0 && {index} {below} {limit}"),
                format!("({index} - 1)"),
            ),
            5 => (
                format!("{index} + 1 {below} {limit}"),
                format!("({index} + 1)"),
            ),
            _ => (format!("{index} {below} {limit}"), index),
        };
        self.nested(&format!("if ({test})"), "", |generator| {
            generator.scope.tested.push(used)
        });
    }

    fn early_exit(&mut self) {
        let mut ways = vec![if self.scope.is_helper {
            "return 0".to_owned()
        } else {
            "return".to_owned()
        }];
        ways.extend(self.scope.exits.iter().cloned());
        let way = ways.swap_remove(self.rng.usize(..ways.len()));
        let test = match self.rng.bool() {
            true => self.condition(1),
            false => {
                let index = self.index();
                self.scope.tested.push(index.clone());
                format!("{index} >= {}", self.small_variable())
            }
        };
        self.line(&format!("if ({test}) {way};"));
    }

    fn loop_body(&mut self, head: &str, tail: &str, prepare: impl FnOnce(&mut Self)) {
        self.nested(head, tail, |generator| {
            generator.scope.loops += 1;
            generator
                .scope
                .exits
                .extend(["break", "continue"].map(str::to_owned));
            prepare(generator);
        });
    }

    /// A loop that ends by its own shape.
    fn counted_loop(&mut self) {
        let (c, first, last) = (self.fresh("c"), self.small(), self.small());
        let (step, below) = (self.rng.u8(1..=3), self.pick(&["<", "<", "<="]));
        let (head, tail) = match self.rng.u8(..11) {
            0..3 => (
                format!("for (int {c} = 0; {c} {below} {last}; {c}++)"),
                String::new(),
            ),
            3 => (
                format!("for (int {c} = {first}; {c} {below} {last}; {c} += {step})"),
                String::new(),
            ),
            4 => (
                format!("for (int {c} = {last} - 1; {c} >= 0; {c} -= {step})"),
                String::new(),
            ),
            5 => (
                format!("for (int {c} = {last} / 2; {c} > 0; {c} >>= 1)"),
                String::new(),
            ),
            6 => (
                format!("for (int {c} = 1; {c} {below} {last}; {c} *= 2)"),
                String::new(),
            ),
            7 => (
                format!(
                    "for (int {c} = {}; {c} {below} 3 * {last}; {c} += get_global_size(0))",
                    self.id()
                ),
                String::new(),
            ),
            8 => (format!("for (int {c} = {last}; {c}-- > 0;)"), String::new()),
            9 => (
                format!("for (int {c} = 0; {c} != ({last} & 7); ++{c})"),
                String::new(),
            ),
            _ => {
                self.line(&format!("int {c} = {first};"));
                self.scope.others.push(c.clone());
                ("do".to_owned(), format!(" while (++{c} {below} {last});"))
            }
        };
        self.loop_body(&head, &tail, |generator| {
            generator.scope.small.extend([c.clone(), c.clone()]);
            generator.scope.tested.push(c);
        });
    }

    /// A loop of any shape, whose counter the body may change. It ends when its fuel does.
    fn fuelled_loop(&mut self) {
        let (c, fuel, ty) = (self.fresh("c"), self.fresh("fuel"), self.pick(&TYPES));
        let [first, last] = [(); 2].map(|()| {
            if self.one_in(3) {
                self.wild(1)
            } else {
                self.tame(1)
            }
        });
        let test = format!(
            "{c} {} {last}",
            self.pick(&["<", "<", "<=", "!=", ">", ">="])
        );
        let by = self.small();
        let step = self
            .pick(&[
                "++",
                "++",
                "--",
                " <<= 1",
                &format!(" += {by}"),
                &format!(" -= {by}"),
            ])
            .to_owned();
        self.line(&format!("int {fuel} = 0;"));
        self.line(&format!("{ty} {c} = {first};"));
        self.scope.others.push(c.clone());
        self.scope.mutable.push(c.clone());
        let head = match self.rng.u8(..4) {
            0 => format!("while ({})", self.condition(1)),
            1 => format!("for (;; {c}{step})"),
            _ => format!("for (; {test}; {c}{step})"),
        };
        self.loop_body(&head, "", |generator| {
            generator.line(&format!("    if (++{fuel} > 6) break;"));
            generator.scope.tested.push(c);
        });
    }

    fn switch(&mut self) {
        let value = self.index();
        self.line(&format!("switch ({value}) {{"));
        let mut cases = ["case 0:", "case 1:", "case 2: case 5:", "default:"];
        self.rng.shuffle(&mut cases);
        for case in &cases[..self.rng.usize(1..=3)] {
            let tail = self.pick(&["", " break;", " break;"]);
            self.nested(case, tail, |generator| {
                generator.scope.exits.push("break".to_owned());
                generator.scope.tested.push(value.clone());
            });
        }
        self.line("}");
    }

    /// A block that `goto` leaves, repeats, or enters in the middle.
    fn jumps(&mut self) {
        let (label, fuel) = (self.fresh("label"), self.fresh("fuel"));
        match self.rng.u8(..3) {
            0 if self.scope.loops < 2 => {
                self.line(&format!("int {fuel} = 0;"));
                self.scope.others.push(fuel.clone());
                let tail = format!(
                    " if (++{fuel} < 4 && ({})) goto {label};",
                    self.condition(1)
                );
                self.nested(&format!("{label}:"), &tail, |generator| {
                    generator.scope.loops += 1
                });
            }
            1 => {
                let (skips, enters) = (self.condition(1), self.condition(1));
                self.line(&format!("if ({skips}) goto {label};"));
                self.line(&format!("if ({enters}) {{"));
                self.nested("", "", |_| {});
                self.nested(&format!("{label}:"), "", |_| {});
                self.line("}");
            }
            _ => self.nested("", &format!(" {label}:;"), |generator| {
                generator.scope.exits.push(format!("goto {label}"));
                generator.block(1..=1, Self::early_exit);
            }),
        }
    }
}
