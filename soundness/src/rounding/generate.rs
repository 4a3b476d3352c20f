//! Random floating-point kernels, made of what a compiler treats differently once it knows more:
//! products that become invariant, loops that unroll, and integers that flow into arithmetic.

use fastrand::Rng;

/// The most that an index passes the work-item's own.
pub const MARGIN: usize = 64;

/// The type of a kernel's values, and the number of 32-bit words in one.
pub type Number = (&'static str, usize);

pub fn kernel(seed: u64, has_doubles: bool) -> (String, Number) {
    let mut random = Rng::with_seed(seed);
    let number @ (ty, _) = match random.u8(..8) {
        0 if has_doubles => ("double", 2),
        1 => ("float4", 4),
        _ => ("float", 1),
    };
    let mut generator = Generator {
        approximates: random.u8(..3) > 0,
        random,
        ty,
        values: vec!["x".into(), "y".into()],
        counters: Vec::new(),
        last: None,
        has_helper: false,
    };
    let helper = format!("{} + {}", generator.expr(2), generator.expr(1));
    generator.has_helper = true;
    generator.values = [
        "s",
        "(T)(alpha)",
        "a[i]",
        "b[i]",
        "c[i]",
        "d[i]",
        "b[1]",
        "real(r)",
    ]
    .map(String::from)
    .into();
    let body = generator.block(2);
    let scalar = ty.trim_end_matches('4');
    let source = format!(
        "typedef {ty} T;\n\
         #define real(integer) ((T)(({scalar})(integer)))\n\
         T helper(T x, T y) {{ return {helper}; }}\n\
         kernel void k(int n, int r, int flag, float alpha, global const T *a, global const T *b, global T *c, global T *d) {{\n\
         int i = get_global_id(0);\nT s = {};\n{body}d[i] += s;\n}}\n",
        generator.pick(&["0", "0.3f", "a[i + 1]"])
    );
    (source, number)
}

struct Generator {
    random: Rng,
    ty: &'static str,
    /// Whether it has divisions and functions too.
    approximates: bool,
    has_helper: bool,
    values: Vec<String>,
    counters: Vec<String>,
    /// The last value that was assigned, while its variables are in scope.
    last: Option<String>,
}

impl Generator {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    fn block(&mut self, depth: u8) -> String {
        let outer = self.values.len();
        let block = (0..self.random.u8(1..=3)).map(|_| self.statement(depth));
        let block = block.collect();
        self.values.truncate(outer);
        self.last = None;
        block
    }

    fn statement(&mut self, depth: u8) -> String {
        match self.random.u8(..10) {
            0..4 if depth > 0 => {
                let (k, end) = (
                    format!("k{depth}"),
                    self.pick(&["r", "r", "n", "3", "flag"]),
                );
                self.counters.push(k.clone());
                let body = self.block(depth - 1);
                self.counters.pop();
                format!("for (int {k} = 0; {k} < {end}; {k}++) {{\n{body}}}\n")
            }
            4 if depth > 0 => {
                let test = self.pick(&["flag", "r > 2", "i % n < 5"]);
                format!("if ({test}) {{\n{}}}\n", self.block(depth - 1))
            }
            5 | 6 => {
                let (name, value) = (format!("t{}", self.values.len()), self.expr(1));
                self.values.push(name.clone());
                format!(
                    "T {name} = {value};\ns {} {name};\n",
                    self.pick(&["+=", "-=", "*="])
                )
            }
            _ => {
                let target = self.pick(&["s", "c[i]", "c[i]", "d[i]"]);
                let operator = self.pick(&["+=", "+=", "-=", "*=", "="]);
                let repeated = self.last.take().filter(|_| self.random.u8(..3) == 0);
                let value = repeated.unwrap_or_else(|| self.expr(2));
                format!("{target} {operator} {};\n", self.last.insert(value))
            }
        }
    }

    fn leaf(&mut self) -> String {
        match (self.random.u8(..8), self.random.choice(&self.counters)) {
            (0, _) => format!(
                "(T)({})",
                self.pick(&["0.1f", "1.0f", "3.0f", "0.7f", "4.0f"])
            ),
            (1, Some(k)) => format!("real({k} + 1)"),
            (2, Some(k)) if self.random.bool() => format!("a[i + {k} / 2]"),
            (3, Some(k)) if self.random.bool() => {
                format!("a[i + ({k} + {}) % 64]", self.counters[0])
            }
            (2 | 3, Some(k)) => format!("a[i + {k}]"),
            (4, Some(k)) => format!("b[{k}]"),
            _ => self.values[self.random.usize(..self.values.len())].clone(),
        }
    }

    fn expr(&mut self, depth: u8) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return self.leaf();
        };
        let (x, y, z) = (self.expr(depth), self.expr(depth), self.leaf());
        match self.random.u8(..if self.approximates { 16 } else { 9 }) {
            0..3 => format!("{x} * {y}"),
            3 => format!("({x} + {y})"),
            4 => format!("({x} * {z} - {y})"),
            5 => format!("({z} - {x} * {y})"),
            6 => format!("{}({x}, {y}, {z})", self.pick(&["mad", "fma"])),
            7 if self.has_helper => format!("(flag ? {z} : {x})"),
            8 if self.has_helper => format!("helper({x}, {z})"),
            7 | 8 => format!("(-{x})").replace("--", "- -"),
            9 | 10 => format!("({x} / {z})"),
            11 => format!("mix({x}, {y}, {z})"),
            12 => format!("pow(fabs({x}), {z})"),
            13 if self.ty == "float4" => format!("(T)(dot({x}, {y}))"),
            13 if self.ty == "float" => {
                format!(
                    "native_{}(fabs({x}))",
                    self.pick(&["sqrt", "recip", "sin", "log"])
                )
            }
            _ => {
                let name = self.pick(&["sqrt", "rsqrt", "log", "exp", "sin", "tanh", "cbrt"]);
                format!("{name}(fabs({x}))")
            }
        }
    }
}
