//! Algorithms with the user's own operator, written in C and checked at compile time.

use clasp::{Error, Result};

/// Defines a function that runs C statements on each element of some slices, in one kernel.
///
/// The signature is Rust's, and the function takes the queue before it. In the C, each parameter
/// stands for one value, and `index` for its place:
///
/// | Parameter | In C |
/// |---|---|
/// | `a: T` | the value |
/// | `x: &Slice<T>` | the element `x[index]` |
/// | `y: &mut Slice<T>` | the element `y[index]`, which may be read and assigned |
/// | `s: &Scalar<T>` | the value of a [`Scalar`](crate::Scalar), such as a reduction leaves |
///
/// `T` is one word: a number other than `f16`, a vector such as `Float4`, or a [shared](clasp::shared)
/// struct. `#[kernel(…)]` attributes pass options on, such as the `import` of that struct, or of a
/// library. The slices must be equally long, or the function gives [`Error::LengthMismatch`].
///
/// `return;` ends the work on an element. The kernel counts as reading the slices that it writes, so it
/// does not clean spoilt memory. Faults and profiles call it `map_` and then the function's name.
///
/// ```
/// clasp_algorithms::define_map! {
///     /// Adds `a * x` to `y`.
///     pub fn axpy(a: f32, x: &Slice<f32>, y: &mut Slice<f32>) { y += a * x; }
/// }
///
/// let gpu = clasp::Queue::new()?;
/// let (x, mut y) = (gpu.upload(&[1.0, 2.0])?, gpu.upload(&[0.5, 0.5])?);
/// axpy(&gpu, 2.0, &x, &mut y)?;
/// assert_eq!(gpu.download(&y)?, [2.5, 4.5]);
/// # Ok::<(), clasp::Error>(())
/// ```
#[macro_export]
macro_rules! define_map {
    (
        $(#[doc = $doc:expr])*
        $(#[kernel($($option:tt)*)])*
        $visibility:vis fn $name:ident($(
            $parameter:ident:
            $(&Slice<$element:ident>)? $(&mut Slice<$written:ident>)? $(&Scalar<$scalar:ident>)? $($value:ident)?
        ),+ $(,)?) { $($body:tt)* }
    ) => {
        $(#[doc = $doc])*
        #[allow(clippy::too_many_arguments)]
        $visibility fn $name(
            queue: &$crate::__private::clasp::Queue,
            $($parameter:
                $(&$crate::__private::clasp::Slice<$element>)? $(&mut $crate::__private::clasp::Slice<$written>)?
                $(&$crate::Scalar<$scalar>)? $($value)?,
            )+
        ) -> $crate::__private::clasp::Result<()> {
            #[$crate::__private::clasp::kernel {
                typedef struct { $($($written $parameter;)?)+ } Results_;

                Results_ map_(
                    const size_t index $(, $(const $element)? $($written)? $(const $scalar)? $(const $value)? $parameter)+
                ) {
                    // A `return` in the body must still give the results.
                    #define return goto done_
                    { $($body)* }
                    #undef return
                done_:
                    return (Results_){ $($(CLASP_VALUE($written) $parameter,)?)+ };
                }

                kernel void CLASP_MAP_NAME($name)($(
                    $(global const $element *)? $(global $written *)? $(global const $scalar *)? $($value)? $parameter
                ),+) {
                    size_t i_ = get_global_id(0);
                    Results_ results_ = map_(
                        i_ $(, $(CLASP_LOAD($scalar))? $parameter $(CLASP_AT($element, i_))? $(CLASP_AT($written, i_))?)+
                    );
                    (void)results_;
                    $($($parameter CLASP_AT($written, i_) = results_.$parameter;)?)+
                }
            }]
            #[kernel(crate = $crate::__private::clasp, import($crate::library::rust_names))]
            $(#[kernel($($option)*)])*
            struct Map_;

            let len = $crate::__common_len!($name: $($($parameter: $element,)? $($parameter: $written,)?)+)?;
            Map_ { $($parameter,)+ }.launch(queue, len)
        }
    };
}

/// Defines a function that maps each element of some slices to a value, and combines those.
///
/// The parameters are as in [`define_map`], with none to write. `combine` must be associative, but
/// need not commute; it leaves a value as it is when the other is `identity`. The function gives
/// a [`Scalar`](crate::Scalar), and waits for nothing.
///
/// ```
/// clasp_algorithms::define_reduce! {
///     fn largest_gap(x: &Slice<f32>, y: &Slice<f32>) -> f32 { return fabs(x - y); }
///     combine(a, b) { return fmax(a, b); }
///     identity { return 0; }
/// }
///
/// let gpu = clasp::Queue::new()?;
/// let (x, y) = (gpu.upload(&[1.0, 5.0])?, gpu.upload(&[2.0, 2.0])?);
/// assert_eq!(largest_gap(&gpu, &x, &y)?.read(&gpu)?, 3.0);
/// # Ok::<(), clasp::Error>(())
/// ```
#[macro_export]
macro_rules! define_reduce {
    (
        $(#[doc = $doc:expr])*
        $(#[kernel($($option:tt)*)])*
        $visibility:vis fn $name:ident($(
            $input:ident: $(&Slice<$element:ident>)? $(&Scalar<$scalar:ident>)? $($value:ident)?
        ),+ $(,)?) -> $result:ident { $($map:tt)* }
        combine($left:ident, $right:ident) { $($combine:tt)* }
        identity { $($identity:tt)* }
    ) => {
        $(#[doc = $doc])*
        #[allow(clippy::too_many_arguments)]
        $visibility fn $name(
            queue: &$crate::__private::clasp::Queue,
            $($input: $(&$crate::__private::clasp::Slice<$element>)? $(&$crate::Scalar<$scalar>)? $($value)?,)+
        ) -> $crate::__private::clasp::Result<$crate::Scalar<$result>> {
            $crate::__reduction! {
                $(#[kernel($($option)*)])*
                mod kernels_;
                fn prefixes_($($input: $(&Slice<$element>)? $(&Scalar<$scalar>)? $($value)?),+) -> $result;
                {
                    typedef $result Item_;
                    typedef $result Sum_;
                    Sum_ map_(size_t index $(, $($element)? $($scalar)? $($value)? $input)+) { $($map)* }
                    Item_ fetch_(const Inputs_ *in, ulong i) { return map_(i $(, in->$input $(CLASP_AT($element, i))?)+); }
                    Sum_ measure_(Item_ item) { return item; }
                    Sum_ combine_(Sum_ $left, Sum_ $right) { $($combine)* }
                    Sum_ identity_(void) { $($identity)* }
                }
                {}
            }

            let len = $crate::__common_len!($name: $($($input: $element,)?)+)?;
            prefixes_(queue, len, $($input),+).map(|prefixes| prefixes.total)
        }
    };
}

/// Defines a function like that of [`define_reduce`], which writes the running results to a slice.
///
/// That slice is its last parameter. Each result includes its own element, unless the definition
/// ends with the word `exclusive`.
///
/// ```
/// clasp_algorithms::define_scan! {
///     fn records(x: &Slice<i32>) -> i32 { return x; }
///     combine(a, b) { return max(a, b); }
///     identity { return INT_MIN; }
/// }
///
/// let gpu = clasp::Queue::new()?;
/// let (x, mut y) = (gpu.upload(&[2, 1, 4, 3])?, gpu.zeros(4)?);
/// records(&gpu, &x, &mut y)?;
/// assert_eq!(gpu.download(&y)?, [2, 2, 4, 4]);
/// # Ok::<(), clasp::Error>(())
/// ```
#[macro_export]
macro_rules! define_scan {
    (
        $(#[doc = $doc:expr])*
        $(#[kernel($($option:tt)*)])*
        $visibility:vis fn $name:ident($(
            $input:ident: $(&Slice<$element:ident>)? $(&Scalar<$scalar:ident>)? $($value:ident)?
        ),+ $(,)?) -> $result:ident { $($map:tt)* }
        combine($left:ident, $right:ident) { $($combine:tt)* }
        identity { $($identity:tt)* }
        $($kind:ident)?
    ) => {
        $(#[doc = $doc])*
        #[allow(clippy::too_many_arguments)]
        $visibility fn $name(
            queue: &$crate::__private::clasp::Queue,
            $($input: $(&$crate::__private::clasp::Slice<$element>)? $(&$crate::Scalar<$scalar>)? $($value)?,)+
            results: &mut $crate::__private::clasp::Slice<$result>,
        ) -> $crate::__private::clasp::Result<()> {
            $crate::__scan! {
                $(#[kernel($($option)*)])*
                mod kernels_;
                fn prefixes_($($input: $(&Slice<$element>)? $(&Scalar<$scalar>)? $($value)?),+) -> $result;
                fn finish_, scan_(results_: &mut Slice<$result>);
                {
                    typedef $result Item_;
                    typedef $result Sum_;
                    Sum_ map_(size_t index $(, $($element)? $($scalar)? $($value)? $input)+) { $($map)* }
                    Item_ fetch_(const Inputs_ *in, ulong i) { return map_(i $(, in->$input $(CLASP_AT($element, i))?)+); }
                    Sum_ measure_(Item_ item) { return item; }
                    Sum_ combine_(Sum_ $left, Sum_ $right) { $($combine)* }
                    Sum_ identity_(void) { $($identity)* }
                    void emit_(const Outputs_ *out, ulong i, Item_ item, Sum_ before) {
                        enum { inclusive, exclusive };
                        out->results_[i] = inclusive $(+ $kind)? == exclusive ? before : combine_(before, item);
                    }
                }
            }

            let len = $crate::__common_len!($name: $($($input: $element,)?)+ results: $result,)?;
            $($(
                let input = (concat!("`", stringify!($input), "`"), $input);
                $crate::__private::check_apart_or_same::<$element, $result>(stringify!($name), input, ("`results`", results))?;
            )?)+
            scan_(queue, len, ($($input,)+), (results,))
        }
    };
}

/// Defines a function that gives a value for each element that passes a test, in order.
///
/// The parameters are as in [`define_reduce`]. The value may be the element, its `index`, or anything
/// else. The function gives a [`Buffer`](clasp::Buffer), and waits for the device to learn its
/// length. From 2³² elements on, it gives [`Error::Invalid`].
///
/// ```
/// #[clasp::shared]
/// pub struct Sale { pub shop: u32, pub amount: f32 }
///
/// clasp_algorithms::define_select! {
///     #[kernel(import(Sale))]
///     fn shops_above(sale: &Slice<Sale>, least: f32) -> u32 { return sale.shop; }
///     where { return sale.amount > least; }
/// }
///
/// let gpu = clasp::Queue::new()?;
/// let sales = gpu.upload(&[Sale { shop: 4, amount: 1.0 }, Sale { shop: 7, amount: 9.0 }])?;
/// assert_eq!(gpu.download(&shops_above(&gpu, &sales, 5.0)?)?, [7]);
/// # Ok::<(), clasp::Error>(())
/// ```
#[macro_export]
macro_rules! define_select {
    (
        $(#[doc = $doc:expr])*
        $(#[kernel($($option:tt)*)])*
        $visibility:vis fn $name:ident($(
            $input:ident: $(&Slice<$element:ident>)? $(&Scalar<$scalar:ident>)? $($value:ident)?
        ),+ $(,)?) -> $result:ident { $($map:tt)* }
        where { $($test:tt)* }
    ) => {
        $(#[doc = $doc])*
        #[allow(clippy::too_many_arguments)]
        $visibility fn $name(
            queue: &$crate::__private::clasp::Queue,
            $($input: $(&$crate::__private::clasp::Slice<$element>)? $(&$crate::Scalar<$scalar>)? $($value)?,)+
        ) -> $crate::__private::clasp::Result<$crate::__private::clasp::Buffer<$result>> {
            $crate::__scan! {
                $(#[kernel($($option)*)])*
                mod kernels_;
                fn prefixes_($($input: $(&Slice<$element>)? $(&Scalar<$scalar>)? $($value)?),+) -> u32;
                fn finish_, scan_(results_: &mut Slice<$result>, room_: u32);
                {
                    #define COMMUTES_
                    typedef struct { size_t index; $($($element)? $($scalar)? $($value)? $input;)+ } Item_;
                    typedef uint Sum_;
                    $result map_(size_t index $(, $($element)? $($scalar)? $($value)? $input)+) { $($map)* }
                    bool test_(size_t index $(, $($element)? $($scalar)? $($value)? $input)+) { $($test)* }
                    Item_ fetch_(const Inputs_ *in, ulong i) { return (Item_){ i $(, in->$input $(CLASP_AT($element, i))?)+ }; }
                    Sum_ measure_(Item_ item) { return test_(item.index $(, item.$input)+); }
                    Sum_ combine_(Sum_ a, Sum_ b) { return a + b; }
                    Sum_ identity_(void) { return 0; }
                    void emit_(const Outputs_ *out, ulong i, Item_ item, Sum_ before) {
                        if (before < out->room_ && measure_(item)) out->results_[before] = map_(i $(, item.$input)+);
                    }
                }
            }

            let len = $crate::__common_len!($name: $($($input: $element,)?)+)?;
            $crate::__private::countable(stringify!($name), len)?;
            let counts = prefixes_(queue, len, $($input),+)?;
            let room = counts.total.read(queue)?;
            let mut results = $crate::__private::output(queue, room as usize, len)?;
            finish_(queue, counts.tiling, &counts.before_groups, ($($input,)+), (&mut results, room)).map(|()| results)
        }
    };
}

/// The length that these slices share.
#[doc(hidden)]
#[macro_export]
macro_rules! __common_len {
    ($name:ident:) => {
        compile_error!(concat!("`", stringify!($name), "` needs a parameter that is a slice, to have a length"))
    };
    ($name:ident: $first:ident: $first_type:ident, $($slice:ident: $element:ident,)*) => {
        $crate::__private::common_len(
            stringify!($name),
            (concat!("`", stringify!($first), "`"), $first.len()),
            &[$((concat!("`", stringify!($slice), "`"), $slice.len())),*],
        )
    };
}

type Named = (&'static str, usize);

/// The length that all these slices have.
pub fn common_len(operation: &'static str, first: Named, others: &[Named]) -> Result<usize> {
    let check = |&other| Error::check_lengths(operation, first, other);
    others.iter().try_for_each(check).map(|()| first.1)
}
