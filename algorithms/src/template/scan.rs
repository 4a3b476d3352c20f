//! A scan in three passes, or in one where a group may wait for earlier ones.
//!
//! In one pass, each group publishes the total of its tile, and waits for those that it needs. So
//! that these are few, the totals form a tree with 32 children to a node: the last tile under a node
//! publishes that too. A tile then needs at most 31 nodes of each level, one for each unit in that
//! digit of its number in base 32. The tree is fixed, unlike the usual look-back, which stops at
//! whichever prefix is ready; so floats give the same bits on every run.

/// Makes what [`__reduction`] does, and two more functions. `$finish` writes the outputs from the
/// result of `$prefixes`, for those whose size depends on the total. `$scan` does it all.
#[doc(hidden)]
#[macro_export]
macro_rules! __scan {
    (
        $(#[$attribute:meta])*
        $visibility:vis mod $name:ident $(<$generic:ident>)?;
        fn $prefixes:ident($(
            $input:ident: $(&Slice<$element:ident>)? $(&Scalar<$scalar:ident>)? $($value:ident)?
        ),*) -> $sum:ty;
        fn $finish:ident, $scan:ident($(
            $output:ident: $(&mut Slice<$written:ident>)? $($setting:ident)?
        ),*);
        { $($hooks:tt)* }
    ) => {
        $crate::__reduction! {
            $(#[$attribute])*
            $visibility mod $name $(<$generic>)?;
            fn $prefixes($($input: $(&Slice<$element>)? $(&Scalar<$scalar>)? $($value)?),*) -> $sum;
            {
                typedef struct { $($(global $written *)? $($setting)? $output;)* } Outputs_;
                $($hooks)*
            }
            {
                #if GROUP_ == 1

                // Gives the tile's total.
                Sum_ scan_tile_(const Inputs_ *in, const Outputs_ *out, ulong len, ulong start, Sum_ before, local Sum_ *memory) {
                    Sum_ total = identity_();
                    #pragma unroll 8
                    for (ulong i = start; i < min(start + TILE_, len); i++) {
                        Item_ item = fetch_(in, i);
                        emit_(out, i, item, combine_(before, total));
                        total = combine_(total, measure_(item));
                    }
                    return total;
                }

                void scan_chained_(const Inputs_ *in, const Outputs_ *out, ulong len, global ulong *nodes, local Sum_ *memory) {}

                #else

                void emit_tile_(const Outputs_ *out, ulong len, ulong start, Item_ items[RUN_], local Sum_ *memory) {
                    if (start + TILE_ <= len) {
                        #pragma unroll
                        for (uint j = 0; j < RUN_; j++)
                            emit_(out, start + striped_(j), items[j], memory[striped_(j)]);
                        return;
                    }
                    #pragma unroll
                    for (uint j = 0; j < RUN_; j++)
                        if (start + striped_(j) < len)
                            emit_(out, start + striped_(j), items[j], memory[striped_(j)]);
                }

                Sum_ scan_tile_(const Inputs_ *in, const Outputs_ *out, ulong len, ulong start, Sum_ before, local Sum_ *memory) {
                    Item_ items[RUN_];
                    Sum_ sums[RUN_], total;
                    fetch_tile_(in, len, start, items, sums);
                    scan_runs_(combine_(before, fold_runs_(sums, memory, &total)), memory);
                    emit_tile_(out, len, start, items, memory);
                    return total;
                }

                #ifdef cl_khr_int64_base_atomics
                #pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

                // Each 32 bits of a node travel in one atomic word with a bit that says they are there.
                #define WORDS_ ((sizeof(Sum_) + 3) / 4)
                typedef union { uint words[WORDS_]; Sum_ sum; } node_;

                // The levels follow each other, in less than twice the room of the first.
                global ulong *find_node_(global ulong *nodes, uint level, uint index) {
                    uint room = 2 * get_num_groups(0);
                    return nodes + (ulong)min(room - (room >> level) + index, room - 1) * WORDS_;
                }

                void publish_(global ulong *nodes, uint level, Sum_ sum) {
                    if (get_local_id(0) != 0) return;
                    global ulong *words = find_node_(nodes, level, get_group_id(0) >> 5 * level);
                    node_ node = {{0}};
                    node.sum = sum;
                    #pragma unroll
                    for (uint i = 0; i < WORDS_; i++) atom_xchg(words + i, upsample(1u, node.words[i]));
                }

                // The result over the nodes before this tile's on the lowest `levels` levels. Each is
                // awaited by one work-item, and the highest level by the first.
                Sum_ await_(global ulong *nodes, uint levels, local Sum_ *memory) {
                    uint level = GROUP_ / 32 - 1 - get_local_id(0) / 32, sibling = get_local_id(0) % 32;
                    uint own = level < levels ? get_group_id(0) >> 5 * level : 0;
                    node_ node;
                    node.sum = identity_();
                    if (sibling < own % 32) {
                        global ulong *words = find_node_(nodes, level, own - own % 32 + sibling);
                        #pragma unroll
                        for (uint i = 0; i < WORDS_; i++) {
                            ulong word;
                            do word = atom_add(words + i, 0);
                            while (word >> 32 == 0);
                            node.words[i] = word;
                        }
                    }
                    Sum_ total;
                    scan_group_(node.sum, memory, &total);
                    return total;
                }

                void scan_chained_(const Inputs_ *in, const Outputs_ *out, ulong len, global ulong *nodes, local Sum_ *memory) {
                    // With 2^31 groups, the tree has this many levels.
                    const uint levels = 7;
                    ulong start = get_group_id(0) * TILE_;
                    Item_ items[RUN_];
                    Sum_ sums[RUN_], total;
                    fetch_tile_(in, len, start, items, sums);
                    Sum_ within = fold_runs_(sums, memory, &total);
                    publish_(nodes, 0, total);
                    // A node waits only for those below it, so no wait runs along the whole input.
                    for (uint level = 1; level < levels && (get_group_id(0) + 1) % (1u << 5 * level) == 0; level++)
                        publish_(nodes, level, combine_(await_(nodes, level, memory), total));
                    scan_runs_(combine_(await_(nodes, levels, memory), within), memory);
                    emit_tile_(out, len, start, items, memory);
                }

                #else
                void scan_chained_(const Inputs_ *in, const Outputs_ *out, ulong len, global ulong *nodes, local Sum_ *memory) {}
                #endif
                #endif

                kernel WHOLE_GROUP_ void scan_stretches(
                    ulong len_, uint tiles_, global const void *before_groups_
                    $(, $(global const $element *)? $(global const $scalar *)? $($value)? $input)*
                    $(, $(global $written *)? $($setting)? $output)*
                ) {
                    local Sum_ memory_[LOCAL_SUMS_];
                    Inputs_ in_ = { $($(CLASP_LOAD($scalar))? $input,)* };
                    Outputs_ out_ = { $($output,)* };
                    Sum_ before_ = identity_(), within_ = identity_();
                    if (get_group_id(0) > 0) before_ = ((global const Sum_ *)before_groups_)[get_group_id(0)];
                    for (uint tile_ = 0; tile_ < tiles_; tile_++) {
                        ulong start_ = (get_group_id(0) * tiles_ + tile_) * TILE_;
                        within_ = combine_(within_, scan_tile_(&in_, &out_, len_, start_, combine_(before_, within_), memory_));
                    }
                }

                kernel WHOLE_GROUP_ void scan_in_one_pass(
                    ulong len_, global ulong *nodes_
                    $(, $(global const $element *)? $(global const $scalar *)? $($value)? $input)*
                    $(, $(global $written *)? $($setting)? $output)*
                ) {
                    local Sum_ memory_[LOCAL_SUMS_];
                    Inputs_ in_ = { $($(CLASP_LOAD($scalar))? $input,)* };
                    Outputs_ out_ = { $($output,)* };
                    scan_chained_(&in_, &out_, len_, nodes_, memory_);
                }
            }
        }

        fn $finish$(<$generic: $name::Types>)?(
            queue: &$crate::__private::clasp::Queue,
            tiling: $crate::__private::Tiling,
            before_groups: &$crate::__private::clasp::Slice<$sum>,
            ($($input,)*): ($($(&$crate::__private::clasp::Slice<$element>)? $(&$crate::Scalar<$scalar>)? $($value)?,)*),
            ($($output,)*): ($($(&mut $crate::__private::clasp::Slice<$written>)? $($setting)?,)*),
        ) -> $crate::__private::clasp::Result<()> {
            let (len_, tiles_, before_groups_) = (tiling.len, tiling.tiles_per_group, &*before_groups.cast()?);
            $name::ScanStretches$(::<$generic>)? { len_, tiles_, before_groups_, $($input,)* $($output,)* GROUP_: tiling.group, RUN_: tiling.run }
                .launch(queue, tiling.grid())
        }

        #[allow(dead_code)]
        fn $scan$(<$generic: $name::Types>)?(
            queue: &$crate::__private::clasp::Queue,
            len: usize,
            ($($input,)*): ($($(&$crate::__private::clasp::Slice<$element>)? $(&$crate::Scalar<$scalar>)? $($value)?,)*),
            ($($output,)*): ($($(&mut $crate::__private::clasp::Slice<$written>)? $($setting)?,)*),
        ) -> $crate::__private::clasp::Result<()> {
            let tiling = $crate::__private::Tiling::for_sums::<$sum>(queue, len)?;
            if let Some(tiling) = tiling.chained::<$sum>(queue)? {
                let nodes_ = &mut *queue.zeros(2 * tiling.groups * size_of::<$sum>().div_ceil(4))?;
                return $name::ScanInOnePass$(::<$generic>)? { len_: tiling.len, nodes_, $($input,)* $($output,)* GROUP_: tiling.group, RUN_: tiling.run }
                    .launch(queue, tiling.grid());
            }
            let before_groups = match tiling.groups {
                1 => queue.scratch(0)?,
                _ => $prefixes(queue, len, $($input),*)?.before_groups,
            };
            $finish(queue, tiling, &before_groups, ($($input,)*), ($($output,)*))
        }
    };
}
