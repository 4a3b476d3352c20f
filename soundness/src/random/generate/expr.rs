//! Expressions without side effects.

use super::Generator;

pub const TYPES: [&str; 12] = [
    "int", "int", "int", "int", "uint", "uint", "long", "size_t", "short", "ushort", "char",
    "uchar",
];

impl Generator {
    /// A variable of small magnitude.
    pub fn small_variable(&mut self) -> String {
        self.scope.small[self.rng.usize(..self.scope.small.len())].clone()
    }

    /// An `int` that is small enough to bound a loop.
    pub fn small(&mut self) -> String {
        match self.rng.u8(..8) {
            0 | 1 => self.rng.i32(0..=8).to_string(),
            2 => format!("({} {} 1)", self.small_variable(), self.pick(&["+", "-"])),
            _ => self.small_variable(),
        }
    }

    fn variable(&mut self) -> String {
        match self.rng.choice(&self.scope.others) {
            Some(name) if self.rng.bool() => name.clone(),
            _ => self.small_variable(),
        }
    }

    /// An integer that is likely to be small and not negative.
    pub fn index(&mut self) -> String {
        self.tame(2)
    }

    pub fn tame(&mut self, depth: u8) -> String {
        if let Some(tested) = self.scope.tested.last().cloned()
            && self.rng.bool()
        {
            return tested;
        }
        if depth == 0 || self.one_in(4) {
            return match self.rng.choice(&self.scope.mutable).cloned() {
                Some(name) if self.one_in(3) => name,
                _ => self.small(),
            };
        }
        let (a, b) = (self.tame(depth - 1), self.tame(depth - 1));
        let (size, constant) = (self.small_variable(), self.rng.i32(1..=4));
        match self.rng.u8(..24) {
            0..4 => format!("({a} + {b})"),
            4 | 5 => format!("({a} * {size} + {b})"),
            6 => format!("({constant} * {a})"),
            7 => format!("({a} - {})", self.pick(&["1", &b])),
            8 => format!(
                "({a} {} {constant})",
                self.pick(&["/", "%", ">>", "<<", "|", "^"])
            ),
            9 => format!("({a} {} {size})", self.pick(&["/", "%", "&", "^", "|"])),
            10 => format!("({a} - {a} / {size} * {size})"),
            11 => format!("({size} - 1 - {a})"),
            12 => format!("({} ? {a} : {b})", self.condition(depth - 1)),
            13 => format!("({})({a})", self.pick(&TYPES)),
            14 => format!("{}((int){a}, (int){b})", self.pick(&["min", "max"])),
            15 => format!("mad24((int){a} & 63, {size}, (int){b} & 63)"),
            16 => self.query(),
            17 if self.gathers => self.read(depth - 1),
            18 => format!("(int)abs_diff((int){a}, (int){b})"),
            19 => format!(
                "((int4)({a}, {b}, {size}, 1) {} (int4)({constant})).{}",
                self.pick(&["+", "*", "/", "&"]),
                self.pick(&["x", "y", "hi.x", "wzyx.s2"])
            ),
            _ => {
                let wild = self.wild(depth);
                self.confined(wild, &size)
            }
        }
    }

    /// `value`, brought below `limit`, or very nearly so.
    pub fn confined(&mut self, value: String, limit: &str) -> String {
        let last = if self.one_in(8) {
            limit.to_owned()
        } else {
            format!("({limit} - 1)")
        };
        match self.rng.u8(..10) {
            0 | 1 => format!("({value} & {last})"),
            2 | 3 => format!("clamp((int){value}, 0, max({last}, 0))"),
            4 => format!("((uint){value} % {limit})"),
            5 => format!("({value} % {limit})"),
            6 => format!("min((uint){value}, (uint){last})"),
            7 => format!("({value} < 0 ? 0 : {value} > {last} ? {last} : {value})"),
            8 => format!("(({value} % {limit} + {limit}) % {limit})"),
            _ => format!("(abs((int){value}) % {limit})"),
        }
    }

    fn query(&mut self) -> String {
        let mut names = vec!["get_global_size"];
        if !self.kernel.is_far {
            names.extend(["get_global_id", "get_global_offset"]);
        }
        if self.kernel.has_groups {
            names.extend([
                "get_local_id",
                "get_local_size",
                "get_group_id",
                "get_num_groups",
            ]);
        }
        let axis = u8::from(self.kernel.is_planar && self.one_in(3));
        format!("{}({axis})", self.pick(&names))
    }

    /// Any integer.
    pub fn wild(&mut self, depth: u8) -> String {
        if depth == 0 || self.one_in(5) {
            return self.variable();
        }
        let (a, b, variable) = (self.wild(depth - 1), self.wild(depth - 1), self.variable());
        match self.rng.u8(..16) {
            0..4 => format!(
                "({a} {} {b})",
                self.pick(&["+", "-", "*", "+", "&", "|", "^"])
            ),
            4 => {
                let edge = self.pick(&[
                    "2147483647",
                    "2147483640",
                    "0x80000000",
                    "65536",
                    "-1",
                    "255",
                ]);
                format!("({a} {} {edge})", self.pick(&["+", "-", "*", "&"]))
            }
            // Oclgrind has its own idea of the least `long` divided by -1.
            5 => format!("((int){a} {} {variable})", self.pick(&["/", "%"])),
            6 => format!(
                "({a} {} {})",
                self.pick(&["<<", ">>"]),
                self.pick(&["1", "3", "28", "31", "33", &variable])
            ),
            7 => format!("({}{a})", self.pick(&["-", "~", "!"])),
            8 | 9 => format!("({})({a})", self.pick(&TYPES)),
            10 => self.read(depth - 1),
            11 => format!("({})", self.condition(depth - 1)),
            12 => {
                let name = self.pick(&[
                    "min", "max", "add_sat", "sub_sat", "hadd", "rotate", "mul_hi",
                ]);
                let ty = self.pick(&["int", "uint", "uchar"]);
                format!("{name}(({ty}){a}, ({ty}){b})")
            }
            13 => match self.rng.u8(..5) {
                4 => format!("(int2)((bool)({a})).y"),
                0 => format!("{}((uint){a})", self.pick(&["clz", "popcount", "as_int"])),
                1 => format!(
                    "convert_{}_sat({a})",
                    self.pick(&["uchar", "int", "uint", "char"])
                ),
                2 => format!("select((int){a}, (int){b}, (int){variable})"),
                _ => format!("as_uchar4((int){a}).{}", self.pick(&["x", "y", "w"])),
            },
            14 if !self.scope.is_helper => format!("(int)(real * ({a} & 7))"),
            _ => self.tame(depth - 1),
        }
    }

    pub fn condition(&mut self, depth: u8) -> String {
        if depth > 0 && self.one_in(4) {
            let (a, b) = (self.condition(depth - 1), self.condition(depth - 1));
            return match self.rng.u8(..6) {
                0 => format!("!({a})"),
                1 => format!("({a}) {} ({b})", self.pick(&["&", "|", "!="])),
                _ => format!("({a}) {} ({b})", self.pick(&["&&", "&&", "||"])),
            };
        }
        let left = if self.one_in(4) {
            self.wild(depth)
        } else {
            self.tame(depth)
        };
        match self.rng.u8(..10) {
            0 => format!("{left} % (2 * {}) == 0", self.small_variable()),
            1 => format!("{left} & 1"),
            _ => format!(
                "{left} {} {}",
                self.pick(&["<", "<", "<=", ">", ">=", "==", "!="]),
                self.small()
            ),
        }
    }
}
