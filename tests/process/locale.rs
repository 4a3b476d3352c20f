//! A process whose C library writes one half as `0,5`.

use std::ffi::{CStr, c_char, c_int};
use std::process::Command;

use clasp::{Queue, kernel};

use crate::child::{Child, is_child, scratch};

const LC_ALL: c_int = 6;

unsafe extern "C" {
    fn setlocale(category: c_int, locale: *const c_char) -> *const c_char;
    /// Its first member is the decimal point.
    fn localeconv() -> *const *const c_char;
}

#[kernel { __kernel void store(__global float *out) { *out = VALUE; } }]
#[kernel(specialize(VALUE: f32 = 0.1))]
struct Store;

#[test]
fn specialised_floats_are_exact_under_a_decimal_comma() {
    let locales = scratch();
    if !is_child() {
        let mut compile = Command::new("localedef");
        compile
            .args(["-i", "de_DE", "-f", "ISO-8859-1"])
            .arg(locales.join("de_DE"));
        assert!(
            compile.status().unwrap().success(),
            "install Debian's `locales`"
        );
    }
    let child = Child::new().env("LOCPATH", locales).env("LC_ALL", "de_DE");
    child.run(|| {
        // SAFETY: no other thread uses the locale yet, and both calls give valid pointers.
        let decimal_point = unsafe {
            setlocale(LC_ALL, c"".as_ptr());
            CStr::from_ptr(*localeconv())
        };
        assert_eq!(decimal_point, c",");

        let queue = Queue::new()?;
        let mut out = queue.zeros(1)?;
        for value in [0.1, f32::NAN, f32::NEG_INFINITY, -0.0] {
            Store {
                out: &mut out,
                VALUE: value,
            }
            .launch(&queue, 1)?;
            assert_eq!(queue.download(&out)?[0].to_bits(), value.to_bits());
        }
        Ok(())
    });
}
