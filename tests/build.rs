//! Writes what the device tests must meet at compile time: seeded random C structs for `layouts.rs`,
//! and a generated source for `sharing.rs`.

use std::fmt::Write;
use std::path::Path;

const RECORDS: usize = 100;
const SCALARS: [&str; 9] = [
    "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float",
];

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let mut random = fastrand::Rng::with_seed(1);
    let (mut types, mut parameters) = (String::new(), String::new());
    let (mut c_facts, mut rust_facts) = (Vec::new(), Vec::new());
    for index in 0..RECORDS {
        let members = random.usize(1..=5);
        types += &record(index, members, &mut random);
        write!(parameters, "R{index} r{index}; ").unwrap();
        c_facts.push(format!("sizeof(R{index})"));
        c_facts.push(format!("__alignof__(R{index})"));
        rust_facts.push(format!("(\"size of R{index}\", size_of::<R{index}>())"));
        rust_facts.push(format!(
            "(\"alignment of R{index}\", align_of::<R{index}>())"
        ));
        for member in 0..members {
            c_facts.push(format!("OFFSET(all->r{index}, m{member})"));
            rust_facts.push(format!("offset!(R{index}, m{member})"));
        }
    }
    let stores: String = (c_facts.iter().enumerate())
        .map(|(index, fact)| format!("facts[{index}] = {fact};\n"))
        .collect();
    let source = format!(
        "{types}typedef struct {{ {parameters}}} All;
#define OFFSET(r, m) ((__global const char *)&(r).m - (__global const char *)&(r))
__kernel void measure(__global const All *all, __global uint *facts) {{\n{stores}}}\n"
    );
    let rust = format!(
        "const SOURCE: &str = {source:?};\n#[clasp::kernel({source:?})]\nstruct Measure;\n\
         fn rust_facts() -> Vec<(&'static str, usize)> {{ vec![{}] }}\n",
        rust_facts.join(",\n")
    );
    let out_dir = std::env::var_os("OUT_DIR").expect("cargo sets it");
    let generated = "#include <scale.h>\nkernel void f(global int *out) { *out = SCALE; }";
    std::fs::write(Path::new(&out_dir).join("generated.cl"), generated)?;
    std::fs::write(Path::new(&out_dir).join("layouts.rs"), rust)
}

fn record(index: usize, members: usize, random: &mut fastrand::Rng) -> String {
    let keyword = if random.u8(..5) == 0 {
        "union"
    } else {
        "struct"
    };
    let mut text = format!("typedef {keyword} {} {{", attributes(4, random));
    for member in 0..members {
        let scalar = SCALARS[random.usize(..SCALARS.len())];
        let ty = match random.u8(..10) {
            0..=1 if index > 0 => format!("R{}", random.usize(..index.min(30))),
            2..=4 => format!("{scalar}{}", [2, 3, 4, 8, 16][random.usize(..5)]),
            _ => scalar.to_owned(),
        };
        let length = match random.u8(..4) {
            0 => format!("[{}]", random.u8(1..=3)),
            _ => String::new(),
        };
        write!(text, " {ty} m{member}{length} {};", attributes(8, random)).unwrap();
    }
    text + &format!(" }} R{index};\n")
}

/// `packed` and `aligned`, each with a chance of one in `odds`.
fn attributes(odds: u8, random: &mut fastrand::Rng) -> String {
    let mut text = String::new();
    if random.u8(..odds) == 0 {
        text += "__attribute__((packed)) ";
    }
    if random.u8(..odds) == 0 {
        text += &format!("__attribute__((aligned({})))", 1 << random.u8(..7));
    }
    text
}
