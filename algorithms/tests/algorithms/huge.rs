//! More elements than 32 bits can count.

use clasp::{Error, Queue, Result};
use clasp_algorithms::{argmax, histogram, inclusive_scan, iota, max, select, sort, sum};

#[test]
#[ignore = "it takes 8 GiB of device memory"]
fn past_32_bits_a_result_is_right_or_an_error() -> Result<()> {
    let gpu = &Queue::new()?;
    let len = (1 << 32) + 5;
    let (mut x, mut y) = (gpu.zeros::<u8>(len)?, gpu.scratch::<u8>(len)?);
    gpu.write(&mut *x.slice_mut(..1)?, &[1])?;
    gpu.write(&mut *x.slice_mut(len - 2..)?, &[7, 3])?;
    assert_eq!(sum(gpu, &x)?, 11);
    assert_eq!((max(gpu, &x)?, argmax(gpu, &x)?), (Some(7), Some(len - 2)));
    inclusive_scan(gpu, &x, &mut y)?;
    assert_eq!(gpu.download(&*y.slice(len - 3..)?)?, [1, 8, 11]);
    iota(gpu, &mut y, 0, 2)?;
    assert_eq!(gpu.download(&*y.slice(len - 2..)?)?, [6, 8]);

    let refused = [
        select(gpu, &x, &y).map(drop),
        histogram(gpu, &x, 8).map(drop),
        sort(gpu, &mut x),
    ];
    for result in refused {
        assert!(matches!(result, Err(Error::Invalid { .. })), "{result:?}");
    }
    Ok(())
}
