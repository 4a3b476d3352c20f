#![deny(warnings)]

// A mistake is denied with the crate's other warnings, and advice is not.
#[clasp::kernel {
    kernel void sum(global const int *x, global int *total, int n) {
        int sum, spare;
        for (int i = 0; i < n; i++) sum += x[i];
        *total = sum;
    }
}]
struct Sum;

#[clasp::kernel(r#"
    kernel void show(void) { printf("%d\n", get_global_id(0)); }
    kernel void meant(void) { printf("%d\n", get_global_id(0)); }
"#)]
#[clasp::kernel(allow(meant.format))]
mod printing {}

#[clasp::kernel("kernel void k(void) { int spare; }", allow(unused))]
struct Allowed;

#[clasp::kernel("kernel void k(void) {}", allow(race))]
struct UnknownName;

#[clasp::kernel("kernel void k(void) {}", allow(j.races))]
mod unknown_kernel {}

fn main() {}
