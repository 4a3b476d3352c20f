//! A local size that clasp chooses suits any kernel that a power of two would.

use clasp::{Local, Queue, Result, kernel};

#[kernel {
    __kernel void total(__global const int *x, __local int *part, __global int *sum) {
        size_t l = get_local_id(1) * get_local_size(0) + get_local_id(0);
        part[l] = x[get_global_id(1) * get_global_size(0) + get_global_id(0)];
        for (size_t rest = get_local_size(0) * get_local_size(1) / 2; rest > 0; rest /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (l < rest) part[l] += part[l + rest];
        }
        if (l == 0) atomic_add(sum, part[0]);
    }
}]
struct Total;

#[test]
fn a_halving_sum_is_right_over_a_grid_of_any_size() -> Result<()> {
    let queue = Queue::new()?;
    for [width, height] in [[1001, 1], [250, 1], [30, 21], [3, 100]] {
        let (x, mut sum) = (queue.upload(&vec![1; width * height])?, queue.zeros(1)?);
        let part = Local::new(1024);
        Total {
            x: &x,
            part,
            sum: &mut sum,
        }
        .launch(&queue, [width, height])?;
        assert_eq!(queue.download(&sum)?, [(width * height) as i32]);
    }
    Ok(())
}
