//! `CLASP_PROFILE`.

use std::fs;

use clasp::{Queue, Result, kernel};
use serde_json::Value;

use crate::child::{Child, scratch};

#[kernel {
    __kernel void increment(__global int *x) { x[get_global_id(0)] += 1; }
}]
struct Increment;

fn work() -> Result<()> {
    let gpu = Queue::new()?;
    let mut x = gpu.upload(&[0; 1000])?;
    for _ in 0..3 {
        Increment { x: &mut x }.launch(&gpu, 1000)?;
    }
    assert_eq!(gpu.download(&x)?, [3; 1000]);
    // As in a program that keeps its queue in a static.
    std::mem::forget(gpu);
    Ok(())
}

#[test]
fn the_timeline_and_the_table_hold_every_command() {
    let path = scratch().join("trace.json");
    let Some(output) = Child::new().env("CLASP_PROFILE", &path).run(work) else {
        return;
    };
    let trace: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    let spans: Vec<_> = events.iter().filter(|event| event["ph"] == "X").collect();
    let names: Vec<_> = spans.iter().map(|span| &span["name"]).collect();
    assert_eq!(
        names,
        ["write", "increment", "increment", "increment", "read"]
    );
    assert_eq!(spans[0]["args"]["bytes"], 4000);
    let nanos = |span: &Value, key: &str| (span[key].as_f64().unwrap() * 1e3).round() as i64;
    for pair in spans.windows(2) {
        let end = nanos(pair[0], "ts") + nanos(pair[0], "dur");
        assert!(end <= nanos(pair[1], "ts"), "{pair:?}");
    }
    // A single command may be shorter than a tick of the clock.
    assert!(spans.iter().any(|span| nanos(span, "dur") > 0));

    let table = String::from_utf8(output.stderr).unwrap();
    let is_row = |line: &str| line.split_whitespace().take(2).eq(["increment", "3"]);
    assert!(table.lines().any(is_row), "{table}");
}

#[test]
fn a_path_that_cannot_be_written_only_costs_the_timeline() {
    let path = scratch().join("missing/trace.json");
    if let Some(output) = Child::new().env("CLASP_PROFILE", path).run(work) {
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(
            stderr.contains("increment") && stderr.contains("could not write CLASP_PROFILE="),
            "{stderr}"
        );
    }
}
