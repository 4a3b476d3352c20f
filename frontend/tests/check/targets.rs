//! What depends on the device and the options.

use clasp_frontend::ir::ExprKind;
use clasp_frontend::options::{Options, Standard};

use crate::{errors, run, unit};

fn without(extension: &str) -> Options {
    let mut options = Options::default();
    options.target.extensions.retain(|name| name != extension);
    options
}

#[test]
fn literals_are_single_without_fp64_or_on_request() {
    let flags = "-cl-single-precision-constant".parse().unwrap();
    for options in [
        without("cl_khr_fp64"),
        Options {
            flags,
            ..Options::default()
        },
    ] {
        let unit = unit("float4 twice(float4 v) { return v * 2.0; }", &options);
        assert!(
            unit.exprs
                .iter()
                .any(|expr| matches!(&expr.kind, ExprKind::Float(text) if text == "2.0f"))
        );
    }
}

#[test]
fn addresses_have_the_width_of_the_device() {
    let mut options = Options::default();
    options.target.address_bits = 32;
    let source = "struct S { char c; global int *p; };
        _Static_assert(sizeof(struct S) == 8 && sizeof(size_t) == 4, \"\");
        void f(global int *p) { _Static_assert(sizeof(p - p) + sizeof(get_global_id(0)) == 8, \"\"); }";
    unit(source, &options);
}

#[test]
fn long_long_is_long_with_a_warning() {
    let source = "_Static_assert(sizeof(unsigned long long int) == 8, \"\");";
    let compilation = run(source, &Options::default());
    assert!(compilation.unit.is_some());
    assert!(
        matches!(&compilation.diagnostics[..], [warning] if warning.message.contains("64 bits"))
    );
}

#[test]
fn a_vendors_function_needs_its_extension_once_the_vendor_is_known() {
    let source = "uint f(uint x) { return amd_bitalign(x, x, 7); }";
    let mut options = Options::default();
    unit(source, &options);
    options.target.any_vendor = false;
    assert_eq!(
        errors(source, &options),
        ["`amd_bitalign` needs the extension cl_amd_media_ops, which the device lacks"]
    );
    options.target.extensions.push("cl_amd_media_ops".into());
    unit(source, &options);
}

#[test]
fn version_3_has_generic_pointers_only_with_the_feature() {
    let source = "void f(global int *p) { int *q = p; }";
    let mut options = Options {
        standard: Standard::Cl30,
        ..Options::default()
    };
    unit(source, &options);
    options.target.features.clear();
    assert_eq!(errors(source, &options).len(), 1);
}
