//! Generated types have the device's own layout, for the random records that `build.rs` writes.

use std::mem::offset_of;

use clasp::{Element, Placed, Queue, ocl};

/// The bytes in a field before its value.
trait Gap {
    fn gap(&self) -> usize {
        0
    }
}

impl<T> Gap for &T {}

impl<T: Element, const GAP: usize> Gap for Placed<T, GAP> {
    fn gap(&self) -> usize {
        GAP
    }
}

macro_rules! offset {
    ($record:ident, $member:ident) => {{
        #[allow(unused_unsafe)]
        // SAFETY: every member of a zeroed union is valid.
        let member = unsafe { $record::default().$member };
        let what = concat!(stringify!($record), ".", stringify!($member));
        (what, offset_of!($record, $member) + (&member).gap())
    }};
}

include!(concat!(env!("OUT_DIR"), "/layouts.rs"));

fn assert_equal_to_rust(found: &[u32]) {
    for ((what, rust), &device) in rust_facts().into_iter().zip(found) {
        assert_eq!(rust, device as usize, "{what}");
    }
}

#[test]
fn layouts_equal_those_of_the_source_as_written() -> Result<(), Box<dyn std::error::Error>> {
    let queue = Queue::new()?.to_ocl()?;
    let program =
        (ocl::Program::builder().src(SOURCE).devices(queue.device())).build(&queue.context())?;
    let buffer = |length| {
        ocl::Buffer::<u32>::builder()
            .queue(queue.clone())
            .len(length)
            .build()
    };
    let mut found = vec![0; rust_facts().len()];
    let (all, facts) = (buffer(size_of::<All>())?, buffer(found.len())?);
    let kernel = (ocl::Kernel::builder().program(&program).name("measure"))
        .queue(queue.clone())
        .arg(&all)
        .arg(&facts)
        .global_work_size(1)
        .build()?;
    // SAFETY: the kernel only computes addresses in `all`, and writes one element for each fact.
    unsafe { kernel.enq()? };
    facts.read(&mut found).enq()?;
    assert_equal_to_rust(&found);
    Ok(())
}

#[test]
fn layouts_equal_those_of_the_emitted_source() -> clasp::Result<()> {
    let queue = Queue::new()?;
    let (all, mut facts) = (queue.zeros(1)?, queue.zeros(rust_facts().len())?);
    Measure {
        all: &all,
        facts: &mut facts,
    }
    .launch(&queue, 1)?;
    assert_equal_to_rust(&queue.download(&facts)?);
    Ok(())
}
