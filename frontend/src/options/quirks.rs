//! Where the drivers' compilers part from the specification, or need a text of their own to be fast.

/// What the back end must allow for in one compiler. The runtime chooses one of the constants.
///
/// Each flag names its symptom, the drivers that have it, and a reproducer: a test in
/// `tests/device/emitted` that fails there without the flag, or a benchmark that slows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quirks {
    /// Where code that has passed a barrier meets code that has not, it sends a whole group the way
    /// that the first work-item took, and so it does at a branch straight after a barrier.
    /// It crashes on an irreducible or endless loop after a barrier.
    /// PoCL 3 to 7. Test: `barriers::a_jump_after_a_conditional_barrier_is_each_work_items_own`.
    pub follows_first_work_item: bool,
    /// It adds barriers to the loops of kernels that have none, with the same result.
    /// PoCL 7. Test: `barriers::a_bounds_test_after_a_loop_holds_for_every_work_item`.
    pub adds_barriers_to_any_loop: bool,
    /// It crashes on a kernel in which no path leads to the end.
    /// Rusticl 22; PoCL 7, if the loop has a barrier. Test: `endless::a_loop_with_a_barrier_may_never_end`.
    pub crashes_on_endless_kernels: bool,
    /// It crashes on a call of a helper that never returns, or deletes the call with the test before it.
    /// PoCL 3 to 7, Intel's CPU driver 2026, Rusticl 22. Test: `endless::a_helper_may_never_return`.
    pub breaks_on_endless_helpers: bool,
    /// After a barrier that part of a group has missed, even by returning, it stores through stale addresses.
    /// Intel's CPU driver 2026, PoCL 3 to 7. Test: `barriers::data_may_keep_part_of_a_group_from_a_barrier`.
    pub breaks_at_divergent_barriers: bool,
    /// The same after an asynchronous copy that part of a group has missed.
    /// Intel's CPU driver 2026. Test: `barriers::data_may_keep_part_of_a_group_from_a_copy`.
    pub breaks_at_divergent_copies: bool,
    /// It makes a `__local` variable private if each work-item writes it before reading it.
    /// PoCL 3 to 7. Test: `barriers::a_local_flag_is_shared_although_all_write_it_first`.
    pub privatises_locals: bool,
    /// The work-items of a group share one copy of a struct that the kernel takes by value.
    /// PoCL 3 to 7. Test: `memory::each_work_item_changes_its_own_copy_of_an_argument`.
    pub shares_struct_arguments: bool,
    /// Across a barrier, it keeps one copy for the group of what is loaded from a uniform address,
    /// although a race has given each work-item another value.
    /// PoCL 3 to 7. Test: `barriers::a_value_that_was_tested_is_the_same_after_a_barrier`.
    pub shares_uniform_loads: bool,
    /// The same for a private variable that work-items change only through an address that is kept in memory.
    /// PoCL 3 to 7. Test: `barriers::a_variable_that_is_changed_through_a_pointer_is_each_work_items_own`.
    pub overlooks_stored_addresses: bool,
    /// Rather than keep a loaded value across a barrier, it loads it again, although memory has changed.
    /// PoCL 7. Test: `barriers::a_loaded_value_outlasts_a_store_and_a_barrier`.
    pub repeats_loads: bool,
    /// Where work-items' addresses are two to eight elements apart, it may swap a work-item's store with its next access there.
    /// PoCL 3. Test: `ordering::`.
    pub reorders_interleaved_accesses: bool,
    /// `exp`, `modf`, `rint` and their kin give poison for a constant that is a NaN or large.
    /// PoCL 3 to 7; on Intel's CPU driver 2026, `convert_uint_sat`. Test: `poison::a_function_of_a_constant_nan_has_a_value`.
    pub folds_floats_to_poison: bool,
    /// Its transcendental functions are calls into a library, so they give no poison, and it would only be slower for hidden arguments.
    /// Intel's CPU driver 2026. Benchmark: `safety`, `prices`.
    pub calls_math_library: bool,
    /// It takes `native_exp` for `exp`, and so on, only under the flag that also promises that no value is a NaN.
    /// Intel's CPU driver 2026. Benchmark: `safety`, `prices`.
    pub relaxes_to_native: bool,
    /// It takes a null pointer that was moved for poison, even where nothing follows it.
    /// PoCL 3 to 7. Test: `poison::moving_a_null_pointer_does_not_delete_a_bounds_test`.
    pub exploits_moved_null: bool,
    /// `mad_sat` of 32 or 64 bits overflows on the way to its result.
    /// PoCL 3 to 7, Intel's CPU driver 2026. Test: `arithmetic::signed_built_ins_keep_the_sign_of_a_result_that_wraps`.
    pub overflows_in_mad_sat: bool,
    /// A saturating conversion from `double`, or to so many bytes or more, may take a NaN to an end of the range, not to zero.
    /// NVIDIA 580, Rusticl 22, Oclgrind 21; Intel's CPU driver 2026 with AVX-512. Test: `arithmetic::a_nan_converts_to_zero`.
    pub saturates_nan: Option<u64>,
    /// If one lane of a vector of `float` is 2²³ or more, `sin`, `cos` and `tan` are wrong for the small lanes.
    /// PoCL 3 to 7. Test: `arithmetic::a_large_angle_leaves_the_other_lanes_alone`.
    pub reduces_angles_together: bool,
    /// `vstorea_half3` stores a fourth half.
    /// PoCL 3 to 7. Test: `arithmetic::an_aligned_store_of_three_halves_leaves_the_fourth`.
    pub stores_fourth_half: bool,
    /// `vstore_half8` and its kin take their address to be aligned as a vector is, and may crash.
    /// PoCL 3. Test: `arithmetic::vectors_of_halves_may_lie_at_any_half`.
    pub aligns_vectors_of_halves: bool,
    /// After `vstore_half2` or `vstore_half3`, a read of one of those halves may give its old value.
    /// Intel's CPU driver 2026. Test: `arithmetic::a_half_is_read_as_a_short_vector_stored_it`.
    pub overlooks_stores_of_halves: bool,
    /// It crashes on a call of a `static` function that prints and is not inlined.
    /// PoCL 3. Test: `statements::a_helper_that_is_not_inlined_may_print`.
    pub crashes_on_printing_helpers: bool,
    /// `printf` misreads a vector that is wider than a register, and the arguments after it.
    /// PoCL 3 to 6. Test: the back end's `format`.
    pub misprints_wide_vectors: bool,
    /// It aborts at a launch that asks for the width or the format of an `image1d_buffer_t`, as a check does.
    /// PoCL 3 to 5. Test: `images::an_image_over_a_buffer_can_be_measured_and_guarded`.
    pub lacks_image_buffer_queries: bool,
    /// An `R` or `Rg` image has alpha 0, not 1, at its border and if it holds integers.
    /// PoCL 3 to 7. Test: `images::an_image_without_alpha_is_opaque`.
    pub omits_default_alpha: bool,
    /// It takes the layer of an image array for a normalised coordinate, and rounds its halves up, not to even.
    /// PoCL 3. Test: `images::the_layer_of_an_array_is_never_normalized`.
    pub normalises_layers: bool,
    /// A sampler whose flags name no filter reads only zeros, and one with stray flags crashes.
    /// Intel's CPU driver 2026; Rusticl 22 does not build either. Test: `images::a_sampler_may_name_no_filter_or_both`.
    pub needs_whole_samplers: bool,
    /// It aborts if the first sampler of a program is a literal, and a later kernel takes one.
    /// Rusticl 22. Test: `images::a_kernel_may_take_a_sampler_after_one_that_has_its_own`.
    pub aborts_on_later_samplers: bool,
    /// It cuts `get_global_id` to 32 bits where that is only compared.
    /// Intel's CPU driver 2026. Test: `ids::an_id_past_31_bits_is_compared_whole`.
    pub narrows_global_id: bool,
    /// Where a kernel starts by comparing an id with a large number, it runs work-items that fail the test or do not exist.
    /// Intel's CPU driver 2026. Test: `ids::a_first_test_of_an_id_holds_for_any_bound`.
    pub miscomputes_early_exits: bool,
    /// If both sides of a branch have branches of their own, all work-items may get a value from the first one's side.
    /// Intel's CPU driver 2026. Test: `statements::each_work_item_keeps_the_value_of_its_own_side`.
    pub overlooks_joins: bool,
    /// It loses `v[i] = x` if all lanes of `v` were equal before.
    /// Intel's CPU driver 2026. Test: `memory::a_store_to_a_lane_that_is_chosen_at_run_time_is_kept`.
    pub loses_stores_to_lanes: bool,
    /// A store to a private array at one of two addresses, as in `a[x > 0] = 1`, goes to the wrong place.
    /// Intel's CPU driver 2026. Test: `memory::a_private_address_may_be_one_of_two`.
    pub mixes_private_arrays: bool,
    /// A helper that is not inlined gets wrong values for a vector of three, or a struct of 3, 5, 6 or 7 bytes.
    /// Intel's CPU driver 2026. Test: `statements::a_helper_that_is_not_inlined_may_take_values_of_any_size`.
    pub mixes_odd_arguments: bool,
    /// Where it does not vectorise a kernel, it ignores `intel_reqd_sub_group_size`, and aborts on ballots,
    /// rotations and their kin. That is so with an irreducible or endless loop, or with no other function of a sub-group.
    /// Intel's CPU driver 2026. Test: `sub_groups::`.
    pub aborts_on_scalar_sub_groups: bool,
    /// `work_group_all` and the logical reductions combine the bits of their predicates.
    /// Intel's CPU driver 2026. Test: `sub_groups::any_number_but_zero_is_a_true_predicate`.
    pub combines_predicates_bitwise: bool,
    /// `work_group_all` always gives 0.
    /// PoCL 6. Test: `sub_groups::a_whole_group_may_agree`.
    pub fails_work_group_all: bool,
    /// It tells the host of other sub-groups than `intel_reqd_sub_group_size` makes, and overruns its
    /// stack in one that is not whole. `get_enqueued_num_sub_groups` gives 1.
    /// PoCL 7. Test: `vendors::a_proof_counts_on_the_sub_groups_that_the_kernel_sees`.
    pub miscounts_sub_groups: bool,
    /// Under `-cl-opt-disable`, it gives wrong sizes of sub-groups, or crashes.
    /// PoCL 7. Test: `sub_groups::sub_groups_are_the_same_without_optimisation`.
    pub needs_optimiser: bool,
    /// It may crash or fail to build if a barrier's flags, a scope or an order is computed or unknown.
    /// Intel's CPU driver 2026, Rusticl 22. Test: `barriers::the_flags_of_a_barrier_may_be_computed`.
    pub needs_constant_barriers: bool,
    /// Work-items that give `__sync_fetch_and_add` or its kin the same arguments get the same result.
    /// Intel's CPU driver 2026. Test: `memory::each_work_item_gets_its_own_result_from_clangs_atomics`.
    pub shares_results_of_sync: bool,
    /// It ends the process on `__builtin_prefetch`.
    /// Rusticl 22. Test: `memory::a_prefetch_changes_nothing`.
    pub exits_on_prefetch: bool,
    /// After a barrier and a checked wait for an array of events, some work-items never go on.
    /// llvmpipe 22. Test: `barriers::all_work_items_go_on_after_waiting_for_several_copies`.
    pub loses_work_items_at_copies: bool,
    /// `to_global` and its kin never give null, and `get_fence` may name the wrong space.
    /// PoCL 7, Intel's CPU driver 2026. Test: `memory::a_generic_pointer_is_in_one_address_space`.
    pub confuses_address_spaces: bool,
    /// It crashes on a copy of a struct whose address is cast from a pointer to bytes, or of such a private number to itself.
    /// Rusticl 22. Tests: `memory::a_copy_of_a_struct_keeps_what_is_then_overwritten`, `an_element_may_be_copied_to_itself`.
    pub crashes_on_copies_from_casts: bool,
    /// In a private array of arrays, it misreads an index that leads on to the next row.
    /// Rusticl 22. Test: `memory::an_index_may_step_from_one_row_to_the_next`.
    pub confines_indices_to_rows: bool,
    /// It crashes on a constant array of over 16 bytes within an initializer.
    /// Rusticl 22. Test: `memory::an_initializer_may_hold_a_constant_array`.
    pub crashes_on_constant_arrays: bool,
    /// It drops a store to a struct if that is only copied before the next store.
    /// Rusticl 22. Test: `memory::a_copy_of_a_struct_keeps_what_is_then_overwritten`.
    pub drops_stores_before_copies: bool,
    /// It ignores an index on a pointer that was cast from a struct to the type of its first member.
    /// Rusticl 22. Test: `memory::a_struct_may_be_read_as_an_array_of_its_first_member`.
    pub loses_strides_in_casts: bool,
    /// It takes minutes to build a hundred checks if the routine that notes a fault is `always_inline`.
    /// Rusticl 22. Test: `many_parameters::a_hundred_buffers_can_all_be_guarded`.
    pub is_slowed_by_inlined_notes: bool,
    /// Code that copies and changes packed structs can crash the device.
    /// NVIDIA 580. Test: `memory::unaligned_members_and_small_structs_keep_their_bytes_everywhere`.
    pub faults_on_packed_structs: bool,
    /// It takes private bytes that were never set to be the same throughout a warp. If they are not, the
    /// two sides of a branch on them overwrite each other's addresses.
    /// NVIDIA 580. Test: `poison::work_items_may_part_at_bytes_that_were_never_set`.
    pub takes_unset_bytes_for_uniform: bool,
    /// In private and local memory, it rounds an address down to a multiple of the size of the access.
    /// llvmpipe 22. Test: `memory::unaligned_members_and_small_structs_keep_their_bytes_everywhere`.
    pub rounds_addresses_down: bool,
    /// It ends the loops of a vector of work-items, with no error, once they have run so many rounds.
    /// llvmpipe 22. Test: `termination::a_long_loop_runs_to_its_end_or_is_an_error`.
    pub most_loop_rounds: Option<u32>,
    /// It takes `mem_fence` for a barrier, and drops the work-items that pass more of them than others.
    /// llvmpipe 22. Test: `barriers::work_items_may_pass_different_numbers_of_fences`.
    pub waits_at_fences: bool,
    /// It cannot run what its compiler leaves after inlining a function that returns a struct.
    /// Oclgrind 21. Test: `segments` of `clasp-algorithms`.
    pub fails_on_inlined_results: bool,
    /// Loads overlap only in straight code, and a loop is unrolled only if its test is last.
    /// NVIDIA 580. Benchmark: `safety`, `spmv`.
    pub stalls_on_branches: bool,
    /// A short loop is faster if a check that fails leaves it, and does not note the fault there.
    /// PoCL 3 to 7, Intel's CPU driver 2026. Benchmark: `safety`, `spmv`.
    pub gains_from_side_exits: bool,
    /// Reading all three group ids slows a short kernel by a tenth, and adding an offset to its own global id by 3%.
    /// NVIDIA 580. Benchmark: `safety`, the prime grid and `share`.
    pub reads_ids_slowly: bool,
    /// Unless it is given a limit, it spends so many registers on the sanitizer that few work-items
    /// run at once, and the largest groups not at all.
    /// NVIDIA 580. Test: the sanitizer's `the_largest_group_can_be_sanitized`.
    pub needs_register_limit: bool,
    /// Its vectoriser can crash on the sanitizer's code. It leaves a kernel that hints at vectors alone.
    /// Intel's CPU driver 2026. Test: the `group_by` example, sanitized.
    pub crashes_vectorising_sanitizer: bool,
    /// Adding the starts of views moves a kernel's loops, and an unlucky alignment costs a third.
    /// PoCL 3. Benchmark: `safety`, `tiled`.
    pub is_slowed_by_views: bool,
    /// A test that ends the work-items of padding slows the rest of a kernel by a quarter.
    /// Intel's CPU driver 2026. Benchmark: `large`.
    pub is_slowed_by_masks: bool,
    /// The store that hides a `__local` variable slows a short kernel by 3%, although it never runs.
    /// NVIDIA 580. Benchmark: `safety`, `share`.
    pub is_slowed_by_clobbers: bool,
    /// What a kernel writes to a mapped buffer in the host's memory is there as soon as it has ended.
    /// NVIDIA 580, PoCL 3 to 7. Test: `faults`.
    pub reaches_host_memory: bool,
    /// Which products and sums it makes into fused multiply-adds, if that is known.
    /// It is not on Intel's CPU driver, where a variant has rounded a sum of two products otherwise.
    /// Test: `adaptation::rounding`.
    pub fusion: Option<Fusion>,
}

/// Where a compiler fuses multiply-adds by default, on a device that has an instruction for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fusion {
    /// Just where one expression has the product and the sum, as the specification allows.
    /// PoCL 3 to 7, Oclgrind 21.
    WithinExpressions,
    /// Wherever the two meet after optimisation.
    /// NVIDIA 580.
    Anywhere,
}

impl Quirks {
    /// The careful choice: every remedy that is plain OpenCL C, and is not for one driver's design.
    pub const UNKNOWN: Self = Self {
        follows_first_work_item: false,
        adds_barriers_to_any_loop: false,
        crashes_on_endless_kernels: false,
        breaks_on_endless_helpers: true,
        breaks_at_divergent_barriers: true,
        breaks_at_divergent_copies: true,
        privatises_locals: false,
        shares_struct_arguments: false,
        shares_uniform_loads: true,
        overlooks_stored_addresses: false,
        repeats_loads: false,
        reorders_interleaved_accesses: false,
        folds_floats_to_poison: true,
        calls_math_library: false,
        relaxes_to_native: false,
        exploits_moved_null: false,
        overflows_in_mad_sat: true,
        saturates_nan: Some(4),
        reduces_angles_together: false,
        stores_fourth_half: true,
        aligns_vectors_of_halves: false,
        overlooks_stores_of_halves: false,
        crashes_on_printing_helpers: false,
        misprints_wide_vectors: false,
        lacks_image_buffer_queries: false,
        omits_default_alpha: false,
        normalises_layers: false,
        needs_whole_samplers: true,
        aborts_on_later_samplers: false,
        narrows_global_id: false,
        miscomputes_early_exits: false,
        overlooks_joins: false,
        loses_stores_to_lanes: false,
        mixes_private_arrays: false,
        mixes_odd_arguments: false,
        aborts_on_scalar_sub_groups: false,
        combines_predicates_bitwise: true,
        fails_work_group_all: false,
        miscounts_sub_groups: false,
        needs_optimiser: false,
        needs_constant_barriers: false,
        shares_results_of_sync: false,
        exits_on_prefetch: false,
        loses_work_items_at_copies: false,
        confuses_address_spaces: false,
        crashes_on_copies_from_casts: false,
        confines_indices_to_rows: true,
        crashes_on_constant_arrays: false,
        drops_stores_before_copies: false,
        loses_strides_in_casts: false,
        is_slowed_by_inlined_notes: false,
        faults_on_packed_structs: false,
        takes_unset_bytes_for_uniform: true,
        rounds_addresses_down: false,
        most_loop_rounds: None,
        waits_at_fences: false,
        fails_on_inlined_results: false,
        stalls_on_branches: false,
        gains_from_side_exits: false,
        reads_ids_slowly: false,
        needs_register_limit: false,
        crashes_vectorising_sanitizer: false,
        is_slowed_by_views: false,
        is_slowed_by_masks: false,
        is_slowed_by_clobbers: false,
        reaches_host_memory: false,
        fusion: None,
    };

    /// NVIDIA's GPUs, whose work-items each run their own code.
    pub const NVIDIA: Self = Self {
        breaks_on_endless_helpers: false,
        breaks_at_divergent_barriers: false,
        breaks_at_divergent_copies: false,
        shares_uniform_loads: false,
        folds_floats_to_poison: false,
        overflows_in_mad_sat: false,
        saturates_nan: Some(8),
        needs_whole_samplers: false,
        confines_indices_to_rows: false,
        faults_on_packed_structs: true,
        stalls_on_branches: true,
        reads_ids_slowly: true,
        needs_register_limit: true,
        is_slowed_by_clobbers: true,
        reaches_host_memory: true,
        fusion: Some(Fusion::Anywhere),
        ..Self::UNKNOWN
    };

    /// Intel's CPU driver, which runs work-items in the lanes of vectors.
    pub const INTEL_CPU: Self = Self {
        exploits_moved_null: true,
        calls_math_library: true,
        relaxes_to_native: true,
        overlooks_stores_of_halves: true,
        narrows_global_id: true,
        miscomputes_early_exits: true,
        overlooks_joins: true,
        loses_stores_to_lanes: true,
        mixes_private_arrays: true,
        mixes_odd_arguments: true,
        aborts_on_scalar_sub_groups: true,
        needs_constant_barriers: true,
        shares_results_of_sync: true,
        confuses_address_spaces: true,
        crashes_vectorising_sanitizer: true,
        is_slowed_by_masks: true,
        takes_unset_bytes_for_uniform: false,
        gains_from_side_exits: true,
        confines_indices_to_rows: false,
        ..Self::UNKNOWN
    };

    /// Oclgrind, which interprets what clang gives it.
    pub const OCLGRIND: Self = Self {
        fails_on_inlined_results: true,
        takes_unset_bytes_for_uniform: false,
        // It gains nothing, but then watches the text that the CPU drivers get.
        gains_from_side_exits: true,
        overflows_in_mad_sat: false,
        fusion: Some(Fusion::WithinExpressions),
        ..Self::UNKNOWN
    };

    /// Mesa's driver, for a GPU.
    pub const RUSTICL: Self = Self {
        crashes_on_endless_kernels: true,
        aborts_on_later_samplers: true,
        needs_constant_barriers: true,
        exits_on_prefetch: true,
        crashes_on_copies_from_casts: true,
        crashes_on_constant_arrays: true,
        drops_stores_before_copies: true,
        loses_strides_in_casts: true,
        is_slowed_by_inlined_notes: true,
        takes_unset_bytes_for_uniform: false,
        ..Self::UNKNOWN
    };

    /// The same for a CPU.
    pub const LLVMPIPE: Self = Self {
        rounds_addresses_down: true,
        most_loop_rounds: Some(65_535),
        waits_at_fences: true,
        loses_work_items_at_copies: true,
        ..Self::RUSTICL
    };

    /// PoCL's CPU device of this major version, which runs a group as loops between its barriers.
    pub const fn pocl_cpu(version: u32) -> Self {
        Self {
            follows_first_work_item: true,
            adds_barriers_to_any_loop: version >= 7,
            crashes_on_endless_kernels: version >= 7,
            overlooks_stored_addresses: true,
            repeats_loads: version >= 7,
            reorders_interleaved_accesses: version < 7,
            crashes_on_printing_helpers: version < 7,
            misprints_wide_vectors: version < 7,
            lacks_image_buffer_queries: version < 7,
            omits_default_alpha: true,
            normalises_layers: version < 4,
            breaks_at_divergent_copies: false,
            fails_work_group_all: version == 6,
            miscounts_sub_groups: true,
            needs_optimiser: true,
            privatises_locals: true,
            aligns_vectors_of_halves: true,
            reduces_angles_together: true,
            saturates_nan: None,
            shares_struct_arguments: true,
            confuses_address_spaces: true,
            exploits_moved_null: true,
            confines_indices_to_rows: false,
            is_slowed_by_views: true,
            takes_unset_bytes_for_uniform: false,
            gains_from_side_exits: true,
            reaches_host_memory: true,
            fusion: Some(Fusion::WithinExpressions),
            ..Self::UNKNOWN
        }
    }
}
