//! The macros that OpenCL C defines before the first line.

use std::f64::consts;

use crate::builtins;
use crate::options::{Options, Standard};

/// What would follow `#define NAME` for a predefined macro.
pub(super) fn definition(name: &str, options: &Options) -> Option<String> {
    if let Some(define) = options
        .target
        .macros
        .iter()
        .find(|define| define.name == name)
    {
        return Some(format!(" {}", define.value));
    }
    let vendor = options.vendor.filter(|it| it.may_make(&options.target));
    if let Some(value) = vendor.and_then(|vendor| vendor.definition(name)) {
        return Some(format!(" {value}"));
    }
    if !name.starts_with(|first: char| first == '_' || first.is_ascii_uppercase())
        && !name.starts_with("cl")
        && name != "kernel_exec"
    {
        return None;
    }
    match name {
        "kernel_exec" | "__kernel_exec" => Some(
            "(size, type) __kernel __attribute__((work_group_size_hint(size, 1, 1))) __attribute__((vec_type_hint(type)))".into(),
        ),
        "ATOMIC_VAR_INIT" if options.standard >= Standard::Cl20 => Some("(value) (value)".into()),
        _ => fixed(name)
            .map(str::to_owned)
            .or_else(|| mathematical(name)).or_else(|| of_integer_type(name, options))
            .or_else(|| of_target(name, options).map(|value| value.to_string()))
            .map(|value| format!(" {value}")),
    }
}

/// Whether `name` is a macro whose value the specification leaves to the driver.
pub(super) fn is_of_driver(name: &str, options: &Options) -> bool {
    // The constants in lower case belong to enums.
    name.starts_with(|first: char| first.is_ascii_uppercase())
        && builtins::constant_named(name).is_some()
        && (options.standard >= Standard::Cl20 || !CONSTANTS_SINCE_2_0.contains(&name))
}

const CONSTANTS_SINCE_2_0: &[&str] = &[
    "CLK_IMAGE_MEM_FENCE",
    "CLK_ABGR",
    "CLK_sRGB",
    "CLK_sRGBx",
    "CLK_sRGBA",
    "CLK_sBGRA",
];

/// What a device may have but clasp cannot read. A source that asks takes its other branch.
const UNSUPPORTED: &[&str] = &[
    "__opencl_c_device_enqueue",
    "__opencl_c_pipes",
    "cl_khr_depth_images",
    "cl_khr_gl_depth_images",
    "cl_khr_gl_msaa_sharing",
    "cl_khr_mipmap_image",
];

/// What compilers offer only from OpenCL C 2.0 on, whatever the device has.
const SINCE_2_0: &[&str] = &[
    "__opencl_c_",
    "cl_khr_extended_bit_ops",
    "cl_khr_integer_dot_product",
    "cl_khr_subgroup",
];

fn of_target(name: &str, options: &Options) -> Option<u32> {
    let Options {
        standard,
        target,
        flags,
        ..
    } = options;
    let starts_with_any =
        |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    let relaxed = || flags.contains("-cl-fast-relaxed-math");
    let present = match name {
        "__OPENCL_C_VERSION__" => return Some(standard.version()),
        "__OPENCL_VERSION__" => return Some(target.opencl_version.max(standard.version())),
        "__SIZEOF_POINTER__" | "__SIZEOF_SIZE_T__" => return Some(target.address_bits / 8),
        "__BYTE_ORDER__" => return Some(if target.little_endian { 1234 } else { 4321 }),
        "__FINITE_MATH_ONLY__" => {
            return Some((relaxed() || flags.contains("-cl-finite-math-only")).into());
        }
        "ATOMIC_FLAG_INIT" => return (*standard >= Standard::Cl20).then_some(0),
        "__FAST_RELAXED_MATH__" => relaxed(),
        "__ENDIAN_LITTLE__" | "__LITTLE_ENDIAN__" => target.little_endian,
        "__IMAGE_SUPPORT__" => target.image_support,
        "__LP64__" | "_LP64" => target.address_bits == 64,
        _ if starts_with_any(UNSUPPORTED) => false,
        _ if starts_with_any(SINCE_2_0) => *standard >= Standard::Cl20 && target.supports(name),
        _ => target.supports(name),
    };
    present.then_some(1)
}

/// `__INT32_TYPE__`, `__SIZE_MAX__` and their kin, from which headers build their own `stdint.h`.
fn of_integer_type(name: &str, options: &Options) -> Option<String> {
    let (ty, property) = name
        .strip_prefix("__")?
        .strip_suffix("__")?
        .rsplit_once('_')?;
    let bytes = match ty.strip_prefix('U').unwrap_or(ty) {
        "INT8" => 1,
        "INT16" => 2,
        "INT32" => 4,
        "INT64" => 8,
        "INTPTR" | "PTRDIFF" | "SIZE" => options.target.address_bits / 8,
        _ => return None,
    };
    let is_signed = !ty.starts_with('U') && ty != "SIZE";
    let (sign, unsigned) = if is_signed {
        ("signed", "")
    } else {
        ("unsigned", "U")
    };
    let (word, suffix) = match bytes {
        1 => ("char", String::new()),
        2 => ("short", String::new()),
        4 => ("int", unsigned.to_owned()),
        _ => ("long", format!("{unsigned}L")),
    };
    let greatest = u64::MAX >> (64 - 8 * bytes + u32::from(is_signed));
    match property {
        "TYPE" => Some(format!("{sign} {word}")),
        "MAX" => Some(format!("{greatest}{suffix}")),
        _ => None,
    }
}

/// `M_PI` and its kin, as `double`, and with `_F` and `_H` as `float` and `half`.
fn mathematical(name: &str) -> Option<String> {
    let name = name.strip_prefix("M_")?;
    let (name, suffix) = match name.rsplit_once('_') {
        Some((name, "F")) => (name, "f"),
        Some((name, "H")) => (name, "h"),
        _ => (name, ""),
    };
    let value = match name {
        "E" => consts::E,
        "LOG2E" => consts::LOG2_E,
        "LOG10E" => consts::LOG10_E,
        "LN2" => consts::LN_2,
        "LN10" => consts::LN_10,
        "PI" => consts::PI,
        "PI_2" => consts::FRAC_PI_2,
        "PI_4" => consts::FRAC_PI_4,
        "1_PI" => consts::FRAC_1_PI,
        "2_PI" => consts::FRAC_2_PI,
        "2_SQRTPI" => consts::FRAC_2_SQRT_PI,
        "SQRT2" => consts::SQRT_2,
        "SQRT1_2" => consts::FRAC_1_SQRT_2,
        _ => return None,
    };
    Some(format!("{value}{suffix}"))
}

fn fixed(name: &str) -> Option<&'static str> {
    Some(match name {
        "NULL" => "((void *)0)",
        "CL_VERSION_1_0" => "100",
        "CL_VERSION_1_1" => "110",
        "CL_VERSION_1_2" => "120",
        "CL_VERSION_2_0" => "200",
        "CL_VERSION_3_0" => "300",
        "CL_VERSION_3_1" => "310",

        "__SIZEOF_SHORT__" => "2",
        "__SIZEOF_INT__" | "__SIZEOF_FLOAT__" => "4",
        "__SIZEOF_LONG__" | "__SIZEOF_LONG_LONG__" | "__SIZEOF_DOUBLE__" => "8",
        "CHAR_BIT" | "__CHAR_BIT__" => "8",
        "CHAR_MAX" | "SCHAR_MAX" | "__SCHAR_MAX__" => "127",
        "CHAR_MIN" | "SCHAR_MIN" => "(-127 - 1)",
        "UCHAR_MAX" => "255",
        "SHRT_MAX" | "__SHRT_MAX__" => "32767",
        "SHRT_MIN" => "(-32767 - 1)",
        "USHRT_MAX" => "65535",
        "INT_MAX" | "__INT_MAX__" => "2147483647",
        "INT_MIN" => "(-2147483647 - 1)",
        "UINT_MAX" => "0xffffffff",
        "LONG_MAX" | "__LONG_MAX__" => "0x7fffffffffffffffL",
        "LONG_MIN" => "(-0x7fffffffffffffffL - 1)",
        "ULONG_MAX" => "0xffffffffffffffffUL",

        "HALF_RADIX" | "FLT_RADIX" | "DBL_RADIX" => "2",
        "HALF_DIG" => "3",
        "HALF_MANT_DIG" => "11",
        "HALF_MAX_10_EXP" => "+4",
        "HALF_MAX_EXP" => "+16",
        "HALF_MIN_10_EXP" => "-4",
        "HALF_MIN_EXP" => "-13",
        "HALF_MAX" => "0x1.ffcp15h",
        "HALF_MIN" => "0x1.0p-14h",
        "HALF_EPSILON" => "0x1.0p-10h",
        "FLT_DIG" => "6",
        "FLT_MANT_DIG" | "__FLT_MANT_DIG__" => "24",
        "FLT_MAX_10_EXP" => "+38",
        "FLT_MAX_EXP" => "+128",
        "FLT_MIN_10_EXP" => "-37",
        "FLT_MIN_EXP" => "-125",
        "FLT_MAX" | "MAXFLOAT" | "__FLT_MAX__" => "0x1.fffffep127f",
        "FLT_MIN" | "__FLT_MIN__" => "0x1.0p-126f",
        "FLT_EPSILON" | "__FLT_EPSILON__" => "0x1.0p-23f",
        "DBL_DIG" => "15",
        "DBL_MANT_DIG" | "__DBL_MANT_DIG__" => "53",
        "DBL_MAX_10_EXP" => "+308",
        "DBL_MAX_EXP" => "+1024",
        "DBL_MIN_10_EXP" => "-307",
        "DBL_MIN_EXP" => "-1021",
        "DBL_MAX" | "__DBL_MAX__" => "0x1.fffffffffffffp1023",
        "DBL_MIN" | "__DBL_MIN__" => "0x1.0p-1022",
        "DBL_EPSILON" | "__DBL_EPSILON__" => "0x1.0p-52",

        "__STDC__" | "__STDC_HOSTED__" => "1",
        "__STDC_VERSION__" => "199901L",
        "__ORDER_LITTLE_ENDIAN__" => "1234",
        "__ORDER_BIG_ENDIAN__" => "4321",
        // Fixed, so that a source always yields the same program.
        "__DATE__" => "\"Jan  1 1970\"",
        "__TIME__" => "\"00:00:00\"",
        // The dialect is clang's, on which nearly all drivers are built.
        "__clang__" => "1",
        "__clang_major__" => "15",
        "__clang_minor__" | "__clang_patchlevel__" => "0",
        _ => return None,
    })
}
