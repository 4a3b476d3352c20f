//! Functions of a group or sub-group that clasp computes in another way for some drivers.

use clasp::{Device, Grid, ProgramOptions, Result};

use super::run_with;

/// What the first eight work-items of a sub-group make of `value`, in which `l` is the local id.
fn values(extension: &str, value: &str) -> Result<Vec<i32>> {
    values_after(extension, "", value)
}

/// The same after some statements.
fn values_after(extension: &str, before: &str, value: &str) -> Result<Vec<i32>> {
    let is_supported = Device::best()?.info().supports(extension);
    crate::require(is_supported, &format!("it lacks {extension}"));
    let body = format!(
        "int l = get_local_id(0); {before} int value = {value}; if (l < 8) out[l] = value;"
    );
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

#[test]
#[ignore = "not for every driver"]
fn votes_and_ballots_work_alone_and_after_an_irreducible_loop() -> Result<()> {
    let jumps = "int r = 0; if (l & 1) goto middle; top: r++; middle: if (++r < 5) goto top;
        if (r == in[0]) out[0] = 0;";
    // Each holds for sub-groups of any size, also of one.
    let claims = [
        "sub_group_elect() == (get_sub_group_eq_mask().x == 1)",
        "sub_group_broadcast_first(in[0]) == -1",
        "sub_group_non_uniform_all_equal(in[0])",
        "sub_group_ballot(2).x == (get_sub_group_lt_mask().x | get_sub_group_ge_mask().x)",
        "sub_group_ballot_find_lsb(get_sub_group_ge_mask())
            == sub_group_ballot_find_msb(get_sub_group_le_mask())",
        "sub_group_ballot_inclusive_scan((uint4)-1) == sub_group_ballot_exclusive_scan((uint4)-1) + 1",
        "sub_group_clustered_reduce_add(l, 1) == l",
    ];
    for before in ["", jumps] {
        for claim in claims {
            let found = values_after("cl_khr_subgroup_clustered_reduce", before, claim)?;
            assert!(!found.contains(&0), "{before} {claim}: {found:?}");
        }
    }
    let pairs = "sub_group_clustered_reduce_add(l, 2)";
    let sums = values("cl_khr_subgroup_clustered_reduce", pairs)?;
    assert_eq!(sums, [1, 1, 5, 5, 9, 9, 13, 13]);
    Ok(())
}

#[test]
#[ignore = "not for every driver"]
fn any_number_but_zero_is_a_true_predicate() -> Result<()> {
    let truth = |call| values("cl_khr_subgroup_non_uniform_arithmetic", call);
    assert_eq!(truth("!!work_group_all(2 << (l & 1))")?, [1; 8]);
    let odd = "!!sub_group_non_uniform_scan_inclusive_logical_xor(2 << (l & 1))";
    assert_eq!(truth(odd)?, [1, 0, 1, 0, 1, 0, 1, 0]);
    Ok(())
}

#[test]
#[ignore = "not for every driver"]
fn one_sub_group_may_write_a_block_while_the_others_do_not() -> Result<()> {
    let is_supported = Device::best()?.info().supports("cl_intel_subgroups");
    crate::require(is_supported, "it lacks cl_intel_subgroups");
    let prelude = "__attribute__((intel_reqd_sub_group_size(8)))";
    let body = "if (get_sub_group_id() == 1)
        intel_sub_group_block_write((global uint *)out, get_local_id(0));";
    let options = ProgramOptions::new().std("CL3.0");
    let run = run_with(&options, prelude, body, &[0], Grid::new(32).local(32))?;
    run.assert_gives(true, &[8, 9, 10, 11, 12, 13, 14, 15], body);
    Ok(())
}

#[test]
#[ignore = "not for every driver"]
fn only_those_who_come_to_a_ballot_vote_in_it() -> Result<()> {
    let before = "int votes = 0; if (l == 1 || l == -2 * in[0]) votes = sub_group_ballot(1).x;";
    let votes = values_after("cl_khr_subgroup_ballot", before, "votes & 15")?;
    assert_eq!(votes[..4], [0, 6, 6, 0]);
    Ok(())
}

#[test]
#[ignore = "not for every driver"]
fn an_irreducible_loop_keeps_the_size_of_sub_groups() -> Result<()> {
    let is_supported = Device::best()?.info().supports("cl_intel_subgroups");
    crate::require(is_supported, "it lacks cl_intel_subgroups");
    let prelude = "__attribute__((intel_reqd_sub_group_size(8)))";
    let body = "int l = get_local_id(0), r = 0;
        if (l & 1) goto middle;
        top: r++;
        middle: r += 2;
        if (r < in[0]) goto top;
        int sum = sub_group_reduce_add(r);
        if (l < 8) out[l] = sum;";
    let options = ProgramOptions::new().std("CL3.0");
    let run = run_with(&options, prelude, body, &[7], Grid::new(16).local(16))?;
    assert_eq!(run.out, [4 * (8 + 9); 8]);
    Ok(())
}

#[test]
#[ignore = "not for every driver"]
fn an_endless_loop_that_never_runs_keeps_the_size_of_sub_groups() -> Result<()> {
    let is_supported = Device::best()?.info().supports("cl_intel_subgroups");
    crate::require(is_supported, "it lacks cl_intel_subgroups");
    let prelude = "__attribute__((intel_reqd_sub_group_size(8)))";
    let body = "if (in[0]) for (;;); out[get_local_id(0)] = sub_group_reduce_add(1);";
    let options = ProgramOptions::new().std("CL3.0");
    let run = run_with(&options, prelude, body, &[0], Grid::new(8).local(8))?;
    assert_eq!(run.out, [8; 8]);
    Ok(())
}

#[test]
#[ignore = "not for every driver"]
fn a_whole_group_may_agree() -> Result<()> {
    let truth = |call| values("__opencl_c_work_group_collective_functions", call);
    assert_eq!(truth("!!work_group_all(in[0])")?, [1; 8]);
    assert_eq!(truth("work_group_all(l - 9)")?, [0; 8]);
    Ok(())
}

#[test]
#[ignore = "not for every driver"]
fn sub_groups_are_the_same_without_optimisation() -> Result<()> {
    let is_supported = Device::best()?.info().supports("__opencl_c_subgroups");
    crate::require(is_supported, "it lacks sub-groups");
    let body = "out[get_local_id(0)] = sub_group_reduce_add(1) == get_sub_group_size();";
    let options = ProgramOptions::new().std("CL3.0").flags("-cl-opt-disable");
    let run = run_with(&options, "", body, &[0], Grid::new(8).local(8))?;
    assert_eq!(run.out, [1; 8]);
    Ok(())
}
