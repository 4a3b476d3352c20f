//! One work-item writes a greeting.
//!
//! In C the source needs a length, a stray NUL cuts it short, and a failed build goes unnoticed.
//! Here the source is checked when the program is compiled.

use clasp::{Queue, kernel};

#[kernel(
    r#"
    constant char GREETING[] = "Hello, world!";

    kernel void hello(global char *text) {
        for (int i = 0; i < sizeof GREETING - 1; i++) text[i] = GREETING[i];
    }
"#
)]
struct Hello;

fn main() -> anyhow::Result<()> {
    const EXPECTED: &str = "Hello, world!";
    let gpu = Queue::new()?;
    let mut text = gpu.zeros(EXPECTED.len())?;
    Hello { text: &mut text }.launch(&gpu, 1)?;

    // OpenCL's `char` is signed.
    let bytes = text.cast::<u8>()?;
    let text = String::from_utf8(gpu.download(&bytes)?)?;
    assert_eq!(text, EXPECTED);
    println!("{text}");
    Ok(())
}
