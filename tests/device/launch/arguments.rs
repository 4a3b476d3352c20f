use std::thread;

use clasp::{Addressing, ChannelOrder, ChannelType, Filter, Image2d, ImageFormat};
use clasp::{Queue, Result, Sampler, kernel};

use super::{assert_fails, iota, violation};

#[kernel {
    typedef struct { char tag; int len; long step; } Walk;

    __kernel void add(int a, __global const int *x, __global int *y) {
        size_t i = get_global_id(0);
        y[i] = x[i] + a;
    }

    __kernel void shifted(int shift, __global const int *x, __global int *y) {
        int i = get_global_id(0);
        y[i] = x[i + shift];
    }

    __kernel void apart(__global const int *restrict x, __global int *y) {
        y[get_global_id(0)] = x[get_global_id(0)];
    }

    __kernel void biased(__global const int *bias, __global int *y) {
        size_t i = get_global_id(0);
        y[i] = bias ? bias[i] : -1;
    }

    __kernel void trusting(__global const int *bias, __global int *y) {
        y[get_global_id(0)] = bias[get_global_id(0)];
    }

    __kernel void stroll(Walk w, __global long *y) {
        for (int i = 0; i < w.len; i++) y[i] = w.tag + i * w.step;
    }
}]
#[kernel(optional(bias))]
mod kernels {}

use kernels::{Add, Apart, Biased, Shifted, Stroll, Trusting, Walk};

#[kernel {
    __kernel void first_pixel(__read_only image2d_t image, sampler_t sampler, __global int *y) {
        y[0] = read_imagei(image, sampler, (int2)(-5, 0)).x;
    }
}]
struct FirstPixel;

#[test]
fn each_changed_argument_reaches_the_kernel() -> Result<()> {
    let queue = Queue::new()?;
    let (x, mut y) = (queue.upload(&iota(8))?, queue.zeros(8)?);
    for (a, from, to) in [(10, 0, 0), (10, 4, 2), (20, 4, 4), (20, 1, 6)] {
        let (x, mut y) = (x.slice(from..from + 2)?, y.slice_mut(to..to + 2)?);
        Add {
            a,
            x: &x,
            y: &mut y,
        }
        .launch(&queue, 2)?;
    }
    assert_eq!(queue.download(&y)?, [10, 11, 14, 15, 24, 25, 21, 22]);
    Ok(())
}

#[test]
fn a_launch_that_nearly_repeats_the_last_is_judged_and_run_as_itself() -> Result<()> {
    let queue = Queue::new()?;
    let buffers = [queue.upload(&iota(24))?, queue.upload(&iota(48)[24..])?];
    let mut y = queue.zeros(8)?;
    let mut random = fastrand::Rng::with_seed(1);
    let (mut choices, mut failures) = ([0, 0, 4, 0, 3], 0);
    for _ in 0..400 {
        choices[random.usize(..5)] = random.usize(..8);
        let [buffer, start, len, shift, items] = choices;
        let (len, items) = (len + 4, items + 1);
        let x = &buffers[buffer % 2].slice(start..start + len)?;
        if random.u8(..8) == 0 {
            let (shift, x, y) = (0, &buffers[0], &mut y);
            assert!(Shifted { shift, x, y }.verdict(&queue, items)?.is_proved());
        }
        let mut launcher = Shifted {
            shift: shift as i32,
            x,
            y: &mut y,
        };
        let launched = launcher.launch(&queue, items);
        if shift + items > len {
            violation(launched);
            failures += 1;
        } else {
            launched?;
            let expected = &iota(48)[buffer % 2 * 24 + start + shift..][..items];
            assert_eq!(&queue.download(&y)?[..items], expected, "{choices:?}");
        }
    }
    assert!((50..350).contains(&failures), "{failures}");
    Ok(())
}

#[test]
fn a_new_buffer_with_an_old_handle_reaches_the_kernel() -> Result<()> {
    let queue = Queue::new()?;
    for round in 0..20 {
        let (x, mut y) = (queue.upload(&[round; 3])?, queue.zeros(3)?);
        Add {
            a: 1,
            x: &x,
            y: &mut y,
        }
        .launch(&queue, 3)?;
        assert_eq!(queue.download(&y)?, [round + 1; 3]);
        drop((x, y));
        queue.device().trim();
    }
    Ok(())
}

#[test]
fn a_struct_is_passed_and_proved_by_its_members() -> Result<()> {
    let queue = Queue::new()?;
    let mut y = queue.zeros(3)?;
    for step in [10, 1 << 40] {
        let w = Walk {
            tag: 1,
            step,
            len: 3,
        };
        Stroll { w, y: &mut y }.launch(&queue, 1)?;
        assert_eq!(queue.download(&y)?, [1, 1 + step, 1 + 2 * step]);
    }
    let w = Walk {
        tag: 1,
        step: 1,
        len: 4,
    };
    assert_eq!(
        violation(Stroll { w, y: &mut y }.launch(&queue, 1)).index(),
        Some(3)
    );
    Ok(())
}

#[test]
fn none_is_null_and_an_empty_buffer_is_not() -> Result<()> {
    let queue = Queue::new()?;
    let (bias, empty, mut y) = (queue.upload(&[5, 6])?, queue.zeros(0)?, queue.zeros(2)?);
    for (bias, expected) in [(None, [-1, -1]), (Some(&*bias), [5, 6]), (None, [-1, -1])] {
        Biased { bias, y: &mut y }.launch(&queue, 2)?;
        assert_eq!(queue.download(&y)?, expected);
    }
    let bias = Some(&*empty);
    let launched = Biased { bias, y: &mut y }.launch(&queue, 2);
    let found = violation(launched.and_then(|()| queue.finish()));
    assert_eq!((found.argument(), found.length()), (Some("bias"), Some(0)));
    assert!(
        !violation(
            Trusting {
                bias: None,
                y: &mut y
            }
            .launch(&queue, 2)
        )
        .ran()
    );
    Ok(())
}

#[test]
fn aliases_are_an_error_only_for_restrict() -> Result<()> {
    let queue = Queue::new()?;
    let mut data = queue.upload(&iota(4))?;
    let (x, mut y) = data.in_place();
    Add {
        a: 1,
        x: &x,
        y: &mut y,
    }
    .launch(&queue, 4)?;
    let result = Apart { x: &x, y: &mut y }.launch(&queue, 4);
    assert_fails(result, &["`apart`", "`x`", "restrict", "`y`"]);

    let (front, mut back) = (x.slice(..2)?, y.slice_mut(2..)?);
    Apart {
        x: &front,
        y: &mut back,
    }
    .launch(&queue, 2)?;
    assert_eq!(queue.download(&data)?, [1, 2, 1, 2]);
    Ok(())
}

#[test]
fn a_constant_keeps_its_values_while_the_launch_writes_its_memory() -> Result<()> {
    #[kernel {
        __kernel void reverse(__constant int *from, __global int *to) {
            size_t i = get_global_id(0);
            to[i] = -1;
            to[i] = from[get_global_size(0) - 1 - i];
        }
    }]
    struct Reverse;

    let queue = Queue::new()?;
    let mut data = queue.upload(&iota(9))?;
    for expected in [[0, 1, 8, 7, 6, 5, 4, 3, 2], [0, 1, 2, 3, 4, 5, 6, 7, 8]] {
        let mut view = data.slice_mut(2..)?;
        let (from, mut to) = view.in_place();
        Reverse {
            from: &from,
            to: &mut to,
        }
        .launch(&queue, 7)?;
        assert_eq!(queue.download(&data)?, expected);
    }
    Ok(())
}

#[test]
fn an_image_of_the_wrong_format_is_an_error() -> Result<()> {
    let queue = Queue::new()?;
    let sampler = Sampler::new(&queue, Addressing::ClampToEdge, Filter::Nearest)?;
    let mut y = queue.zeros(1)?;
    let normalised = Image2d::new(&queue, ImageFormat::RGBA8, [1, 1])?;
    let result = FirstPixel {
        image: &normalised,
        sampler: &sampler,
        y: &mut y,
    }
    .launch(&queue, 1);
    assert_fails(
        result,
        &["`image`", "read_imagei", "normalised", "read_imagef"],
    );

    let format = ImageFormat::new(ChannelOrder::Rgba, ChannelType::I32);
    let integers = Image2d::upload(&queue, format, [1, 1], &[-7, 0, 0, 0])?;
    FirstPixel {
        image: &integers,
        sampler: &sampler,
        y: &mut y,
    }
    .launch(&queue, 1)?;
    assert_eq!(queue.download(&y)?, [-7]);
    Ok(())
}

#[test]
fn threads_launch_one_kernel_on_one_queue_and_on_several() -> Result<()> {
    let shared = Queue::new()?;
    let work = |a: i32| {
        let own = Queue::new()?;
        let queue = if a % 2 == 0 { &shared } else { &own };
        let len = 3 + a as usize;
        let (mut x, mut y) = (queue.zeros(len)?, queue.zeros(len)?);
        for _ in 0..25 {
            Add {
                a,
                x: &x,
                y: &mut y,
            }
            .launch(queue, len)?;
            Add {
                a,
                x: &y,
                y: &mut x,
            }
            .launch(queue, len)?;
        }
        assert_eq!(queue.download(&x)?, vec![50 * a; len]);
        Ok(())
    };
    thread::scope(|scope| {
        let threads: Vec<_> = (1..=8).map(|a| scope.spawn(move || work(a))).collect();
        threads
            .into_iter()
            .try_for_each(|thread| thread.join().expect("no panic"))
    })
}
