//! Each group folds a stretch of the input, and one group then scans the groups' totals.

/// Makes the module `$name` with the kernels of a reduction, and the function `$prefixes` that runs
/// them. `$more` is further C, which may use all of this.
#[doc(hidden)]
#[macro_export]
macro_rules! __reduction {
    (
        $(#[$attribute:meta])*
        $visibility:vis mod $name:ident $(<$generic:ident>)?;
        fn $prefixes:ident($(
            $input:ident: $(&Slice<$element:ident>)? $(&Scalar<$scalar:ident>)? $($value:ident)?
        ),*) -> $sum:ty;
        { $($hooks:tt)* }
        { $($more:tt)* }
    ) => {
        #[$crate::__private::clasp::kernel {
            typedef struct { $($(global const $element *)? $($scalar)? $($value)? $input;)* } Inputs_;

            $($hooks)*

            #define TILE_ (GROUP_ * RUN_)
            #define WHOLE_GROUP_ __attribute__((reqd_work_group_size(GROUP_, 1, 1)))

            #if GROUP_ == 1

            // A float sum that is taken in parts has a smaller error.
            Sum_ fold_(const Inputs_ *in, ulong len, uint tiles, local Sum_ *memory) {
                Sum_ total = identity_();
                for (uint tile = 0; tile < tiles; tile++) {
                    ulong start = (get_group_id(0) * tiles + tile) * TILE_;
                    Sum_ part = identity_();
                    #ifdef COMMUTES_
                    // Independent sums fill the processor's vectors.
                    if (start + TILE_ <= len) {
                        Sum_ lanes[16];
                        #pragma unroll
                        for (uint lane = 0; lane < 16; lane++) lanes[lane] = identity_();
                        for (uint j = 0; j < TILE_ / 16; j++) {
                            #pragma unroll
                            for (uint lane = 0; lane < 16; lane++)
                                lanes[lane] = combine_(lanes[lane], measure_(fetch_(in, start + 16 * j + lane)));
                        }
                        #pragma unroll
                        for (uint lane = 0; lane < 16; lane++) part = combine_(part, lanes[lane]);
                        total = combine_(total, part);
                        continue;
                    }
                    #endif
                    for (ulong i = start; i < min(start + TILE_, len); i++) part = combine_(part, measure_(fetch_(in, i)));
                    total = combine_(total, part);
                }
                return total;
            }

            Sum_ scan_totals_(uint groups, global Sum_ *totals, local Sum_ *memory) {
                Sum_ earlier = identity_(), recent = identity_();
                for (uint group = 0; group < groups; group++) {
                    Sum_ own = totals[group];
                    totals[group] = combine_(earlier, recent);
                    recent = combine_(recent, own);
                    if (group % 64 == 63) {
                        earlier = combine_(earlier, recent);
                        recent = identity_();
                    }
                }
                return combine_(earlier, recent);
            }

            #define LOCAL_SUMS_ 1

            #else

            // Local memory holds a sum for each element of a tile, and then one for each work-item.
            #define LOCAL_SUMS_ (TILE_ + GROUP_)

            CLASP_GROUP_SCAN(scan_items_, Sum_, combine_, identity_())

            Sum_ scan_group_(Sum_ own, local Sum_ *memory, Sum_ *total) {
                return scan_items_(own, memory + TILE_, get_local_id(0), GROUP_, total);
            }

            // Neighbouring work-items read and write neighbouring elements of global memory.
            uint striped_(uint j) {
                return j * GROUP_ + get_local_id(0);
            }

            // Reads the tile at `start`. The loads of a whole one have no tests between them, so all
            // are in flight at once.
            void fetch_tile_(const Inputs_ *in, ulong len, ulong start, Item_ items[RUN_], Sum_ sums[RUN_]) {
                if (start + TILE_ <= len) {
                    #pragma unroll
                    for (uint j = 0; j < RUN_; j++) items[j] = fetch_(in, start + striped_(j));
                    #pragma unroll
                    for (uint j = 0; j < RUN_; j++) sums[j] = measure_(items[j]);
                    return;
                }
                #pragma unroll
                for (uint j = 0; j < RUN_; j++) {
                    sums[j] = identity_();
                    if (start + striped_(j) < len) {
                        items[j] = fetch_(in, start + striped_(j));
                        sums[j] = measure_(items[j]);
                    }
                }
            }

            // Puts the sums in local memory, where each work-item takes a run of consecutive ones.
            // Gives the result over the runs before its own.
            Sum_ fold_runs_(Sum_ sums[RUN_], local Sum_ *memory, Sum_ *total) {
                #pragma unroll
                for (uint j = 0; j < RUN_; j++) memory[striped_(j)] = sums[j];
                barrier(CLK_LOCAL_MEM_FENCE);
                Sum_ own = identity_();
                #pragma unroll
                for (uint j = 0; j < RUN_; j++) own = combine_(own, memory[get_local_id(0) * RUN_ + j]);
                return scan_group_(own, memory, total);
            }

            // Replaces each sum in local memory by the result over all before it.
            void scan_runs_(Sum_ before, local Sum_ *memory) {
                #pragma unroll
                for (uint j = 0; j < RUN_; j++) {
                    Sum_ own = memory[get_local_id(0) * RUN_ + j];
                    memory[get_local_id(0) * RUN_ + j] = before;
                    before = combine_(before, own);
                }
                barrier(CLK_LOCAL_MEM_FENCE);
            }

            Sum_ fold_(const Inputs_ *in, ulong len, uint tiles, local Sum_ *memory) {
                Sum_ total = identity_();
                for (uint tile = 0; tile < tiles; tile++) {
                    Item_ items[RUN_];
                    Sum_ sums[RUN_], part = identity_();
                    fetch_tile_(in, len, (get_group_id(0) * tiles + tile) * TILE_, items, sums);
                    #ifdef COMMUTES_
                    #pragma unroll
                    for (uint j = 0; j < RUN_; j++) part = combine_(part, sums[j]);
                    #else
                    fold_runs_(sums, memory, &part);
                    #endif
                    total = combine_(total, part);
                }
                #ifdef COMMUTES_
                scan_group_(total, memory, &total);
                #endif
                return total;
            }

            Sum_ scan_totals_(uint groups, global Sum_ *totals, local Sum_ *memory) {
                Sum_ sums[RUN_], total;
                #pragma unroll
                for (uint j = 0; j < RUN_; j++)
                    sums[j] = striped_(j) < groups ? totals[striped_(j)] : identity_();
                scan_runs_(fold_runs_(sums, memory, &total), memory);
                #pragma unroll
                for (uint j = 0; j < RUN_; j++)
                    if (striped_(j) < groups) totals[striped_(j)] = memory[striped_(j)];
                return total;
            }

            #endif

            kernel WHOLE_GROUP_ void reduce_stretches(
                ulong len_, uint tiles_, global void *totals_
                $(, $(global const $element *)? $(global const $scalar *)? $($value)? $input)*
            ) {
                local Sum_ memory_[LOCAL_SUMS_];
                Inputs_ in_ = { $($(CLASP_LOAD($scalar))? $input,)* };
                Sum_ total_ = fold_(&in_, len_, tiles_, memory_);
                if (get_local_id(0) == 0) ((global Sum_ *)totals_)[get_group_id(0)] = total_;
            }

            kernel WHOLE_GROUP_ void scan_totals(uint groups, global void *totals, global void *total) {
                local Sum_ memory[LOCAL_SUMS_];
                Sum_ all = scan_totals_(groups, totals, memory);
                if (get_local_id(0) == 0) *(global Sum_ *)total = all;
            }

            $($more)*
        }]
        #[kernel(crate = $crate::__private::clasp, specialize(GROUP_: u32 = 256, RUN_: u32 = 1))]
        #[kernel(import($crate::library::lanes, $crate::library::rust_names))]
        $(#[$attribute])*
        $visibility mod $name {}

        fn $prefixes$(<$generic: $name::Types>)?(
            queue: &$crate::__private::clasp::Queue,
            len: usize,
            $($input: $(&$crate::__private::clasp::Slice<$element>)? $(&$crate::Scalar<$scalar>)? $($value)?,)*
        ) -> $crate::__private::clasp::Result<$crate::__private::Prefixes<$sum>> {
            $crate::__private::Prefixes::new(
                queue,
                len,
                |tiling, totals_| {
                    let (len_, tiles_) = (tiling.len, tiling.tiles_per_group);
                    $name::ReduceStretches$(::<$generic>)? { len_, tiles_, totals_, $($input,)* GROUP_: tiling.group, RUN_: tiling.run }
                        .launch(queue, tiling.grid())
                },
                |tiling, totals, total| {
                    let groups = tiling.groups as u32;
                    $name::ScanTotals$(::<$generic>)? { groups, totals, total, GROUP_: tiling.group, RUN_: tiling.run }
                        .launch(queue, tiling.one_group())
                },
            )
        }
    };
}
