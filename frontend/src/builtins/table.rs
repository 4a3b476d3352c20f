//! The built-in functions: all that any stage knows of each, but for how to compute it.
//!
//! An entry lists names and their effect, then perhaps `if` what they need, `reach` how far they
//! follow pointers, `shared` which work-items get one result, and `domain` the limits on their
//! arguments. Then come their overloads. `for FLOATS, ANY: (TN, T) -> TN` is one overload for each
//! type `T` in `FLOATS` and each number of lanes `N` in `ANY`; an `if` before it says what those
//! alone need.
//!
//! To add a function:
//!
//! 1. Add its entry. Each name becomes a `BuiltinId`, and no other code looks at names.
//! 2. Mark each pointer parameter with `reads` or `writes`, and give a `reach` if it goes beyond the
//!    one value pointed to. The prover and the guards follow these marks, so safety depends on them.
//! 3. Give its `domain`: a `Limit` for each case that the specification leaves undefined or to the
//!    driver. Say `shared` if a whole group or sub-group gets one result.
//! 4. If indices are made from its integer result, model it in `analyse/lower/integer.rs`. Without
//!    that its result is unknown, which is safe.

use super::Family;
use super::Needs::{self, *};
use super::notation::*;
use super::signature::AccessShape::{self, *};
use super::signature::{GLOBAL, Signature};
use crate::ir::Effect::*;
use crate::ir::Limit::*;
use crate::ir::Query::{self, *};
use crate::ir::{Ordered, Peer::*, Sample, Sharing};
use crate::options::Standard::*;

macro_rules! functions {
    (@or $default:expr) => { $default };
    (@or $default:expr, $given:expr) => { $given };
    ($(
        [$($name:ident)*] $effect:expr $(, if $needs:expr)? $(, reach $reach:expr)?
        $(, shared $sharing:ident)? $(, domain $domain:expr)? => {
            $($(if $only:ident)? $(for $scalars:expr, $widths:ident:)? ($($parameter:expr),*) -> $result:expr;)*
        }
    )*) => {
        /// A built-in function, spelt as in OpenCL C. A final `T` stands for a type and `N` for a
        /// number of lanes, which the types of a call give.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(missing_docs, non_camel_case_types)]
        pub enum BuiltinId {
            $($($name,)*)*
        }

        /// Every name in the table, in the order of [`BuiltinId`].
        pub const NAMES: &[&str] = &[$($(stringify!($name),)*)*];

        impl BuiltinId {
            pub(super) fn named(name: &str) -> Option<Self> {
                const ALL: &[BuiltinId] = &[$($(BuiltinId::$name,)*)*];
                Some(ALL[NAMES.iter().position(|known| *known == name)?])
            }

            pub(super) fn family(self) -> &'static Family {
                match self {
                    $($(Self::$name)|* => &const { Family {
                        effect: $effect,
                        needs: functions!(@or Needs::Nothing $(, $needs)?),
                        reach: functions!(@or AccessShape::Pointee $(, $reach)?),
                        sharing: functions!(@or Sharing::usual($effect) $(, Sharing::$sharing)?),
                        domain: &functions!(@or [] $(, $domain)?),
                        signatures: &const { [$(Signature {
                            needs: functions!(@or Needs::Nothing $(, $only)?),
                            scalars: functions!(@or JUST_INT $(, $scalars)?),
                            widths: functions!(@or ONE $(, $widths)?),
                            parameters: &const { [$($parameter),*] },
                            result: $result,
                        }),*] },
                    } },)*
                }
            }
        }
    };
}

functions! {
    // Work-items.
    [get_global_id] Query(GlobalId), domain [Dimension(0)] => { (UINT) -> SIZE; }
    [get_local_id] Query(Query::LocalId), domain [Dimension(0)] => { (UINT) -> SIZE; }
    [get_group_id] Query(GroupId), domain [Dimension(0)] => { (UINT) -> SIZE; }
    [get_global_size] Query(GlobalSize), domain [Dimension(0)] => { (UINT) -> SIZE; }
    [get_local_size] Query(LocalSize), domain [Dimension(0)] => { (UINT) -> SIZE; }
    [get_num_groups] Query(GroupCount), domain [Dimension(0)] => { (UINT) -> SIZE; }
    [get_global_offset] Query(GlobalOffset), domain [Dimension(0)] => { (UINT) -> SIZE; }
    [get_work_dim] Query(Dimensions) => { () -> UINT; }
    [get_enqueued_local_size] Query(LocalSize), if Version(Cl20), domain [Dimension(0)] => { (UINT) -> SIZE; }
    [get_global_linear_id] Query(GlobalLinearId), if Version(Cl20) => { () -> SIZE; }
    [get_local_linear_id] Query(LocalLinearId), if Version(Cl20) => { () -> SIZE; }

    // Synchronisation.
    [barrier] WorkGroup, domain BARRIER => { (UINT) -> VOID; }
    [work_group_barrier] WorkGroup, if Version(Cl20), domain BARRIER => { (UINT) -> VOID; (UINT, SCOPE) -> VOID; }
    [mem_fence read_mem_fence write_mem_fence] Fence, domain [FenceFlags(0)] => { (UINT) -> VOID; }
    [atomic_work_item_fence] Fence, if Version(Cl20), domain [FenceFlags(0), Order(1, Ordered::Update), Scope(2)] => {
        (UINT, ORDER, SCOPE) -> VOID;
    }

    // Mathematics.
    [acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi erf erfc exp
     exp2 exp10 expm1 fabs floor lgamma log log2 log10 log1p logb rint round rsqrt sin sinh sinpi
     sqrt tan tanh tanpi tgamma trunc degrees radians sign] Pure => { for FLOATS, ANY: (TN) -> TN; }
    [atan2 atan2pi copysign fdim fmod hypot maxmag minmag nextafter pow powr remainder] Pure => {
        for FLOATS, ANY: (TN, TN) -> TN;
    }
    [fma mad] Pure => { for FLOATS, ANY: (TN, TN, TN) -> TN; }
    [fmax fmin] Pure => { for FLOATS, ANY: (TN, TN) -> TN; for FLOATS, VECTORS: (TN, T) -> TN; }
    [fract modf sincos] Pure => { for FLOATS, ANY: (TN, writes(WRITABLE, &TN)) -> TN; }
    [frexp lgamma_r] Pure => { for FLOATS, ANY: (TN, writes(WRITABLE, &INT_N)) -> TN; }
    [remquo] Pure => { for FLOATS, ANY: (TN, TN, writes(WRITABLE, &INT_N)) -> TN; }
    [ilogb] Pure => { for FLOATS, ANY: (TN) -> INT_N; }
    [ldexp] Pure => { for FLOATS, ANY: (TN, INT_N) -> TN; for FLOATS, VECTORS: (TN, INT) -> TN; }
    [pown rootn] Pure => { for FLOATS, ANY: (TN, INT_N) -> TN; }
    [nan] Pure => { for FLOATS, ANY: (UNSIGNED_N) -> TN; }
    [half_exp half_exp2 half_exp10 half_log half_log2 half_log10 half_recip half_rsqrt half_sqrt] Pure => {
        for JUST_FLOAT, ANY: (TN) -> TN;
    }
    [half_cos half_sin half_tan] Pure, domain [Between(0, -65536.0, 65536.0)] => { for JUST_FLOAT, ANY: (TN) -> TN; }
    [half_divide] Pure => { for JUST_FLOAT, ANY: (TN, TN) -> TN; }
    [half_powr] Pure, domain [Between(0, 0.0, f64::INFINITY)] => { for JUST_FLOAT, ANY: (TN, TN) -> TN; }
    [native_cos native_exp native_exp2 native_exp10 native_log native_log2 native_log10 native_recip
     native_rsqrt native_sin native_sqrt native_tan] Pure, domain [Native] => { for JUST_FLOAT, ANY: (TN) -> TN; }
    [native_divide native_powr] Pure, domain [Native] => { for JUST_FLOAT, ANY: (TN, TN) -> TN; }

    // Common functions.
    [min max] Pure, domain [Finite(0), Finite(1)] => {
        for NUMBERS, ANY: (TN, TN) -> TN;
        for NUMBERS, VECTORS: (TN, T) -> TN;
    }
    [clamp] Pure, domain [AtMost(1, 2)] => {
        for NUMBERS, ANY: (TN, TN, TN) -> TN;
        for NUMBERS, VECTORS: (TN, T, T) -> TN;
    }
    [mix] Pure, domain [Between(2, 0.0, 1.0)] => {
        for FLOATS, ANY: (TN, TN, TN) -> TN;
        for FLOATS, VECTORS: (TN, TN, T) -> TN;
    }
    [step] Pure => { for FLOATS, ANY: (TN, TN) -> TN; for FLOATS, VECTORS: (T, TN) -> TN; }
    [smoothstep] Pure, domain [Below(0, 1), Number(2)] => {
        for FLOATS, ANY: (TN, TN, TN) -> TN;
        for FLOATS, VECTORS: (T, T, TN) -> TN;
    }

    // Integers.
    [abs] Pure, domain [NotLeast(0)] => { for INTEGERS, ANY: (TN) -> UNSIGNED_N; }
    [abs_diff] Pure, domain [NoOverflow] => { for INTEGERS, ANY: (TN, TN) -> UNSIGNED_N; }
    [clz] Pure => { for INTEGERS, ANY: (TN) -> TN; }
    [popcount] Pure, if Version(Cl12) => { for INTEGERS, ANY: (TN) -> TN; }
    [ctz] Pure, if Version(Cl20) => { for INTEGERS, ANY: (TN) -> TN; }
    [add_sat sub_sat hadd rhadd mul_hi rotate] Pure => { for INTEGERS, ANY: (TN, TN) -> TN; }
    [mad_hi] Pure, domain [NoOverflow] => { for INTEGERS, ANY: (TN, TN, TN) -> TN; }
    [mad_sat] Pure => { for INTEGERS, ANY: (TN, TN, TN) -> TN; }
    [mul24] Pure, domain [Fits24Bits(0), Fits24Bits(1), NoOverflow] => { for INTS, ANY: (TN, TN) -> TN; }
    [mad24] Pure, domain [Fits24Bits(0), Fits24Bits(1), NoOverflow] => { for INTS, ANY: (TN, TN, TN) -> TN; }
    [upsample] Pure => { for NARROW_INTEGERS, ANY: (TN, UNSIGNED_N) -> WIDER_N; }

    // Geometry.
    [dot] Pure => {
        for FLOATS, UP_TO_FOUR: (TN, TN) -> T;
        if DOT_PRODUCT (UCHAR4, UCHAR4) -> UINT; if DOT_PRODUCT (CHAR4, CHAR4) -> INT;
        if DOT_PRODUCT (UCHAR4, CHAR4) -> INT; if DOT_PRODUCT (CHAR4, UCHAR4) -> INT;
    }
    [distance] Pure => { for FLOATS, UP_TO_FOUR: (TN, TN) -> T; }
    [length] Pure => { for FLOATS, UP_TO_FOUR: (TN) -> T; }
    [normalize] Pure => { for FLOATS, UP_TO_FOUR: (TN) -> TN; }
    [cross] Pure => { for FLOATS, THREE_OR_FOUR: (TN, TN) -> TN; }
    [fast_distance] Pure => { for JUST_FLOAT, UP_TO_FOUR: (TN, TN) -> T; }
    [fast_length] Pure => { for JUST_FLOAT, UP_TO_FOUR: (TN) -> T; }
    [fast_normalize] Pure, domain [FiniteLength] => { for JUST_FLOAT, UP_TO_FOUR: (TN) -> TN; }

    // Relations.
    [isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater isordered
     isunordered] Pure => { for FLOATS, ONE: (T, T) -> INT; for FLOATS, VECTORS: (TN, TN) -> SIGNED_N; }
    [isfinite isinf isnan isnormal signbit] Pure => {
        for FLOATS, ONE: (T) -> INT;
        for FLOATS, VECTORS: (TN) -> SIGNED_N;
    }
    [any all] Pure => { for SIGNED_INTEGERS, ANY: (TN) -> INT; }
    [bitselect] Pure => { for NUMBERS, ANY: (TN, TN, TN) -> TN; }
    [select] Pure => { for NUMBERS, ANY: (TN, TN, SIGNED_N) -> TN; for NUMBERS, ANY: (TN, TN, UNSIGNED_N) -> TN; }

    // Vectors. The checker gives `as_T` its types. A shuffle ignores the high bits of its mask.
    [as_T] Pure, domain [NoFourthLane] => { }
    [convert_T] Pure, domain [Representable] => { for NUMBERS, SPELLED: (TN) -> SPELLED_N; }
    [shuffle] Pure => {
        for NUMBERS, EVEN: (t(2), UNSIGNED_N) -> TN;
        for NUMBERS, EVEN: (t(4), UNSIGNED_N) -> TN;
        for NUMBERS, EVEN: (t(8), UNSIGNED_N) -> TN;
        for NUMBERS, EVEN: (t(16), UNSIGNED_N) -> TN;
    }
    [shuffle2] Pure => {
        for NUMBERS, EVEN: (t(2), t(2), UNSIGNED_N) -> TN;
        for NUMBERS, EVEN: (t(4), t(4), UNSIGNED_N) -> TN;
        for NUMBERS, EVEN: (t(8), t(8), UNSIGNED_N) -> TN;
        for NUMBERS, EVEN: (t(16), t(16), UNSIGNED_N) -> TN;
    }
    [vloadN] Pure, reach Packed => { for NUMBERS, SPELLED: (SIZE, reads(READABLE, &T)) -> TN; }
    [vstoreN] Pure, reach Packed => { for NUMBERS, SPELLED: (TN, SIZE, writes(WRITABLE, &T)) -> VOID; }
    [vload_halfN] Pure, reach Packed => { for JUST_FLOAT, SPELLED: (SIZE, reads(READABLE, &HALF)) -> TN; }
    [vloada_halfN] Pure, reach Aligned => { for JUST_FLOAT, SPELLED: (SIZE, reads(READABLE, &HALF)) -> TN; }
    [vstore_halfN] Pure, reach Packed => { for WIDE_FLOATS, SPELLED: (TN, SIZE, writes(WRITABLE, &HALF)) -> VOID; }
    [vstorea_halfN] Pure, reach Aligned => { for WIDE_FLOATS, SPELLED: (TN, SIZE, writes(WRITABLE, &HALF)) -> VOID; }

    // Asynchronous copies.
    [async_work_group_copy] WorkGroup, reach Counted(2), domain COPY => {
        for NUMBERS, ANY: (writes(LOCAL, &TN), reads(GLOBAL, &TN), SIZE, EVENT) -> EVENT;
        for NUMBERS, ANY: (writes(GLOBAL, &TN), reads(LOCAL, &TN), SIZE, EVENT) -> EVENT;
    }
    [async_work_group_strided_copy] WorkGroup, reach Strided, domain STRIDED_COPY => {
        for NUMBERS, ANY: (writes(LOCAL, &TN), reads(GLOBAL, &TN), SIZE, SIZE, EVENT) -> EVENT;
        for NUMBERS, ANY: (writes(GLOBAL, &TN), reads(LOCAL, &TN), SIZE, SIZE, EVENT) -> EVENT;
    }
    [wait_group_events] WorkGroup, reach Counted(0), domain [Uniform(0), Events(1)] => {
        (INT, writes(PRIVATE, &EVENT)) -> VOID;
    }
    [prefetch] Fence => { for NUMBERS, ANY: (ignores(GLOBAL, &TN), SIZE) -> VOID; }

    // The atomics of OpenCL 1.
    [atomic_add atomic_sub atomic_min atomic_max atomic_and atomic_or atomic_xor] Atomic => {
        for INTS, ONE: (updates(SHARED, &T), T) -> T;
    }
    [atomic_xchg] Atomic => { for WORDS, ONE: (updates(SHARED, &T), T) -> T; }
    [atomic_inc atomic_dec] Atomic => { for INTS, ONE: (updates(SHARED, &T)) -> T; }
    [atomic_cmpxchg] Atomic => { for INTS, ONE: (updates(SHARED, &T), T, T) -> T; }
    [atom_add atom_sub atom_min atom_max atom_and atom_or atom_xor atom_xchg] Atomic => {
        for WIDE_INTEGERS, ONE: (updates(SHARED, &T), T) -> T;
    }
    [atom_inc atom_dec] Atomic => { for WIDE_INTEGERS, ONE: (updates(SHARED, &T)) -> T; }
    [atom_cmpxchg] Atomic => { for WIDE_INTEGERS, ONE: (updates(SHARED, &T), T, T) -> T; }

    // The atomics of C11.
    [atomic_init atomic_store] Atomic, if Version(Cl20) => { for WIDE, ONE: (OBJECT, T) -> VOID; }
    [atomic_store_explicit] Atomic, if Version(Cl20), domain ordered(2, Ordered::Store) => {
        for WIDE, ONE: (OBJECT, T, ORDER) -> VOID;
        for WIDE, ONE: (OBJECT, T, ORDER, SCOPE) -> VOID;
    }
    [atomic_load] Atomic, if Version(Cl20) => { for WIDE, ONE: (WATCHED) -> T; }
    [atomic_load_explicit] Atomic, if Version(Cl20), domain ordered(1, Ordered::Load) => {
        for WIDE, ONE: (WATCHED, ORDER) -> T;
        for WIDE, ONE: (WATCHED, ORDER, SCOPE) -> T;
    }
    [atomic_exchange atomic_fetch_add atomic_fetch_sub atomic_fetch_min atomic_fetch_max]
    Atomic, if Version(Cl20) => { for WIDE, ONE: (OBJECT, T) -> T; }
    [atomic_exchange_explicit atomic_fetch_add_explicit atomic_fetch_sub_explicit
     atomic_fetch_min_explicit atomic_fetch_max_explicit]
    Atomic, if Version(Cl20), domain ordered(2, Ordered::Update) => {
        for WIDE, ONE: (OBJECT, T, ORDER) -> T;
        for WIDE, ONE: (OBJECT, T, ORDER, SCOPE) -> T;
    }
    [atomic_fetch_and atomic_fetch_or atomic_fetch_xor] Atomic, if Version(Cl20) => {
        for WIDE_INTEGERS, ONE: (OBJECT, T) -> T;
    }
    [atomic_fetch_and_explicit atomic_fetch_or_explicit atomic_fetch_xor_explicit]
    Atomic, if Version(Cl20), domain ordered(2, Ordered::Update) => {
        for WIDE_INTEGERS, ONE: (OBJECT, T, ORDER) -> T;
        for WIDE_INTEGERS, ONE: (OBJECT, T, ORDER, SCOPE) -> T;
    }
    [atomic_compare_exchange_strong atomic_compare_exchange_weak] Atomic, if Version(Cl20) => {
        for WIDE, ONE: (OBJECT, writes(WRITABLE, &T), T) -> BOOL;
    }
    [atomic_compare_exchange_strong_explicit atomic_compare_exchange_weak_explicit]
    Atomic, if Version(Cl20), domain [Order(3, Ordered::Update), Order(4, Ordered::Load), Scope(5)] => {
        for WIDE, ONE: (OBJECT, writes(WRITABLE, &T), T, ORDER, ORDER) -> BOOL;
        for WIDE, ONE: (OBJECT, writes(WRITABLE, &T), T, ORDER, ORDER, SCOPE) -> BOOL;
    }
    [atomic_flag_test_and_set] Atomic, if Version(Cl20) => { (FLAG) -> BOOL; }
    [atomic_flag_clear] Atomic, if Version(Cl20) => { (FLAG) -> VOID; }
    [atomic_flag_test_and_set_explicit] Atomic, if Version(Cl20), domain ordered(1, Ordered::Update) => {
        (FLAG, ORDER) -> BOOL;
        (FLAG, ORDER, SCOPE) -> BOOL;
    }
    [atomic_flag_clear_explicit] Atomic, if Version(Cl20), domain ordered(1, Ordered::Store) => {
        (FLAG, ORDER) -> VOID;
        (FLAG, ORDER, SCOPE) -> VOID;
    }

    // Images.
    [read_imagef] ReadImage(Sample::Float), domain SAMPLING => {
        (SAMPLED, SAMPLER, PIXEL) -> FLOAT4; (SAMPLED, SAMPLER, POINT) -> FLOAT4; (SOURCE, PIXEL) -> FLOAT4;
    }
    [read_imagei] ReadImage(Sample::Signed), domain SAMPLING => {
        (SAMPLED, SAMPLER, PIXEL) -> INT4; (SAMPLED, SAMPLER, POINT) -> INT4; (SOURCE, PIXEL) -> INT4;
    }
    [read_imageui] ReadImage(Sample::Unsigned), domain SAMPLING => {
        (SAMPLED, SAMPLER, PIXEL) -> UINT4; (SAMPLED, SAMPLER, POINT) -> UINT4; (SOURCE, PIXEL) -> UINT4;
    }
    [read_imageh] ReadImage(Sample::Float), if Extension(&["cl_khr_fp16"]), domain SAMPLING => {
        (SAMPLED, SAMPLER, PIXEL) -> HALF4; (SAMPLED, SAMPLER, POINT) -> HALF4; (SOURCE, PIXEL) -> HALF4;
    }
    [write_imagef] WriteImage(Sample::Float) => { (TARGET, PIXEL, FLOAT4) -> VOID; }
    [write_imagei] WriteImage(Sample::Signed) => { (TARGET, PIXEL, INT4) -> VOID; }
    [write_imageui] WriteImage(Sample::Unsigned) => { (TARGET, PIXEL, UINT4) -> VOID; }
    [write_imageh] WriteImage(Sample::Float), if Extension(&["cl_khr_fp16"]) => { (TARGET, PIXEL, HALF4) -> VOID; }
    [get_image_width get_image_channel_data_type get_image_channel_order] Pure => { (IMAGE) -> INT; }
    [get_image_height] Pure => { (PLANE) -> INT; (VOLUME) -> INT; }
    [get_image_depth] Pure => { (VOLUME) -> INT; }
    [get_image_dim] Pure => { (PLANE) -> INT2; (VOLUME) -> INT4; }
    [get_image_array_size] Pure => { (LAYERS) -> SIZE; }

    // Pointers and printing. The checker gives the first two entries their types.
    [to_global to_local to_private] ToSpace, if Version(Cl20) => { }
    [printf] Print => { }
    [get_fence] Pure, if Version(Cl20) => { (ignores(WRITABLE, &VOID)) -> UINT; }

    // Work-groups and sub-groups.
    [work_group_all work_group_any] WorkGroup, if Version(Cl20), shared Group => { (INT) -> INT; }
    [work_group_broadcast] WorkGroup, if Version(Cl20), shared Group, domain GROUP_BROADCAST => {
        for COLLECTIVE, ONE: (T, SIZE) -> T;
        for COLLECTIVE, ONE: (T, SIZE, SIZE) -> T;
        for COLLECTIVE, ONE: (T, SIZE, SIZE, SIZE) -> T;
    }
    [work_group_reduce_add work_group_reduce_min work_group_reduce_max]
    WorkGroup, if Version(Cl20), shared Group => { for COLLECTIVE, ONE: (T) -> T; }
    [work_group_scan_inclusive_add work_group_scan_inclusive_min work_group_scan_inclusive_max
     work_group_scan_exclusive_add work_group_scan_exclusive_min work_group_scan_exclusive_max]
    WorkGroup, if Version(Cl20) => { for COLLECTIVE, ONE: (T) -> T; }
    [get_max_sub_group_size get_num_sub_groups get_enqueued_num_sub_groups]
    Query(Query::SubGroup), if SUB_GROUPS, shared Group => { () -> UINT; }
    [get_sub_group_size get_sub_group_id] Query(Query::SubGroup), if SUB_GROUPS, shared SubGroup => { () -> UINT; }
    [get_sub_group_local_id] Query(Query::SubGroup), if SUB_GROUPS => { () -> UINT; }
    [sub_group_barrier] SUB_GROUP, if SUB_GROUPS, domain BARRIER => { (UINT) -> VOID; (UINT, SCOPE) -> VOID; }
    [sub_group_all sub_group_any] SUB_GROUP, if SUB_GROUPS, shared SubGroup => { (INT) -> INT; }
    [sub_group_broadcast] SUB_GROUP, if SUB_GROUPS, shared SubGroup, domain BROADCAST => {
        for COLLECTIVE, ONE: (T, UINT) -> T;
        if EXTENDED_TYPES for SMALL_INTEGERS, ONE: (T, UINT) -> T;
        if EXTENDED_TYPES for NUMBERS, VECTORS: (TN, UINT) -> TN;
    }
    [sub_group_reduce_add sub_group_reduce_min sub_group_reduce_max] SUB_GROUP, if SUB_GROUPS, shared SubGroup => {
        for COLLECTIVE, ONE: (T) -> T;
        if EXTENDED_TYPES for SMALL_INTEGERS, ONE: (T) -> T;
    }
    [sub_group_scan_inclusive_add sub_group_scan_inclusive_min sub_group_scan_inclusive_max
     sub_group_scan_exclusive_add sub_group_scan_exclusive_min sub_group_scan_exclusive_max]
    SUB_GROUP, if SUB_GROUPS => {
        for COLLECTIVE, ONE: (T) -> T;
        if EXTENDED_TYPES for SMALL_INTEGERS, ONE: (T) -> T;
    }

    // Further Khronos extensions.
    [sub_group_shuffle] SUB_GROUP, if SHUFFLE, domain [Peer(1, Id)] => { for NUMBERS, ONE: (T, UINT) -> T; }
    [sub_group_shuffle_xor] SUB_GROUP, if SHUFFLE, domain [Peer(1, Xor)] => { for NUMBERS, ONE: (T, UINT) -> T; }
    [sub_group_shuffle_up] SUB_GROUP, if RELATIVE, domain [Peer(1, Up)] => { for NUMBERS, ONE: (T, UINT) -> T; }
    [sub_group_shuffle_down] SUB_GROUP, if RELATIVE, domain [Peer(1, Down)] => { for NUMBERS, ONE: (T, UINT) -> T; }
    [sub_group_rotate] SUB_GROUP, if ROTATE, domain [Peer(1, Rotation), Uniform(1)] => {
        for NUMBERS, ONE: (T, INT) -> T;
    }
    [sub_group_clustered_rotate] SUB_GROUP, if ROTATE, domain [Peer(1, Rotation), Uniform(1), ClusterSize(2)] => {
        for NUMBERS, ONE: (T, INT, UINT) -> T;
    }
    [sub_group_elect] SUB_GROUP, if VOTE => { () -> INT; }
    [sub_group_non_uniform_all sub_group_non_uniform_any] SUB_GROUP, if VOTE => { (INT) -> INT; }
    [sub_group_non_uniform_all_equal] SUB_GROUP, if VOTE => { for NUMBERS, ONE: (T) -> INT; }
    [sub_group_non_uniform_broadcast] SUB_GROUP, if BALLOT, domain BROADCAST => { for NUMBERS, ANY: (TN, UINT) -> TN; }
    [sub_group_broadcast_first] SUB_GROUP, if BALLOT => { for NUMBERS, ONE: (T) -> T; }
    [sub_group_ballot] SUB_GROUP, if BALLOT => { (INT) -> UINT4; }
    [sub_group_inverse_ballot] SUB_GROUP, if BALLOT, domain [Uniform(0)] => { (UINT4) -> INT; }
    [sub_group_ballot_bit_extract] SUB_GROUP, if BALLOT, domain [BallotBit(1)] => { (UINT4, UINT) -> INT; }
    [sub_group_ballot_bit_count sub_group_ballot_inclusive_scan sub_group_ballot_exclusive_scan]
    SUB_GROUP, if BALLOT => { (UINT4) -> UINT; }
    [sub_group_ballot_find_lsb sub_group_ballot_find_msb] SUB_GROUP, if BALLOT, domain [NonZero(0)] => {
        (UINT4) -> UINT;
    }
    [get_sub_group_eq_mask get_sub_group_ge_mask get_sub_group_gt_mask get_sub_group_le_mask
     get_sub_group_lt_mask] Query(Query::SubGroup), if BALLOT => { () -> UINT4; }
    [sub_group_non_uniform_reduce_add sub_group_non_uniform_reduce_mul
     sub_group_non_uniform_reduce_min sub_group_non_uniform_reduce_max
     sub_group_non_uniform_scan_inclusive_add sub_group_non_uniform_scan_inclusive_mul
     sub_group_non_uniform_scan_inclusive_min sub_group_non_uniform_scan_inclusive_max
     sub_group_non_uniform_scan_exclusive_add sub_group_non_uniform_scan_exclusive_mul
     sub_group_non_uniform_scan_exclusive_min sub_group_non_uniform_scan_exclusive_max]
    SUB_GROUP, if NON_UNIFORM => { for NUMBERS, ONE: (T) -> T; }
    [sub_group_non_uniform_reduce_and sub_group_non_uniform_reduce_or sub_group_non_uniform_reduce_xor
     sub_group_non_uniform_scan_inclusive_and sub_group_non_uniform_scan_inclusive_or
     sub_group_non_uniform_scan_inclusive_xor sub_group_non_uniform_scan_exclusive_and
     sub_group_non_uniform_scan_exclusive_or sub_group_non_uniform_scan_exclusive_xor]
    SUB_GROUP, if NON_UNIFORM => { for INTEGERS, ONE: (T) -> T; }
    [sub_group_non_uniform_reduce_logical_and sub_group_non_uniform_reduce_logical_or
     sub_group_non_uniform_reduce_logical_xor sub_group_non_uniform_scan_inclusive_logical_and
     sub_group_non_uniform_scan_inclusive_logical_or sub_group_non_uniform_scan_inclusive_logical_xor
     sub_group_non_uniform_scan_exclusive_logical_and sub_group_non_uniform_scan_exclusive_logical_or
     sub_group_non_uniform_scan_exclusive_logical_xor] SUB_GROUP, if NON_UNIFORM => { (INT) -> INT; }
    [sub_group_clustered_reduce_add sub_group_clustered_reduce_mul sub_group_clustered_reduce_min
     sub_group_clustered_reduce_max] SUB_GROUP, if CLUSTERED, domain [ClusterSize(1)] => { for NUMBERS, ONE: (T, UINT) -> T; }
    [sub_group_clustered_reduce_and sub_group_clustered_reduce_or sub_group_clustered_reduce_xor]
    SUB_GROUP, if CLUSTERED, domain [ClusterSize(1)] => { for INTEGERS, ONE: (T, UINT) -> T; }
    [sub_group_clustered_reduce_logical_and sub_group_clustered_reduce_logical_or
     sub_group_clustered_reduce_logical_xor] SUB_GROUP, if CLUSTERED, domain [ClusterSize(1)] => { (INT, UINT) -> INT; }
    [bitfield_insert] Pure, if BIT_OPERATIONS, domain [BitField(2, 3)] => {
        for INTEGERS, ANY: (TN, TN, UINT, UINT) -> TN;
    }
    [bitfield_extract_signed] Pure, if BIT_OPERATIONS, domain [BitField(1, 2)] => {
        for INTEGERS, ANY: (TN, UINT, UINT) -> SIGNED_N;
    }
    [bitfield_extract_unsigned] Pure, if BIT_OPERATIONS, domain [BitField(1, 2)] => {
        for INTEGERS, ANY: (TN, UINT, UINT) -> UNSIGNED_N;
    }
    [bit_reverse] Pure, if BIT_OPERATIONS => { for INTEGERS, ANY: (TN) -> TN; }
    [dot_acc_sat] Pure, if DOT_PRODUCT => {
        (UCHAR4, UCHAR4, UINT) -> UINT; (CHAR4, CHAR4, INT) -> INT;
        (UCHAR4, CHAR4, INT) -> INT; (CHAR4, UCHAR4, INT) -> INT;
    }
    [dot_4x8packed_uu_uint] Pure, if DOT_PRODUCT => { (UINT, UINT) -> UINT; }
    [dot_4x8packed_ss_int dot_4x8packed_us_int dot_4x8packed_su_int] Pure, if DOT_PRODUCT => { (UINT, UINT) -> INT; }
    [dot_acc_sat_4x8packed_uu_uint] Pure, if DOT_PRODUCT => { (UINT, UINT, UINT) -> UINT; }
    [dot_acc_sat_4x8packed_ss_int dot_acc_sat_4x8packed_us_int dot_acc_sat_4x8packed_su_int]
    Pure, if DOT_PRODUCT => { (UINT, UINT, INT) -> INT; }

    // Vendors' extensions. A block transfer reaches as far as the sub-group is large.
    [amd_bitalign amd_bytealign amd_lerp amd_sad amd_sadhi] Pure, if AMD_MEDIA => {
        for JUST_UINT, ANY: (TN, TN, TN) -> TN;
    }
    [amd_pack] Pure, if AMD_MEDIA, domain [Between(0, 0.0, 255.0)] => { (FLOAT4) -> UINT; }
    [amd_sad4] Pure, if AMD_MEDIA => { (UINT4, UINT4, UINT) -> UINT; }
    [amd_unpack0 amd_unpack1 amd_unpack2 amd_unpack3] Pure, if AMD_MEDIA => { for JUST_FLOAT, ANY: (UNSIGNED_N) -> TN; }
    [amd_bfe] Pure, if AMD_MEDIA_2 => { for INTS, ANY: (TN, UNSIGNED_N, UNSIGNED_N) -> TN; }
    [amd_bfm] Pure, if AMD_MEDIA_2 => { for JUST_UINT, ANY: (TN, TN) -> TN; }
    [amd_max3 amd_median3 amd_min3] Pure, if AMD_MEDIA_2 => { for WORDS, ANY: (TN, TN, TN) -> TN; }
    [amd_msad amd_sadd amd_sadw] Pure, if AMD_MEDIA_2 => { for JUST_UINT, ANY: (TN, TN, TN) -> TN; }
    [amd_mqsad amd_qsad] Pure, if AMD_MEDIA_2 => { for JUST_UINT, ANY: (WIDER_N, TN, WIDER_N) -> WIDER_N; }
    [popcnt] Pure, if Extension(&["cl_amd_popcnt"]) => { for INTEGERS, ANY: (TN) -> TN; }
    [arm_get_core_id] Query(Query::SubGroup), if Extension(&["cl_arm_core_id"]) => { () -> UINT; }
    [arm_dot] Pure, if Extension(&["cl_arm_integer_dot_product_int8"]) => {
        (UCHAR4, UCHAR4) -> UINT; (CHAR4, CHAR4) -> INT;
    }
    [arm_dot_acc arm_dot_acc_sat] Pure, if ARM_ACCUMULATE => {
        (UCHAR4, UCHAR4, UINT) -> UINT; (CHAR4, CHAR4, INT) -> INT;
        (USHORT2, USHORT2, UINT) -> UINT; (SHORT2, SHORT2, INT) -> INT;
    }
    [intel_sub_group_shuffle] SUB_GROUP, if INTEL, domain [Peer(1, Id)] => { for NUMBERS, ANY: (TN, UINT) -> TN; }
    [intel_sub_group_shuffle_xor] SUB_GROUP, if INTEL, domain [Peer(1, Xor)] => { for NUMBERS, ANY: (TN, UINT) -> TN; }
    [intel_sub_group_shuffle_down] SUB_GROUP, if INTEL, domain [Peer(2, DownInRing)] => {
        for NUMBERS, ANY: (TN, TN, UINT) -> TN;
    }
    [intel_sub_group_shuffle_up] SUB_GROUP, if INTEL, domain [Peer(2, UpInRing)] => {
        for NUMBERS, ANY: (TN, TN, UINT) -> TN;
    }
    [intel_sub_group_broadcast] SUB_GROUP, if INTEL, shared SubGroup, domain BROADCAST => {
        for SMALL_INTEGERS, ANY: (TN, UINT) -> TN;
    }
    [intel_sub_group_reduce_add intel_sub_group_reduce_min intel_sub_group_reduce_max]
    SUB_GROUP, if INTEL, shared SubGroup => { for SMALL_INTEGERS, ONE: (T) -> T; }
    [intel_sub_group_scan_inclusive_add intel_sub_group_scan_inclusive_min
     intel_sub_group_scan_inclusive_max intel_sub_group_scan_exclusive_add
     intel_sub_group_scan_exclusive_min intel_sub_group_scan_exclusive_max] SUB_GROUP, if INTEL => {
        for SMALL_INTEGERS, ONE: (T) -> T;
    }
    [intel_sub_group_block_readN intel_sub_group_block_read_uiN intel_sub_group_block_read_usN
     intel_sub_group_block_read_ucN intel_sub_group_block_read_ulN] SUB_GROUP, if INTEL, reach Block => {
        for JUST_INT, SPELLED: (reads(GLOBAL, &SPELLED_1)) -> SPELLED_N;
        for JUST_INT, SPELLED: (reads(LOCAL, &SPELLED_1)) -> SPELLED_N;
        for JUST_INT, SPELLED: (SOURCE, INT2) -> SPELLED_N;
    }
    [intel_sub_group_block_writeN intel_sub_group_block_write_uiN intel_sub_group_block_write_usN
     intel_sub_group_block_write_ucN intel_sub_group_block_write_ulN] SUB_GROUP, if INTEL, reach Block => {
        for JUST_INT, SPELLED: (writes(SHARED, &SPELLED_1), SPELLED_N) -> VOID;
        for JUST_INT, SPELLED: (TARGET, INT2, SPELLED_N) -> VOID;
    }

    // The built-ins of AMD's compiler that touch no memory.
    [__builtin_amdgcn_readfirstlane] Query(Query::SubGroup), if AMDGCN, shared SubGroup => { (INT) -> INT; }
    [__builtin_amdgcn_readlane __builtin_amdgcn_ds_swizzle __builtin_amdgcn_ds_permute
     __builtin_amdgcn_ds_bpermute] Query(Query::SubGroup), if AMDGCN => { (INT, INT) -> INT; }
    [__builtin_amdgcn_mov_dpp] Query(Query::SubGroup), if AMDGCN => { (INT, INT, INT, INT, BOOL) -> INT; }
    [__builtin_amdgcn_update_dpp] Query(Query::SubGroup), if AMDGCN => { (INT, INT, INT, INT, INT, BOOL) -> INT; }
    [__builtin_amdgcn_permlane16 __builtin_amdgcn_permlanex16]
    Query(Query::SubGroup), if AMDGCN => { (UINT, UINT, UINT, UINT, BOOL, BOOL) -> UINT; }
    [__builtin_amdgcn_mbcnt_lo __builtin_amdgcn_mbcnt_hi] Query(Query::SubGroup), if AMDGCN => { (UINT, UINT) -> UINT; }
    [__builtin_amdgcn_ballot_w32] Query(Query::SubGroup), if AMDGCN => { (BOOL) -> UINT; }
    [__builtin_amdgcn_ballot_w64] Query(Query::SubGroup), if AMDGCN => { (BOOL) -> ULONG; }
    [__builtin_amdgcn_uicmp] Query(Query::SubGroup), if AMDGCN => { (UINT, UINT, INT) -> ULONG; }
    [__builtin_amdgcn_sicmp] Query(Query::SubGroup), if AMDGCN => { (INT, INT, INT) -> ULONG; }
    [__builtin_amdgcn_read_exec] Query(Query::SubGroup), if AMDGCN => { () -> ULONG; }
    [__builtin_amdgcn_read_exec_lo __builtin_amdgcn_read_exec_hi] Query(Query::SubGroup), if AMDGCN => { () -> UINT; }
    [__builtin_amdgcn_wavefrontsize] Query(Query::SubGroup), if AMDGCN, shared Group => { () -> UINT; }
    [__builtin_amdgcn_alignbit __builtin_amdgcn_alignbyte __builtin_amdgcn_perm __builtin_amdgcn_ubfe
     __builtin_amdgcn_sbfe __builtin_amdgcn_lerp __builtin_amdgcn_sad_u8 __builtin_amdgcn_sad_hi_u8
     __builtin_amdgcn_sad_u16 __builtin_amdgcn_msad_u8] Pure, if AMDGCN => { (UINT, UINT, UINT) -> UINT; }
    [__builtin_amdgcn_rcpf __builtin_amdgcn_rsqf __builtin_amdgcn_sqrtf __builtin_amdgcn_sinf
     __builtin_amdgcn_cosf __builtin_amdgcn_fractf __builtin_amdgcn_exp2f __builtin_amdgcn_logf
     __builtin_amdgcn_frexp_mantf] Pure, if AMDGCN => { (FLOAT) -> FLOAT; }
    [__builtin_amdgcn_rcp __builtin_amdgcn_rsq __builtin_amdgcn_sqrt __builtin_amdgcn_fract
     __builtin_amdgcn_frexp_mant] Pure, if AMDGCN => { (DOUBLE) -> DOUBLE; }
    [__builtin_amdgcn_ldexpf] Pure, if AMDGCN => { (FLOAT, INT) -> FLOAT; }
    [__builtin_amdgcn_ldexp] Pure, if AMDGCN => { (DOUBLE, INT) -> DOUBLE; }
    [__builtin_amdgcn_fmed3f] Pure, if AMDGCN => { (FLOAT, FLOAT, FLOAT) -> FLOAT; }
    [__builtin_amdgcn_sdot4 __builtin_amdgcn_sdot8] Pure, if AMDGCN => { (INT, INT, INT, BOOL) -> INT; }
    [__builtin_amdgcn_udot4 __builtin_amdgcn_udot8] Pure, if AMDGCN => { (UINT, UINT, UINT, BOOL) -> UINT; }
    [__builtin_amdgcn_sudot4 __builtin_amdgcn_sudot8] Pure, if AMDGCN => { (BOOL, INT, BOOL, INT, INT, BOOL) -> INT; }
    [__builtin_amdgcn_sdot2] Pure, if AMDGCN => { (SHORT2, SHORT2, INT, BOOL) -> INT; }
    [__builtin_amdgcn_udot2] Pure, if AMDGCN => { (USHORT2, USHORT2, UINT, BOOL) -> UINT; }
    [__builtin_amdgcn_s_memtime __builtin_amdgcn_s_memrealtime] Fence, if AMDGCN => { () -> ULONG; }
    [__builtin_amdgcn_wave_barrier] Fence, if AMDGCN => { () -> VOID; }
    [__builtin_amdgcn_s_sleep __builtin_amdgcn_s_setprio __builtin_amdgcn_s_waitcnt
     __builtin_amdgcn_sched_barrier] Fence, if AMDGCN => { (INT) -> VOID; }

    // Clasp's own. Only the sanitizer evaluates the condition.
    [clasp_assert] Assume => { (BOOL) -> VOID; }

    // The built-ins of clang, on which most drivers are based.
    [__builtin_assume] Assume => { (BOOL) -> VOID; }
    [__builtin_unreachable] Assume => { () -> VOID; }
    [__builtin_trap __builtin_debugtrap] Unknown => { () -> VOID; }
    [__builtin_memcpy __builtin_memmove] Unknown => { (writes(WRITABLE, &VOID), reads(READABLE, &VOID), SIZE) -> VOID; }
    [__builtin_memset] Unknown => { (writes(WRITABLE, &VOID), INT, SIZE) -> VOID; }
    [__builtin_prefetch] Fence, domain [Between(1, 0.0, 1.0), Between(2, 0.0, 3.0)] => {
        (ignores(READABLE, &VOID)) -> VOID;
        (ignores(READABLE, &VOID), INT) -> VOID;
        (ignores(READABLE, &VOID), INT, INT) -> VOID;
    }
    [__builtin_popcount __builtin_ffs __builtin_parity] Pure => { (UINT) -> INT; }
    [__builtin_popcountl __builtin_ffsl __builtin_parityl __builtin_popcountll __builtin_ffsll] Pure => {
        (ULONG) -> INT;
    }
    [__builtin_clz __builtin_ctz] Pure, domain [NonZero(0)] => { (UINT) -> INT; }
    [__builtin_clzl __builtin_ctzl __builtin_clzll __builtin_ctzll] Pure, domain [NonZero(0)] => { (ULONG) -> INT; }
    [__builtin_bswap16 __builtin_bitreverse16] Pure => { (USHORT) -> USHORT; }
    [__builtin_bswap32 __builtin_bitreverse32] Pure => { (UINT) -> UINT; }
    [__builtin_bswap64 __builtin_bitreverse64] Pure => { (ULONG) -> ULONG; }
    [__builtin_rotateleft32 __builtin_rotateright32] Pure => { (UINT, UINT) -> UINT; }
    [__builtin_rotateleft64 __builtin_rotateright64] Pure => { (ULONG, ULONG) -> ULONG; }
    [__sync_fetch_and_add __sync_fetch_and_sub __sync_fetch_and_and __sync_fetch_and_or
     __sync_fetch_and_xor __sync_add_and_fetch __sync_sub_and_fetch __sync_lock_test_and_set] Atomic => {
        for WIDE_INTEGERS, ONE: (updates(SHARED, &T), T) -> T;
    }
    [__sync_val_compare_and_swap] Atomic => { for WIDE_INTEGERS, ONE: (updates(SHARED, &T), T, T) -> T; }
    [__builtin_abs] Pure, domain [NotLeast(0)] => { (INT) -> INT; }
    [__builtin_add_overflow __builtin_sub_overflow __builtin_mul_overflow] Pure => {
        for INTEGERS, ONE: (T, T, writes(WRITABLE, &T)) -> BOOL;
    }
    [__builtin_inff __builtin_huge_valf] Pure => { () -> FLOAT; }
    [__builtin_inf __builtin_huge_val] Pure => { () -> DOUBLE; }
    [__builtin_nanf] Pure => { (ignores(READABLE, &CHAR)) -> FLOAT; }
    [__builtin_nan] Pure => { (ignores(READABLE, &CHAR)) -> DOUBLE; }
    [__builtin_isnan __builtin_isinf __builtin_isfinite __builtin_isnormal __builtin_signbit] Pure => {
        for FLOATS, ONE: (T) -> INT;
    }
    [__builtin_fabsf __builtin_sqrtf __builtin_floorf __builtin_ceilf __builtin_truncf __builtin_rintf
     __builtin_roundf __builtin_sinf __builtin_cosf __builtin_expf __builtin_exp2f __builtin_logf
     __builtin_log2f] Pure => { (FLOAT) -> FLOAT; }
    [__builtin_fabs __builtin_sqrt __builtin_floor __builtin_ceil __builtin_trunc __builtin_rint
     __builtin_round __builtin_sin __builtin_cos __builtin_exp __builtin_exp2 __builtin_log
     __builtin_log2] Pure => { (DOUBLE) -> DOUBLE; }
    [__builtin_fminf __builtin_fmaxf __builtin_copysignf __builtin_powf] Pure => { (FLOAT, FLOAT) -> FLOAT; }
    [__builtin_fmin __builtin_fmax __builtin_copysign __builtin_pow] Pure => { (DOUBLE, DOUBLE) -> DOUBLE; }
    [__builtin_fmaf] Pure => { (FLOAT, FLOAT, FLOAT) -> FLOAT; }
    [__builtin_fma] Pure => { (DOUBLE, DOUBLE, DOUBLE) -> DOUBLE; }
}
