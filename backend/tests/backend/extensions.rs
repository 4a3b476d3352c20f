//! Types that a device lacks.

use clasp_backend::missing_type;
use clasp_frontend::options::Options;

use super::with_kernels;

fn without(extension: &str) -> Options {
    let mut options = Options::default();
    options.target.extensions.retain(|name| name != extension);
    options
}

/// What keeps each kernel of `source` from being built.
fn missing_types(source: &str, options: &Options) -> Vec<Option<String>> {
    with_kernels(source, options, false, |source, kernels| {
        let missing = kernels.iter().map(|kernel| missing_type(source, kernel));
        Ok(missing.map(|error| Some(error?.message)).collect())
    })
}

#[test]
fn double_without_fp64_fails_only_the_kernels_that_reach_it() {
    let prelude = "typedef struct { double x; } Wide; constant double third = 0.3;
        float root(float x) { return sqrt((double)x); }
        kernel void narrow(global float *y) { *y = sqrt(2.0) * sizeof(Wide); }";
    for body in [
        "double x;",
        "double4 x; x = fract(x, &x);",
        "convert_double(1);",
        "as_double(1L);",
        "global Wide *p;",
        "float x = third;",
        "root(2);",
    ] {
        let source = format!("{prelude} kernel void wide() {{ {body} }}");
        let error = "`double` needs the extension cl_khr_fp64, which the device lacks";
        assert_eq!(
            missing_types(&source, &without("cl_khr_fp64")),
            [None, Some(error.to_owned())],
            "{body}"
        );
    }
}

#[test]
fn without_fp16_half_is_only_stored() {
    let options = without("cl_khr_fp16");
    let source = "kernel void stores(global half *h) { vstore_half(vload_half(0, h), 1, h); }
        #pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void scalar(global half *h) { h[0] = 1; }
        kernel void vector(global half4 *h) { h[0] = fabs(h[1]); }";
    let error = "a value of type `half` needs the extension cl_khr_fp16, which the device lacks";
    let error = Some(error.to_owned());
    assert_eq!(
        missing_types(source, &options),
        [None, error.clone(), error]
    );
}
