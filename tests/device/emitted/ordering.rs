//! A work-item's accesses happen in its own order, also where a driver vectorises a group.

use clasp::{Grid, Program, Queue, Result};

const ITEMS: usize = 64;

/// Runs `body` on one group in several shapes. Each work-item has the pair `own`, which starts as
/// zeros, and `odd`, which is loaded. `expected` gives what the pair ends as if that is 0, and if 1.
fn check(body: &str, expected: [[i32; 2]; 2]) -> Result<()> {
    let source = format!(
        "void set(int *a, int *b, int first, int value) {{ if (first) *a = value; else *b = value; }}
        int get(int *a, int *b, int first) {{ if (first) return *a; return *b; }}
        void add(global int *to, int value) {{ *to += value; }}
        kernel void test(global int *out, global const int *in, int one, int two) {{
            size_t i = get_global_id(1) * get_local_size(0) + get_global_id(0);
            global int *own = out + 2 * i;
            int odd = in[i] & 1;
            {body}
        }}"
    );
    let queue = Queue::new()?;
    let program = Program::from_source(&queue, &source)?;
    let bits = Vec::from_iter((0..ITEMS).map(|i| (i.count_ones() & 1) as i32));
    let input = queue.upload(&bits)?;
    let expected = Vec::from_iter(bits.iter().flat_map(|&odd| expected[odd as usize]));
    // In a narrow group, the driver unrolls the rows and vectorises the columns.
    for width in [ITEMS, 4] {
        let (shape, mut out) = ([width, ITEMS / width], queue.zeros::<i32>(2 * ITEMS)?);
        let kernel = program.kernel("test")?;
        let kernel = kernel.arg("out", &mut out).arg("in", &input);
        (kernel.arg("one", 1).arg("two", 2)).launch(&queue, Grid::new(shape).local(shape))?;
        assert_eq!(queue.download(&out)?, expected, "{body} in {shape:?}");
    }
    Ok(())
}

#[test]
fn a_load_follows_the_store_before_it() -> Result<()> {
    check("own[0] = 5; own[1] = own[odd];", [[5, 5], [5, 0]])?;
    check("add(own, 5); add(own + 1, own[odd]);", [[5, 5], [5, 0]])?;
    let body = "int x = own[0]; own[odd] = 7; int y = own[1];
        barrier(CLK_GLOBAL_MEM_FENCE); own[0] = x; own[1] = y;";
    check(body, [[0, 0], [0, 7]])
}

#[test]
fn a_store_follows_the_store_before_it() -> Result<()> {
    check("own[0] = 5; own[odd] = 6; own[1] = 7;", [[6, 7], [5, 7]])?;
    let body = "for (int k = 0; k < 2; k++) { own[k] = 5; if (odd && !k) own[k] = 6; }";
    check(body, [[5, 5], [6, 5]])
}

#[test]
fn a_stride_may_be_one_that_only_the_optimiser_finds() -> Result<()> {
    for start in [
        "size_t j = 0; for (size_t k = 0; k < get_global_id(0); k++, j += 2); j += 2 * get_global_id(1) * get_local_size(0);",
        "size_t j = 2 * i * one; odd = in[i * one] & 1;",
        "if (two != 2) return; size_t j = i * two;",
    ] {
        let body = format!("{start} out[j] = 5; out[j + odd] = 6; out[j + 1] = 7;");
        check(&body, [[6, 7], [5, 7]])?;
    }
    Ok(())
}

#[test]
fn local_memory_is_in_order() -> Result<()> {
    let body = "local int tile[128];
        tile[2 * i] = 5; tile[2 * i + odd] = 6; tile[2 * i + 1] = 7;
        barrier(CLK_LOCAL_MEM_FENCE); own[0] = tile[2 * i]; own[1] = tile[2 * i + 1];";
    check(body, [[6, 7], [5, 7]])
}

#[test]
fn small_private_variables_are_in_order() -> Result<()> {
    let body = "int a[2] = {1, 2}; a[odd] = 3; int x = a[0]; a[!odd] += 4;
        own[0] = x + 10 * a[1]; own[1] = a[odd];";
    check(body, [[63, 3], [31, 3]])?;
    let body = "int a = in[i], b = 2; *(odd ? &a : &b) += 4;
        barrier(CLK_LOCAL_MEM_FENCE); own[0] = a; own[1] = b;";
    check(body, [[0, 6], [5, 2]])?;
    let body = "int a[2] = {1, 2}; set(a + 1, a, odd, 5); if (odd) a[1] += 3;
        own[0] = get(a, a + 1, odd) + 10 * a[0]; own[1] = a[1];";
    check(body, [[52, 2], [11, 8]])
}
