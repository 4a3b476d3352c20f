//! A test before a loop, or a side exit from it, gives the same results and the same fault as a check in each round.

use clasp::{Error, Program, Queue, Result};

/// `HERE` stands where a label can keep a loop from being copied.
const LOOPS: &[&str] = &[
    "for (int i = a; i < b; i++) { HERE y[i] += x[i]; }",
    "for (int i = a; i <= b; i += 3) { HERE y[i + 2] += x[15 - i]; }",
    "for (uint i = b; i > (uint)a && ++rounds < 40; i--) { HERE y[i - 1] = rounds; }",
    "for (long i = b; i >= a; i -= 2) { HERE y[i] = x[i / 2]; }",
    "for (int i = 0; i < 6; i++) { HERE int at = a + i * b; y[i] = x[at]; }",
    "for (int i = 0; i < 6; i++) { HERE y[i] = x[(uchar)(a + i * 64 * b)]; }",
    "for (int i = 0; i < 5; i++) { HERE y[i] = x[a + (i << 30) * b]; }",
    "for (int i = 0; i < 5; i++) { HERE y[i] = x[a + ((long)(i * b) << 62)]; }",
    "for (int i = 0; i < 5; i++) { HERE y[i] = *(global int *)((global char *)(x + a) + i * b); }",
    "global int *p = y + a; for (int i = b; i-- > 0;) { HERE *p++ = i; }",
    "for (int i = a; i < b; i++) { HERE vstore2(vload3(i, x).yz, i, y); }",
    "for (int i = a; i < x[b]; i++) { HERE y[i] = x[x[1] + i]; }",
    "y[0] = 6; for (int i = a; i < y[0]; i++) { HERE y[b] = 20; y[i + 1] = i; }",
    "for (int i = 0, j = a; i < b; i++) { HERE y[j] = i; if (i & 1) continue; j += 3; }",
    "for (int i = a; i < 20; i++) { HERE if (i == b) break; y[i] = 1; }",
    "int own[6] = {0}; for (char i = a; i < b; i++) { HERE own[i] = x[i]; } y[0] = own[5];",
    "int s = 0; for (int i = 0; i < b; i++) { HERE s += x[x[i] + a] * (i + 1); } y[0] = s;",
    "for (int i = 0; i < b; i++) { HERE y[x[i] + a] += i; }",
    "for (int i = 0; i < b; i++) { HERE y[i] = (x + a)[(char)(2 - x[i])]; }",
    "for (int i = 0; i < b; i++) { HERE y[i] = (x + a)[(uint)(4 - x[i])]; }",
    "for (int i = 0; i < b; i++) { HERE y[i] = x[a + ((long)(x[i] / 5) << 32)]; }",
    "for (int i = 0; i < b; i++) { HERE y[i] = vload3(x[i], x + a).z; }",
    "for (int i = 0; i < b; i++) { HERE y[i] = ((global int2 *)(x + a))[x[i]].y; }",
    "for (int i = 0, j = a; i < b; i++) { HERE j += x[i]; y[j] += 1; }",
    "for (int i = 0; i < b; i++) { HERE y[0]++; atomic_inc(y + (x[i] + a)); }",
];

#[test]
fn a_faster_copy_of_a_loop_changes_no_result_and_no_fault() -> Result<()> {
    let queue = Queue::new()?;
    let x = queue.upload(&Vec::from_iter(0..16))?;
    let mut outcomes = Vec::new();
    for label in ["             ", "LABEL: ;     "] {
        let cases = LOOPS.iter().enumerate().map(|(at, text)| {
            let text = text.replace("HERE", &label.replace("LABEL", &format!("at{at:03}")));
            format!("case {at}: {{ {text} }} break;\n")
        });
        let source = format!(
            "kernel void k(global const int *given, global int *y, global const int *x) {{
                int a = given[1], b = given[2], rounds = 0;
                switch (given[0]) {{\n{}}}
            }}",
            String::from_iter(cases)
        );
        let program = Program::from_source(&queue, &source)?;
        let mut found = Vec::new();
        for shape in 0..LOOPS.len() as i32 {
            for (a, b) in [-1, 0, 1, 12]
                .into_iter()
                .flat_map(|a| [-2, 0, 1, 3, 4, 5, 6, 7, 13, 15, 16, 17].map(|b| (a, b)))
            {
                let (given, mut y) = (queue.upload(&[shape, a, b])?, queue.zeros::<i32>(16)?);
                let call = program.kernel("k")?.arg("given", &given);
                call.arg("y", &mut y).arg("x", &x).launch(&queue, 1)?;
                let fault = match queue.finish() {
                    Err(Error::Violation(fault)) => {
                        Some((fault.argument().map(str::to_owned), fault.index()))
                    }
                    other => other.map(|()| None)?,
                };
                queue.clear_fault(&y)?;
                found.push((LOOPS[shape as usize], a, b, fault, queue.download(&y)?));
            }
        }
        outcomes.push(found);
    }
    for (hoisted, plain) in outcomes[0].iter().zip(&outcomes[1]) {
        assert_eq!(hoisted, plain);
    }
    for launches in outcomes[0].chunk_by(|a, b| a.0 == b.0) {
        let faults = launches.iter().filter(|it| it.3.is_some()).count();
        assert!(0 < faults && faults < launches.len(), "{}", launches[0].0);
    }
    Ok(())
}
