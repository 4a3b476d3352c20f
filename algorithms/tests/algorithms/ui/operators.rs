use clasp_algorithms::{define_map, define_reduce, define_scan, define_select};

define_map! {
    fn writes_an_input(x: &Slice<f32>, y: &mut Slice<f32>) { x = y; }
}

define_map! {
    fn has_no_slice(a: f32) {}
}

define_reduce! {
    fn misspelt(x: &Slice<f32>) -> f32 { return x; }
    combine(a, b) { return fmaxx(a, b); }
    identity { return 0; }
}

define_scan! {
    fn unknown_kind(x: &Slice<i32>) -> i32 { return x; }
    combine(a, b) { return a + b; }
    identity { return 0; }
    exclusiv
}

define_select! {
    fn unknown_name(x: &Slice<i32>, least: i32) -> i32 { return x; }
    where { return x > leest; }
}

fn main() {}
