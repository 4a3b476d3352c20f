//! Functions of a sub-group that clasp computes in another way for some drivers.

use clasp::{Device, Grid, ProgramOptions, Result};

use super::run_with;

/// What the first eight work-items of a sub-group make of `value`, in which `l` is the local id.
fn values(extension: &str, value: &str) -> Result<Vec<i32>> {
    let is_supported = Device::best()?.info().supports(extension);
    crate::require(is_supported, &format!("it lacks {extension}"));
    let body = format!("int l = get_local_id(0), value = {value}; if (l < 8) out[l] = value;");
    let options = ProgramOptions::new().std("CL3.0");
    let run = run_with(&options, "", &body, &[-1], Grid::new(64).local(64))?;
    assert!(run.fault.is_none(), "{:?}", run.fault);
    Ok(run.out)
}

#[test]
#[ignore = "not for every driver"]
fn a_kernel_may_do_nothing_but_rotate() -> Result<()> {
    let rotated = |call| values("cl_khr_subgroup_rotate", call);
    // The low bits are the same for every size of a sub-group.
    assert_eq!(
        rotated("sub_group_rotate(l, 1) & 3")?,
        [1, 2, 3, 0, 1, 2, 3, 0]
    );
    assert_eq!(
        rotated("sub_group_clustered_rotate((float)l, in[0], 4)")?,
        [3, 0, 1, 2, 7, 4, 5, 6]
    );
    Ok(())
}

#[test]
#[ignore = "not for every driver"]
fn a_kernel_may_do_nothing_but_count_the_bits_of_a_ballot() -> Result<()> {
    let is_pocl = Device::best()?.info().platform == "Portable Computing Language";
    crate::require(!is_pocl, "it lacks that function");
    let count = "sub_group_ballot_bit_count((uint4)(l, 0, 0, 0))";
    assert_eq!(
        values("cl_khr_subgroup_ballot", count)?,
        [0, 1, 1, 2, 1, 2, 2, 3]
    );
    Ok(())
}
