//! Makes a kernel from a seed: barriers and jumps, under conditions that a group shares or does not.
//!
//! Each work-item hashes the way that it takes into its element of `out`, and the barriers that it
//! meets into its element of `met`. Bits of `u` switch the barriers and most conditions, so some
//! launches are valid and some are not: in a valid one, `met` is the same throughout a group.

use fastrand::Rng;

/// The most work-items in a group.
pub const LARGEST_GROUP: usize = 8;

const PRELUDE: &str = "\
#define SHARED __global uint *out, __global uint *met, __global const uint *at, __local uint *tile, uint u, uint n, uint g
#define PASS out, met, at, tile, u, n, g
#define WAIT(place) (met[g] = met[g] * 31 + (place), barrier(CLK_LOCAL_MEM_FENCE), 1)
#define SWAP(place) (tile[l] = h, WAIT(place), h += tile[l ? l - 1 : 0], WAIT(place))
#define MIRROR(place) ({ tile[l] = h; WAIT(place); uint own = tile[l]; WAIT(place); \\
    tile[get_local_size(0) - 1 - l] = own; WAIT(place); h = tile[l]; WAIT(place); })
";
const VARIABLES: &str = "uint l = get_local_id(0), h = l, again = 0;";

/// The blocks around the statement being made.
#[derive(Clone, Default)]
struct Scope {
    depth: usize,
    counters: Vec<String>,
    can_break: bool,
    /// The labels that a `goto` may go ahead to.
    ahead: Vec<String>,
    /// Whether work-items may have parted ways.
    is_parted: bool,
    is_helper: bool,
}

struct Generator {
    rng: Rng,
    helpers: usize,
    names: usize,
    /// Whether barriers stand only where kernels usually have them: in the open, and in loops or
    /// branches that whole groups take.
    is_orderly: bool,
}

pub fn kernel(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut generator = Generator {
        is_orderly: rng.bool(),
        rng,
        helpers: 0,
        names: 0,
    };
    let mut source = PRELUDE.to_owned();
    for index in 0..generator.rng.usize(..2) {
        let body = generator.block(&Scope {
            depth: 1,
            is_helper: true,
            ..Scope::default()
        });
        source += &format!("uint f{index}(SHARED, uint p) {{\n{VARIABLES}\n{body}return h;\n}}\n");
        generator.helpers += 1;
    }
    // An index from memory needs a guard.
    let index = ["get_global_id(0)", "at[get_global_id(0)]"][generator.rng.usize(..2)];
    let body = match generator.is_orderly && generator.rng.bool() {
        true => generator.short_body(),
        false => generator.block(&Scope::default()),
    };
    source
        + "__kernel void shape(__global uint *out, __global uint *met, __global const uint *at, \
           uint u, uint n) {\n"
        + &format!("__local uint tile[{LARGEST_GROUP}];\nuint g = {index}, p = 1;\n")
        + &format!("{VARIABLES}\n{body}out[g] += h;\n}}\n")
}

impl Generator {
    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn block(&mut self, outer: &Scope) -> String {
        let mut scope = outer.clone();
        scope.depth += 1;
        let label = (!self.is_orderly && self.rng.u8(..6) == 0).then(|| self.name("ahead"));
        scope.ahead.extend(label.clone());
        let count = self.rng.usize(1..3) + if outer.depth == 0 { 2 } else { 0 };
        let mut text: String = (0..count).map(|_| self.statement(&scope) + "\n").collect();
        if let Some(label) = label {
            text += &format!("{label}: {}\n", self.statement(outer));
        }
        text
    }

    /// A body with so few branches that fences are enough for it. Predication hides other faults.
    fn short_body(&mut self) -> String {
        let scope = Scope {
            depth: 2,
            ..Scope::default()
        };
        let head = self.rng.choice(["", "if (get_local_size(0) > 1)"]);
        let mut parts = [
            format!("{} MIRROR({});", head.unwrap_or(""), self.place(&scope)),
            self.bare_rounds(&scope),
            self.statement(&scope),
        ];
        self.rng.shuffle(&mut parts);
        parts.join("\n") + "\n"
    }

    fn statement(&mut self, scope: &Scope) -> String {
        let kinds = if scope.depth > 2 { 9 } else { 19 };
        let may_wait = !(self.is_orderly && scope.is_parted);
        match self.rng.u8(..kinds) {
            0..=2 if may_wait && scope.is_parted => {
                format!("if ({}) {};", self.switch(), self.wait(scope))
            }
            0..=2 if may_wait => format!("h += {};", self.wait(scope)),
            3..=5 if !self.is_orderly || scope.is_parted => {
                format!("if ({}) {}", self.condition(scope).0, self.jump(scope))
            }
            3 if scope.depth == 1 => format!("if ({}) return;", self.condition(scope).0),
            6 if !self.is_orderly => {
                let (condition, wait) = (self.condition(scope).0, self.wait(scope));
                let other = self.condition(scope).0;
                match self.rng.u8(..4) {
                    0 => format!("h += {condition} ? {wait} + ({other}) : 7;"),
                    1 => format!("if ({condition} && {wait} && {other}) {}", self.note()),
                    2 => format!("if ({condition} || !{wait} || {other}) {}", self.note()),
                    _ => format!("h += ({{ if ({condition}) {wait}; {other} ? 3 : 4; }});"),
                }
            }
            7 => format!("if ({}) {}", self.condition(scope).0, self.note()),
            9..=11 => self.branches(scope),
            12..=14 => self.repeat(scope),
            15 => self.cases(scope),
            16 if !self.is_orderly => {
                let (label, body) = (self.name("back"), self.block(scope));
                let condition = self.switch();
                format!("{label}: {{\n{body}}}\nif ({condition} && ++again < 3) goto {label};")
            }
            17 | 18 if may_wait => self.bare_rounds(scope),
            _ => self.note(),
        }
    }

    /// A loop with a test that no round changes straight after a barrier. An optimiser moves the
    /// test out, and leaves nothing between the barrier and the branch.
    fn bare_rounds(&mut self, outer: &Scope) -> String {
        let (counter, mut scope) = (self.name("i"), outer.clone());
        scope.counters.push(counter.clone());
        let [first, last] = [(); 2].map(|()| format!("WAIT({});", self.place(&scope)));
        let (test, first) = match self.rng.u8(..4) {
            0 => (counter.clone(), format!("if (!l) out[g]++; {first}")),
            // A loop with a long test is not rotated, and the driver then starts its body with a barrier.
            1 => (format!("{counter} > at[0] >> 16"), String::new()),
            _ => (counter.clone(), format!("if {} {first}", self.switch())),
        };
        let (own, other) = ("out[g] = 1;", format!("h += {counter} * tile[l];"));
        let branch = match self.rng.u8(..3) {
            0 => format!("switch (l) {{ case 0: {own} break; case 1: break; default: {other} }}"),
            _ => format!("if (l < {}) {own} else {other}", self.rng.u8(1..3)),
        };
        format!(
            "tile[l] = l; for (uint {counter} = n; {test}; {counter} >>= 1) {{\n\
             {first}\n{branch}\n{last} }}"
        )
    }

    fn note(&mut self) -> String {
        let number = self.rng.u8(..);
        match self.rng.u8(..3) {
            0 => format!("h = h * 5 + {number};"),
            1 => format!("out[g] = {number} + 3 * out[g];"),
            _ => format!("out[g] += h *= {};", number | 1),
        }
    }

    /// A number that tells one meeting at a barrier from all others.
    fn place(&mut self, scope: &Scope) -> String {
        let mut place = format!("(p * 4 + again) * {}", self.rng.u16(1000..) | 1);
        for counter in &scope.counters {
            place = format!("({place}) * 17 + {counter}");
        }
        place
    }

    /// An expression with a barrier, or perhaps with one.
    fn wait(&mut self, scope: &Scope) -> String {
        let place = self.place(scope);
        match self.rng.u8(..4) {
            0 if self.helpers > 0 => format!("f{}(PASS, {place})", self.rng.usize(..self.helpers)),
            1 => format!("SWAP({place})"),
            2 => format!("MIRROR({place})"),
            _ => format!("WAIT({place})"),
        }
    }

    fn jump(&mut self, scope: &Scope) -> String {
        match (self.rng.u8(..4), self.rng.choice(&scope.ahead)) {
            (0, _) if scope.can_break => "break;".into(),
            (1, _) if !scope.counters.is_empty() && !self.is_orderly => "continue;".into(),
            (2, Some(label)) => format!("goto {label};"),
            _ if self.is_orderly && self.rng.u8(..4) > 0 => self.note(),
            _ if scope.is_helper => "return h + 1;".into(),
            _ => "return;".into(),
        }
    }

    fn switch(&mut self) -> String {
        format!("(u & {}u)", 1u32 << self.rng.u8(..12))
    }

    /// A condition, and whether it may part a group.
    fn condition(&mut self, scope: &Scope) -> (String, bool) {
        let number = self.rng.u8(..3);
        match (self.rng.u8(..12), self.rng.choice(&scope.counters)) {
            (0, _) => (format!("(l > {number})"), true),
            (1, _) => ("(l < n)".into(), true),
            (2, _) => (format!("({} && l != {number})", self.switch()), true),
            (3, _) => (format!("({} || l == {number})", self.switch()), true),
            (4, _) => (format!("({} && h & 4)", self.switch()), true),
            (5, _) => (format!("(n > {number})"), false),
            (6, Some(counter)) => (format!("({counter} == {number})"), false),
            (7, Some(counter)) => (format!("(l < {counter})"), true),
            (8, _) => (format!("(get_local_size(0) > {number})"), false),
            _ => (self.switch(), false),
        }
    }

    fn branches(&mut self, outer: &Scope) -> String {
        let (condition, parts) = self.condition(outer);
        let mut scope = outer.clone();
        scope.is_parted |= parts || (self.is_orderly && self.rng.u8(..3) == 0);
        let mut text = format!("if {condition} {{\n{}}}", self.block(&scope));
        if self.rng.u8(..3) == 0 {
            text += &format!(" else {{\n{}}}", self.block(&scope));
        }
        text
    }

    fn repeat(&mut self, outer: &Scope) -> String {
        let counter = self.name("i");
        let bounds = [
            "n",
            "min(n, 3u)",
            "2",
            "40",
            "get_local_size(0) / 2",
            "l % 3",
        ];
        let bound = bounds[self.rng.usize(..bounds.len())];
        let mut scope = outer.clone();
        scope.counters.push(counter.clone());
        scope.can_break = true;
        scope.is_parted |= bound.starts_with('l') || self.rng.u8(..4) == 0;
        // A long loop is not unrolled, and must not hold others.
        scope.depth += if bound == "40" { 3 } else { 0 };
        let body = self.block(&scope);
        match self.rng.u8(..8) {
            2 if !self.is_orderly => {
                let (label, enters) = (self.name("into"), self.condition(outer).0);
                format!(
                    "{{ uint {counter} = 0; if {enters} goto {label};\n\
                     for (; {counter} < {bound}; {counter}++) {{\n{{\n{body}}}\n{label}: {} }} }}",
                    self.note()
                )
            }
            0 | 1 => {
                format!("{{ uint {counter} = 0; do {{\n{body}}} while (++{counter} < {bound}); }}")
            }
            _ => format!("for (uint {counter} = 0; {counter} < {bound}; {counter}++) {{\n{body}}}"),
        }
    }

    fn cases(&mut self, outer: &Scope) -> String {
        let value = ["n", "u % 3", "l"][self.rng.usize(..3)];
        let mut scope = outer.clone();
        scope.can_break = true;
        scope.is_parted |= value == "l" || self.is_orderly;
        let mut text = format!("switch ({value}) {{\n");
        for label in [
            "case 1",
            ["default", "case 2"][self.rng.usize(..2)],
            "case 0",
        ] {
            let end = ["", "break;"][self.rng.usize(..2)];
            text += &format!("{label}: {{\n{}}} {end}\n", self.block(&scope));
        }
        text + "}"
    }
}
