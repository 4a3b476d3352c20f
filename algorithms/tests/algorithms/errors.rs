//! Bad arguments.

use clasp::{Error, Queue, Result};
use clasp_algorithms::*;

#[test]
fn lengths_that_disagree_are_both_named() -> Result<()> {
    let gpu = &Queue::new()?;
    let (mut x, mut y, flags) = (gpu.zeros::<u32>(3)?, gpu.zeros::<u32>(5)?, gpu.zeros(5)?);
    let results = [
        dot(gpu, &x, &y).map(drop),
        inclusive_scan(gpu, &x, &mut y),
        exclusive_scan(gpu, &x, &mut y),
        sort_by_key(gpu, &mut x, &mut y),
        select(gpu, &x, &flags).map(drop),
        partition(gpu, &x, &flags).map(drop),
        sum_by_key(gpu, &x, &y).map(drop),
        segmented_sum(gpu, &x, &flags).map(drop),
        segmented_inclusive_scan(gpu, &x, &flags, &mut y),
        gather(gpu, &x, &x, &mut y),
        scatter(gpu, &x, &gpu.zeros(5)?, &mut y),
    ];
    for result in results {
        assert!(
            matches!(result, Err(Error::LengthMismatch { from: 3, to: 5, .. })),
            "{result:?}"
        );
    }
    assert_eq!(
        dot(gpu, &x, &y).unwrap_err().to_string(),
        "`dot`: `x` has 3 elements, but `y` has 5. Slice one to the other's length"
    );
    Ok(())
}

#[test]
fn views_that_overlap_otherwise_than_in_place_are_named() -> Result<()> {
    define_scan! {
        fn running(step: u32, x: &Slice<u8>) -> u32 { return x * step; }
        combine(a, b) { return a + b; }
        identity { return 0; }
    }
    let gpu = &Queue::new()?;
    let (mut all, other) = (gpu.upload(&[1_u32; 5])?, gpu.zeros::<u32>(4)?);
    let [mut first, mut second, bytes] = all.alias_mut();
    let (mut x, mut y) = (first.slice_mut(..4)?, second.slice_mut(1..)?);
    let (bytes, heads) = (bytes.cast::<u8>()?, gpu.zeros(4)?);
    let bytes = bytes.slice(4..8)?;
    let results = [
        inclusive_scan(gpu, &x, &mut y),
        exclusive_scan(gpu, &y, &mut x),
        segmented_inclusive_scan(gpu, &x, &heads, &mut y),
        segmented_exclusive_scan(gpu, &other, &bytes, &mut y),
        running(gpu, 1, &bytes, &mut y),
        gather(gpu, &x, &other, &mut y),
        scatter(gpu, &other, &x, &mut y),
        sort_by_key(gpu, &mut x, &mut y),
    ];
    for result in results {
        let error = result.unwrap_err();
        assert!(matches!(error, Error::Invalid { .. }), "{error}");
        assert!(error.to_string().contains("` overlaps `"), "{error}");
    }
    assert_eq!(gpu.download(&all)?, [1; 5]);
    Ok(())
}

#[test]
fn an_index_out_of_range_spoils_all_that_follows_from_it() -> Result<()> {
    let gpu = &Queue::new()?;
    let (x, mut y) = (gpu.upload(&[4_u32, 5])?, gpu.zeros(2)?);
    gather(gpu, &x, &gpu.upload(&[1, 2])?, &mut y)?;
    sort(gpu, &mut y)?;
    let Err(Error::Violation(fault)) = sum(gpu, &y) else {
        panic!("the fault was lost")
    };
    assert_eq!((fault.index(), fault.length()), (Some(2), Some(2)));
    Ok(())
}

#[test]
fn edges_must_ascend() -> Result<()> {
    let gpu = &Queue::new()?;
    let x = gpu.zeros::<f32>(1)?;
    for edges in [&[][..], &[1.0], &[0.0, 2.0, 1.0], &[0.0, f32::NAN]] {
        let error = histogram_between(gpu, &x, edges).unwrap_err();
        assert!(error.to_string().contains("`edges`"), "{error}");
    }
    Ok(())
}

#[rustversion::attr(before(1.95), ignore = "older compilers word their messages otherwise")]
#[test]
fn a_mistake_in_an_operator_does_not_compile() {
    trybuild::TestCases::new().compile_fail("tests/algorithms/ui/*.rs");
}

#[test]
fn too_many_bins_are_named() -> Result<()> {
    let gpu = &Queue::new()?;
    let error = histogram(gpu, &gpu.zeros::<u64>(1)?, usize::MAX).unwrap_err();
    assert!(error.to_string().contains("bins"), "{error}");
    Ok(())
}

#[test]
fn an_operator_on_doubles_runs_or_names_the_missing_extension() -> Result<()> {
    define_map! {
        fn halve(x: &mut Slice<f64>) { x /= 2; }
    }
    let gpu = &Queue::new()?;
    let mut x = gpu.upload(&[3.0])?;
    match halve(gpu, &mut x) {
        Ok(()) => assert_eq!(gpu.download(&x)?, [1.5]),
        Err(error) => assert!(error.to_string().contains("cl_khr_fp64"), "{error}"),
    }
    Ok(())
}
