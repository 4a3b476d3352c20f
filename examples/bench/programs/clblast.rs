//! CLBlast as a peer, loaded at run time so that the benchmarks build without it.

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

use anyhow::{Result, ensure};
use clasp::Queue;
use libloading::Library;

use super::matmul::gpu::Matrix;

type Handle = *mut c_void;

/// `CLBlastSgemm` of clblast_c.h. Each matrix is a buffer, an offset and a pitch.
#[rustfmt::skip]
type Sgemm = unsafe extern "C" fn(
    c_int, c_int, c_int, usize, usize, usize,
    f32, Handle, usize, usize, Handle, usize, usize,
    f32, Handle, usize, usize,
    *mut Handle, *mut Handle,
) -> c_int;

const ROW_MAJOR: c_int = 101;
const NOT_TRANSPOSED: c_int = 111;

pub struct ClBlast {
    sgemm: Sgemm,
}

impl ClBlast {
    pub fn load() -> Result<Self> {
        let name = match cfg!(target_os = "linux") {
            true => "libclblast.so.1".into(),
            false => libloading::library_filename("clblast"),
        };
        // SAFETY: loading CLBlast runs only its static constructors, and `Sgemm` is the function's
        // type. The library is leaked, so the pointer stays valid.
        let sgemm = unsafe { *Box::leak(Box::new(Library::new(name)?)).get(b"CLBlastSgemm")? };
        Ok(Self { sgemm })
    }

    /// Enqueues `c = a * b`, for square matrices with no padding that only `gpu` uses.
    pub fn multiply(&self, gpu: &Queue, a: &Matrix, b: &Matrix, c: &mut Matrix) -> Result<()> {
        let (n, mut queue) = (a.rows, gpu.as_raw());
        let [a, b, c] = [a, b, c].map(|matrix| matrix.quads.as_raw());
        // SAFETY: the handles are live and of one context, and CLBlast checks the buffers' sizes.
        #[rustfmt::skip]
        let status = unsafe {
            (self.sgemm)(
                ROW_MAJOR, NOT_TRANSPOSED, NOT_TRANSPOSED, n, n, n,
                1.0, a, 0, n, b, 0, n,
                0.0, c, 0, n,
                &mut queue, null_mut(),
            )
        };
        ensure!(status == 0, "CLBlastSgemm failed with status {status}");
        Ok(())
    }
}
