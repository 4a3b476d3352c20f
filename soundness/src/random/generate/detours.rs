//! Values that take a detour: through a helper that is not inlined, or through a stored pointer.
//!
//! A driver that runs a group as loops or in the lanes of vectors must still keep one such value for
//! each work-item, also across a barrier.

use super::Generator;
use super::exchanges::HEADS;

/// The sizes of these structs are 3, 5, 6, 7, 12 and 24 bytes, for which CPUs have different ways
/// to pass a value.
pub const HELPERS: &str = "\
#define APART __attribute__((noinline))
typedef struct { uchar first, middle, last; } Three;
typedef struct { uchar first, middle[3], last; } Five;
typedef struct { short first, middle, last; } Six;
typedef struct { char first, middle[5], last; } Seven;
typedef struct { int first, middle, last; } Twelve;
typedef struct { long first, middle, last; } Large;
typedef struct { int *total; long step; } Counter;
APART void count(Counter *counter) { *counter->total += counter->step; }
APART void count_copy(Counter counter) { *counter.total += counter.step; }
APART void aim(int **pointer, int *at) { *pointer = at; }
";

const STRUCTS: &[&str] = &["Three", "Five", "Six", "Seven", "Twelve", "Large"];
const LANES: &[&str] = &["char", "ushort", "int", "uint", "long", "float"];

/// Each changes `kept` by `step`, in a way that no store names it.
const CHANGES: &[&str] = &[
    "Counter counter = {&kept, step}; count(&counter);",
    "Counter counter = {&kept, step}; count_copy(counter);",
    "int *pointer; aim(&pointer, &kept); *pointer += step;",
    "int other = 0, *both[2] = {&kept, &other}; *both[m & 1] += step; *both[~m & 1] += step;",
    "int other = 0, *p = &kept, *q = &other; for (int e = 0; e <= (n & 3); e++) { *p += step; int *r = p; p = q; q = r; }",
];

/// A type whose size is no power of two, and the helpers that this kernel has for it.
pub struct Odd {
    ty: String,
    /// What names its first and its last part.
    parts: [&'static str; 2],
}

impl Generator {
    /// Declares the helpers for one vector of three and one struct.
    pub fn odd_helpers(&mut self) {
        let vector = Odd {
            ty: format!("{}3", self.pick(LANES)),
            parts: ["x", "z"],
        };
        let record = Odd {
            ty: self.pick(STRUCTS).to_owned(),
            parts: ["first", "last"],
        };
        for Odd { ty, parts } in [&vector, &record] {
            let [first, last] = parts;
            let value = format!("(int)v.{first} + 2 * (int)v.{last}");
            self.line(&format!(
                "APART int take_{ty}({ty} v) {{ return {value}; }}
APART int follow_{ty}(const {ty} *p) {{ return (int)(*p).{last} - (int)(*p).{first}; }}
APART {ty} turn_{ty}({ty} v) {{ {ty} w = v; w.{first} = v.{last}; w.{last} = v.{first}; return w; }}
APART int wait_{ty}({ty} v) {{ barrier(CLK_LOCAL_MEM_FENCE); return {value}; }}"
            ));
        }
        self.odd_types = vec![vector, record];
    }

    /// A detour that any work-item may take alone.
    pub fn detour(&mut self) {
        let text = self.detour_around("");
        self.line(&text);
    }

    /// One with barriers in it, which the whole group must come to.
    pub fn detour_in_group(&mut self) {
        let (head, text) = (
            self.pick(HEADS),
            self.detour_around("barrier(CLK_LOCAL_MEM_FENCE);"),
        );
        self.line(&format!("    {head} {text}"));
    }

    /// A block that adds to `sum`, with `wait` between the making of a value and its use.
    fn detour_around(&mut self, wait: &str) -> String {
        let step = match self.rng.bool() {
            true => "x".to_owned(),
            false => format!("x + ({} & 31)", self.wild(1)),
        };
        let early = self.pick(&["", "", wait]);
        let body = if self.one_in(3) {
            let change = self.pick(CHANGES);
            format!("int kept = 0; {early} {change} int before = kept; {wait} sum += before;")
        } else {
            let Odd { ty, parts } = &self.odd_types[self.rng.usize(..2)];
            let (ty, [first, last]) = (ty.clone(), *parts);
            let mut uses = vec![
                format!("int got = take_{ty}(odd); {wait} sum += got;"),
                format!("int got = follow_{ty}(&odd); odd.{last} = 1; {wait} sum += got;"),
                format!(
                    "{ty} got = turn_{ty}(odd); {wait} sum += (int)got.{first} - (int)got.{last};"
                ),
                format!("odd = turn_{ty}(odd); {wait} sum += take_{ty}(odd);"),
            ];
            uses.extend((!wait.is_empty()).then(|| format!("sum += wait_{ty}(odd);")));
            let used = uses.swap_remove(self.rng.usize(..uses.len()));
            let zero = if first == "x" { "0" } else { "{0}" };
            format!("{ty} odd = {zero}; odd.{first} = 50; odd.{last} = step & 63; {early} {used}")
        };
        format!("{{ int step = {step}; {body} }}")
    }
}
