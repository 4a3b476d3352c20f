// The mistakes that crash the C versions of the first example programs.

use clasp::{Buffer, Grid, Queue, kernel};

#[kernel { kernel void forty_two(global int *out) { out[get_global_id(0)] = 42; } }]
struct FortyTwo;

fn forty_two_passes_the_handle_by_value(out: Buffer<i32>) {
    let _ = FortyTwo { out };
}

#[kernel("kernel void hello(global char *text) { text[0] = '\0'; }")]
struct HelloWithNul;

#[kernel("kernel void hello(global char *text) { text[0] = 'H';")]
struct HelloCutShortByAWrongLength;

#[kernel { kernel void floyd(global int *distances, int k) { distances[k] = 0; } }]
struct Floyd;

fn floyd_has_elements_the_size_of_a_pointer(distances: &mut Buffer<i64>) {
    let _ = Floyd { distances, k: 0 };
}

fn floyd_sends_a_scalar_through_a_buffer(distances: &mut Buffer<i32>, k: &Buffer<i32>) {
    let _ = Floyd { distances, k };
}

fn vector_add_casts_a_pointer_to_its_size(items: &i32) {
    let _ = Grid::new(items as *const i32 as *const usize);
}

fn vector_add_reads_into_the_pointer_itself(gpu: &Queue, c: &Buffer<i32>, mut result: *mut i32) {
    let _ = gpu.read(c, &mut result);
}

fn main() {}
