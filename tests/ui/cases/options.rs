use clasp::kernel;

#[kernel]
struct NoSource;

#[kernel("kernel void f() {}", path = "f.cl")]
struct TwoSources;

#[kernel(include_str!("f.cl"))]
struct MacroAsSource;

#[kernel(path = [])]
struct NoFiles;

#[kernel("kernels/f.cl")]
struct PathAsSource;

#[kernel({ kernel void f() {} }, name = "f")]
struct UnquotedBesideOptions;

#[kernel("void f() {}")]
struct NoKernel;

#[kernel("kernel void f() {}")]
fn on_a_function() {}

#[kernel("kernel void f(int n) {}")]
struct WithFields {
    n: i32,
}

#[kernel("kernel void f() {}", readonly(a), std = "C99", options = "-DN=1", include = "dir")]
struct SeveralAtOnce;

#[kernel("kernel void f() {}", name = "f", name = "f", define(N = 1, N = 2))]
struct Repeated;

#[kernel("kernel void f() {} kernel void g() {}")]
struct Ambiguous;

#[kernel("kernel void f() {} kernel void g() {}", name = "h")]
struct UnknownKernel;

#[kernel("kernel void f() {}", name = "f")]
mod name_on_a_module {}

#[kernel("kernel void f(int n, global int *a, local int *l) {}")]
#[kernel(read_only(n, g.a), optional(l), types(Missing = u32))]
mod unknown_names {}

#[kernel("kernel void f(T x) {}", generic(T = [f32]))]
struct Undeclared;

#[kernel("kernel void f(T x) {}")]
struct Unlisted<T>;

#[kernel("kernel void f(T x) {}", generic(T = [usize]), generic(U = []), generic(V = [u8, u8]))]
struct BadLists<T>;

#[kernel("kernel void f() {}", generic(T = [f32]))]
mod generic_without_parameters {}

#[kernel("kernel void f() {}", specialize(A: String = 1), specialize(B: u8 = 256), specialize(C))]
struct BadValues;

#[kernel("kernel void f(int FAST) {}", specialize(FAST: bool = false))]
struct ValueNamedAsAParameter;

#[kernel("kernel void f() {}")]
struct ConstParameter<const N: usize>;

#[kernel("kernel void f() {}")]
#[kernel = "name"]
struct NoList;

#[kernel("kernel void f() {}" name = "f", 16, workgroup(64))]
struct NoOptions;

#[kernel("kernel void f() {}")]
mod without_braces;

#[kernel(path = "/no/such/file.cl")]
struct MissingFile;

#[kernel(path = "kernels/missing.cl")]
struct MissingInPackage;

#[kernel(path = ".")]
struct Directory;

fn main() {
    // This adds no error.
    WithFields { n: 1 }.launch(&clasp::Queue::new().unwrap(), 1);
}
