//! Each algorithm at lengths around the sizes of runs, tiles and groups.

use clasp::{DeviceKind, Queue, Result};
use clasp_algorithms::{dot, inclusive_scan, random, sum};

use crate::guards::assert_proved;
use crate::{properties, vector};

/// Calls `check` with each length. Only a GPU gets those that fill three levels of a scan's tree.
pub fn each(check: impl Fn(&Queue, usize) -> Result<()>) -> Result<()> {
    let gpu = Queue::new()?;
    let info = gpu.device().info();
    let large: &[usize] = match info.kind {
        _ if info.platform == "Oclgrind" => &[],
        DeviceKind::Cpu => &[16_385, 130_003],
        _ => &[16_385, 130_003, 3_932_160, 20_000_003],
    };
    let small = [0, 1, 2, 33, 3_840, 7_919];
    assert_proved(&gpu, || {
        small
            .iter()
            .chain(large)
            .try_for_each(|&len| check(&gpu, len))
    })
}

#[test]
fn sums_and_scans() -> Result<()> {
    each(properties::sums::<i32>)
}

/// Rusticl is apt to confuse structs of bytes.
#[test]
fn sums_and_selections_of_bytes() -> Result<()> {
    let gpu = &Queue::new()?;
    properties::selection(gpu, 7_000, |i| (i % 251) as u8)?;
    let mut rng = fastrand::Rng::with_seed(1);
    let (x, y) = (vector(2_000, || rng.u8(..)), vector(2_000, || rng.u8(..)));
    let products = x.iter().zip(&y).map(|(x, &y)| x.wrapping_mul(y));
    assert_eq!(
        dot(gpu, &gpu.upload(&x)?, &gpu.upload(&y)?)?,
        products.fold(0, u8::wrapping_add)
    );
    Ok(())
}

#[test]
fn segments() -> Result<()> {
    each(properties::segments::<u32>)?;
    each(properties::runs_of_keys::<i32>)
}

#[test]
fn extremes() -> Result<()> {
    each(properties::extremes::<f32>)
}

#[test]
fn sorting() -> Result<()> {
    each(properties::sorting::<f32>)?;
    each(|gpu, len| properties::sorting_pairs::<i32, _>(gpu, len, |i| i as u32))?;
    each(properties::greatest::<i32>)
}

#[test]
fn selection() -> Result<()> {
    each(|gpu, len| properties::selection(gpu, len, |i| i as u32))?;
    each(|gpu, len| properties::permutation(gpu, len, |i| [i as u32; 3]))
}

#[test]
fn histograms() -> Result<()> {
    each(|gpu, len| {
        let mut rng = fastrand::Rng::with_seed(len as u64);
        properties::counting(gpu, &vector(len, || rng.u8(..).min(200)), 256)?;
        properties::counting(gpu, &vector(len, || rng.i32(-9..20_000)), 19_000)
    })
}

/// This kernel has the most private memory, of which a CPU has little for a group.
#[test]
fn histograms_of_bytes_between_edges() -> Result<()> {
    each(properties::counting_between::<u8>)
}

#[test]
fn float_sums_are_accurate_and_the_same_on_every_run() -> Result<()> {
    let gpu = Queue::new()?;
    let len = if gpu.device().info().platform == "Oclgrind" {
        10_007
    } else {
        4_000_037
    };
    let (mut x, mut y) = (gpu.scratch::<f32>(len)?, gpu.scratch(len)?);
    // Equal values all round the same way, which is the worst case.
    for is_random in [true, false] {
        if is_random {
            random(&gpu, &mut x, 5)
        } else {
            gpu.fill(&mut x, 0.1)
        }?;
        let mut run = || -> Result<_> {
            inclusive_scan(&gpu, &x, &mut y)?;
            Ok((sum(&gpu, &x)?, dot(&gpu, &x, &x)?, gpu.download(&y)?))
        };
        let (first, second) = (run()?, run()?);
        assert!(first == second);

        let (total, squares, running) = first;
        let is_close = |found: f32, exact: f64| (f64::from(found) - exact).abs() <= 1e-5 * exact;
        let (mut exact, mut exact_squares) = (0.0, 0.0);
        for (x, running) in gpu.download(&x)?.into_iter().map(f64::from).zip(running) {
            (exact, exact_squares) = (exact + x, exact_squares + x * x);
            assert!(is_close(running, exact), "{running} is not {exact}");
        }
        assert!(is_close(total, exact) && is_close(squares, exact_squares));
    }
    Ok(())
}
