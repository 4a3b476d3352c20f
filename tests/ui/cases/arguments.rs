use clasp::{Buffer, Image2d, Queue, kernel};

#[kernel {
    __kernel void scale(float a, ulong n, int k, __global const float *x, __global float *y) {}
}]
struct Scale;

fn a_buffer_of_another_type(x: Buffer<i32>, mut y: Buffer<f32>) {
    Scale { a: 1.0, n: 1, k: 1, x: &x, y: &mut y };
}

fn no_buffer_where_one_belongs(mut y: Buffer<f32>, host: &[f32]) {
    Scale { a: 1.0, n: 1, k: 1, x: 7_u64, y: &mut y };
    Scale { a: 1.0, n: 1, k: 1, x: host.as_ptr(), y: &mut y };
    Scale { a: 1.0, n: 1, k: 1, x: host, y: &mut y };
}

fn a_number_of_another_type(x: Buffer<f32>, mut y: Buffer<f32>) {
    Scale { a: 1.0_f64, n: 1_i32, k: 1_usize, x: &x, y: &mut y };
}

fn an_argument_missing_repeated_or_misspelt(x: Buffer<f32>, mut y: Buffer<f32>) {
    Scale { a: 1.0, n: 1, k: 1, y: &mut y };
    Scale { a: 1.0, a: 2.0, n: 1, k: 1, x: &x, y: &mut y };
    Scale { a: 1.0, n: 1, k: 1, xs: &x, y: &mut y };
}

fn a_shared_buffer_for_a_pointer_that_is_not_const(x: Buffer<f32>, y: Buffer<f32>) {
    Scale { a: 1.0, n: 1, k: 1, x: &x, y: &y };
}

fn one_buffer_as_source_and_destination(mut y: Buffer<f32>) {
    Scale { a: 1.0, n: 1, k: 1, x: &y, y: &mut y };
}

#[kernel { __kernel void blur(read_only image2d_t from, write_only image2d_t to) {} }]
struct Blur;

fn one_image_as_source_and_destination(mut image: Image2d) {
    Blur { from: &image, to: &mut image };
}

fn a_buffer_dropped_before_its_launch(queue: Queue, x: Buffer<f32>, mut y: Buffer<f32>) {
    let mut scale = Scale { a: 1.0, n: 1, k: 1, x: &x, y: &mut y };
    drop(x);
    scale.launch(&queue, 1).unwrap();
}

fn a_host_array_used_during_its_transfer(queue: Queue, host: Vec<f32>) {
    let upload = queue.upload_async(host);
    println!("{}", host[0]);
    drop(upload);
}

#[kernel { __kernel void fill(T value, __global T *y) { *y = value; } }]
#[kernel(generic(T = [f32, f64]))]
struct Fill<T>;

fn a_type_that_is_not_listed(mut y: Buffer<i32>) {
    Fill { value: 1_i32, y: &mut y };
}

#[kernel {
    __kernel void forge(ulong address) { *(__global int *)address = 1; }
    __kernel void harmless(__global int *y) { *y = 1; }
}]
mod mixed {}

fn only_a_call_of_launch_is_refused(queue: Queue, mut y: Buffer<i32>) {
    mixed::Forge::prepare(&queue).unwrap();
    mixed::Harmless { y: &mut y }.launch(&queue, 1).unwrap();
    mixed::Forge { address: 0 }.launch(&queue, 1).unwrap();
    unsafe { mixed::Forge { address: 0 }.launch_unchecked(&queue, 1).unwrap() };
}

fn an_unchecked_launch_is_unsafe(queue: Queue) {
    mixed::Forge { address: 0 }.launch_unchecked(&queue, 1).unwrap();
}

fn main() {}
