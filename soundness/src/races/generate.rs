//! Random kernels of which about half race.
//!
//! Each array has a *home*: an index that gives each work-item its own element, at least for most
//! scalars. Most accesses go there. The others go anywhere, and race unless barriers, conditions
//! or the scalars of a launch keep them apart.

use std::fmt::Write;

use fastrand::Rng;

/// The elements of each buffer, which no index exceeds in a grid of at most 64 work-items.
pub const LENGTH: usize = 8192;

const HEAD: &str = "\
void put(global int *to, int value) { *to = value; }
typedef struct { int a, b[3]; } Quad;

kernel void races(global const int *x, global int *y, global int *z, global int *sums, int a, int b, int n) {
    local int t[1024] __attribute__((aligned(16))), flag;
    int column = get_global_id(0), row = get_global_id(1), i = row * get_global_size(0) + column;
    int l = get_local_id(1) * get_local_size(0) + get_local_id(0), size = get_local_size(0) * get_local_size(1);
    int group = get_group_id(1) * get_num_groups(0) + get_group_id(0), all = get_global_size(0) * get_global_size(1);
    int side = 0;
    uint sum = i;
    if (l == 0) for (int k = flag = 0; k < 1024; k++) t[k] = k;
    barrier(CLK_LOCAL_MEM_FENCE);
";

struct Generator {
    rng: Rng,
    text: String,
    /// Of `y`, `z` and `t`.
    homes: [String; 3],
    /// The counters of the loops around this point.
    counters: Vec<String>,
    /// The chance in a hundred that an access strays from its home.
    straying: u8,
}

pub fn kernel(seed: u64) -> String {
    let mut generator = Generator {
        rng: Rng::with_seed(seed),
        text: HEAD.to_owned(),
        homes: Default::default(),
        counters: Vec::new(),
        straying: 0,
    };
    generator.straying = [10, 25, 50][generator.rng.usize(..3)];
    generator.homes =
        [("i", "all"), ("i", "all"), ("l", "size")].map(|(id, ids)| generator.own(id, ids));
    generator.block(1, true);
    generator.text + "    sums[i] = sum;\n}\n"
}

impl Generator {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.rng.usize(..choices.len())]
    }

    /// A small number that is not negative, and the same for all work-items.
    fn small(&mut self) -> String {
        match self.rng.choice(&self.counters) {
            Some(counter) if self.rng.bool() => format!("({counter} & 7)"),
            _ => self.pick(&["1", "1", "2", "3", "a", "b"]).to_owned(),
        }
    }

    /// An index that is mostly different for each of the `ids` values of `id`.
    fn own(&mut self, id: &str, ids: &str) -> String {
        let k = self.small();
        match self.rng.u8(..16) {
            0 => format!("{id} + {k}"),
            1 => format!("{id} * {k}"),
            2 => format!("{ids} - 1 - {id}"),
            3 => format!("({id} ^ {k})"),
            4 => format!("({id} + {k}) % {ids}"),
            5 => format!("{id} + {id} / 4"),
            6 => format!("{id} % b * 16 + {id} / b"),
            7 => format!("2 * {id} - ({id} & (b - 1))"),
            8 => format!("side * {ids} + {id}"),
            9 => format!("2 * {id} + (x[i] & 1)"),
            10 if id == "i" => "row * n + column".to_owned(),
            11 if id == "i" => "l * (all / size) + group".to_owned(),
            _ => id.to_owned(),
        }
    }

    fn stray(&mut self, array: usize) -> String {
        let (id, ids) = if array == 2 {
            ("l", "size")
        } else {
            ("i", "all")
        };
        let (k, home) = (self.small(), self.homes[array].clone());
        match self.rng.u8(..16) {
            0 => k,
            1 => format!("{id} / 2"),
            2 => format!("min({id}, n)"),
            3 => format!("({id} | {k})"),
            4 => format!("({id} & ~{k})"),
            5 => "(x[i] & 15)".to_owned(),
            6 => self.pick(&["group", "column", "row", "l"]).to_owned(),
            7 => format!("(1 - side) * {ids} + {ids} - 1 - {id}"),
            8 => format!("({id} < {k} ? {id} : {id} + {ids})"),
            9 | 10 => format!("{home} + {k}"),
            11 | 12 => format!("{home} + {k} * {ids}"),
            _ => self.own(id, ids),
        }
    }

    /// An array and an index.
    fn place(&mut self) -> (&'static str, String) {
        let array = [0, 0, 1, 2, 2][self.rng.usize(..5)];
        let index = match self.rng.u8(..100) < self.straying {
            true => self.stray(array),
            false => self.homes[array].clone(),
        };
        (["y", "z", "t"][array], index)
    }

    fn access(&mut self) -> String {
        let (array, index) = self.place();
        let space = if array == "t" { "local" } else { "global" };
        let value = self.pick(&[
            "sum", "sum", "i", "i + 1", "x[i]", "7", "a", "i / 2", "i * 256",
        ]);
        match self.rng.u8(..28) {
            0..9 => format!("sum = 3 * sum + {array}[{index}];"),
            9..15 => format!("{array}[{index}] = {value};"),
            15..18 => format!("{array}[{index}] ^= {value};"),
            18 | 19 => format!("atomic_add(&{array}[{index}], {value});"),
            20 if array != "t" => format!("put({array} + ({index}), {value});"),
            21 => format!("(({space} short *){array})[{index}] = {value};"),
            22 => format!("(({space} float *){array})[{index}] = ({value}) * 0.5f;"),
            23 => format!("vstore2((int2)({value}), {index}, {array});"),
            24 => format!("sum += vload2(0, {array} + ({index})).y;"),
            25 => format!(
                "(({space} Quad *){array})[({index}) / 2].b[{}] = {value};",
                self.pick(&["0", "l & 1", "i & 1"])
            ),
            26 => format!("if (l == {}) flag = {value};", self.small()),
            _ => "sum += flag;".to_owned(),
        }
    }

    /// A condition, and whether whole groups agree on it.
    fn condition(&mut self) -> (String, bool) {
        let k = self.small();
        match self.rng.u8(..12) {
            0 => (format!("l == {k}"), false),
            1 => (format!("i == {k}"), false),
            2 => (format!("l < {k}"), false),
            3 => ("i < n".to_owned(), false),
            4 => ("column < n".to_owned(), false),
            5 => ("l % (2 * b) == 0".to_owned(), false),
            6 => (format!("(i ^ {k}) > i"), false),
            7 => (format!("l == 0 || i == {k}"), false),
            8 => ("x[i] & 1".to_owned(), false),
            9 => ("x[group] & 2".to_owned(), true),
            10 => (format!("group != {k}"), true),
            _ => (format!("{k} & 1"), true),
        }
    }

    fn line(&mut self, depth: usize, text: &str) {
        writeln!(self.text, "{}{text}", "    ".repeat(depth)).expect("a string takes all");
    }

    /// `is_whole` says that whole groups get here.
    fn block(&mut self, depth: usize, is_whole: bool) {
        for _ in 0..self.rng.usize(if depth == 1 { 3..7 } else { 1..4 }) {
            match self.rng.u8(..20) {
                0..3 if depth < 4 => {
                    let (condition, is_uniform) = self.condition();
                    self.line(depth, &format!("if ({condition}) {{"));
                    self.block(depth + 1, is_whole && is_uniform);
                    if self.rng.u8(..4) == 0 {
                        self.line(depth, "} else {");
                        self.block(depth + 1, is_whole && is_uniform);
                    }
                    self.line(depth, "}");
                }
                3..6 if depth < 3 => self.repeat(depth, is_whole),
                6 if !self.counters.is_empty() && is_whole => {
                    let (k, jump) = (self.small(), self.pick(&["break", "continue"]));
                    self.line(depth, &format!("if ({k} == 2) {jump};"));
                }
                7 => {
                    let flip = self.pick(&["side = 1 - side;", "side ^= 1;"]);
                    self.line(depth, flip);
                }
                _ => {
                    let access = self.access();
                    self.line(depth, &access);
                }
            }
            if is_whole && self.rng.u8(..5) < 3 {
                let both = "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE";
                let flags = self.pick(&[
                    both,
                    both,
                    both,
                    "CLK_LOCAL_MEM_FENCE",
                    "CLK_GLOBAL_MEM_FENCE",
                ]);
                self.line(depth, &format!("barrier({flags});"));
            }
        }
    }

    fn repeat(&mut self, depth: usize, is_whole: bool) {
        let r = format!("r{depth}");
        let (head, is_uniform) = match self.rng.u8(..7) {
            0 => (format!("{r} = size / 2; {r} > 0; {r} /= 2"), true),
            1 => (format!("{r} = 1; {r} < size; {r} *= 2"), true),
            2 => (format!("{r} = l; {r} < n; {r} += size"), false),
            // More rounds than the prover runs one by one.
            3 if depth == 1 => (format!("{r} = 0; {r} < 4 * n; {r}++"), true),
            4 => (format!("{r} = 0; {r} < (x[group] & 3); {r}++"), true),
            _ => (format!("{r} = 0; {r} < a; {r}++"), true),
        };
        self.line(depth, &format!("for (int {head}) {{"));
        let homes = self.homes.clone();
        if is_uniform {
            self.counters.push(r);
        } else {
            self.homes[2] = r;
        }
        self.block(depth + 1, is_whole && is_uniform);
        self.counters
            .truncate(self.counters.len() - usize::from(is_uniform));
        self.homes = homes;
        self.line(depth, "}");
    }
}
