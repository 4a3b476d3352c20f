//! What the runtime's `unsafe` code relies on the compiler to reject.

use clasp::{Buffer, Element, Image2d, Image3d, Queue, Result, Slice};

fn views_cannot_trade_their_memory(a: &mut Slice<u8>, b: &mut Slice<u8>) {
    std::mem::swap(a, b);
}

fn images_cannot_trade_their_kind(flat: &mut Image2d, solid: &mut Image3d) {
    std::mem::swap(&mut **flat, &mut **solid);
}

fn a_view_cannot_outlive_its_buffer(x: Buffer<u8>) -> Result<usize> {
    let view = x.slice(..)?;
    drop(x);
    Ok(view.len())
}

fn a_mapping_cannot_leave_its_closure<'a>(gpu: &Queue, x: &'a Slice<u8>) -> Result<&'a [u8]> {
    gpu.map(x, |host| host)
}

fn mapped_memory_cannot_be_written(gpu: &Queue, x: &mut Slice<u8>) -> Result<()> {
    gpu.map(x, |_| gpu.fill(x, 1))?
}

#[derive(Clone, Copy, Element)]
#[repr(C)]
struct Reference(&'static u8);

fn main() {}
