//! Buffers, views, and the transfers that wait.

use std::ops::Bound;
use std::panic::{AssertUnwindSafe, catch_unwind};

use clasp::{DeviceKind, Double16, Error, Float4, Queue, Rect, Result};

fn counting(len: u32) -> Vec<u32> {
    (0..len).collect()
}

#[test]
fn what_a_kernel_leaves_unwritten_is_zero() -> Result<()> {
    #[clasp::kernel { __kernel void first(__global uint *out) { out[0] = 7; } }]
    struct First;

    let gpu = Queue::new()?;
    // The next buffer of this size may get the same memory.
    drop(gpu.upload(&[u32::MAX; 25])?);
    let mut out = gpu.zeros(25)?;
    First { out: &mut out }.launch(&gpu, 1)?;
    let mut expected = [0; 25];
    expected[0] = 7;
    assert_eq!(gpu.download(&out)?, expected);
    Ok(())
}

#[test]
fn data_survives_a_round_trip() -> Result<()> {
    let gpu = Queue::new()?;
    for len in [0, 1, 3, 1000, 65_537] {
        let mut x = gpu.upload(&counting(len))?;
        assert_eq!((x.len(), x.is_empty()), (len as usize, len == 0));
        assert_eq!(gpu.download(&x)?, counting(len));

        let reversed: Vec<_> = (0..len).rev().collect();
        gpu.write(&mut x, &reversed)?;
        let mut back = counting(len);
        gpu.read(&gpu.duplicate(&x)?, &mut back)?;
        assert_eq!(back, reversed);
    }
    Ok(())
}

#[test]
fn large_transfers_keep_every_byte_at_any_offset() -> Result<()> {
    let gpu = Queue::new()?;
    let data = counting(5_000_011);
    let mut x = gpu.zeros::<u32>(data.len() + 5)?;
    gpu.write(&mut x.slice_mut(3..3 + data.len())?, &data)?;
    let all = gpu.download(&x)?;
    assert!(all[3..3 + data.len()] == data);
    assert_eq!([&all[..3], &all[3 + data.len()..]].concat(), [0; 5]);
    Ok(())
}

#[test]
fn empty_slices_take_every_operation() -> Result<()> {
    let gpu = Queue::new()?;
    let (mut empty, full) = (gpu.zeros::<f32>(0)?, gpu.zeros::<f32>(4)?);
    gpu.fill(&mut empty, 1.0)?;
    gpu.copy(&full.slice(4..)?, &mut empty)?;
    assert_eq!(gpu.map_mut(&mut empty, |items| items.len())?, 0);
    assert!(gpu.download_async(&empty).wait()?.is_empty());
    assert!(gpu.pinned::<f32>(0)?.is_empty());
    Ok(())
}

#[test]
fn reused_memory_is_zeroed() -> Result<()> {
    let gpu = Queue::new()?;
    for len in [1, 7, 4098, 4112] {
        drop(gpu.upload(&vec![0xFF_u8; len])?);
        assert_eq!(gpu.download(&gpu.zeros::<u8>(len)?)?, vec![0; len]);
    }
    Ok(())
}

#[test]
fn views_of_views_add_their_offsets() -> Result<()> {
    let gpu = Queue::new()?;
    let mut x = gpu.upload(&counting(10))?;
    assert_eq!(gpu.download(&x.slice(1..)?.slice(2..=4)?)?, [3, 4, 5]);
    let (mut left, mut right) = x.split_at_mut(3)?;
    gpu.fill(&mut left.slice_mut(1..)?, 77)?;
    let [_, mut middle] = right.split_mut([2, 3])?;
    gpu.copy(&left, &mut middle)?;
    assert_eq!(gpu.download(&x)?, [0, 77, 77, 3, 4, 0, 77, 77, 8, 9]);
    Ok(())
}

#[test]
fn ranges_outside_a_slice_are_errors() -> Result<()> {
    let gpu = Queue::new()?;
    let mut x = gpu.zeros::<u8>(10)?;
    let message = x.slice(4..11).unwrap_err().to_string();
    assert_eq!(
        message,
        "the range 4..11 does not lie within a slice of 10 elements"
    );
    assert!(x.slice(11..).is_err());
    assert!(x.slice((Bound::Included(5), Bound::Excluded(4))).is_err());
    assert!(x.slice(..=usize::MAX).is_err());
    assert!(x.split_at_mut(11).is_err());
    assert!(x.split_mut([5, usize::MAX]).is_err());
    Ok(())
}

#[test]
fn casts_need_whole_aligned_elements() -> Result<()> {
    let gpu = Queue::new()?;
    let mut x = gpu.zeros::<f32>(12)?;
    gpu.fill(&mut x.cast_mut::<u32>()?, 1.5_f32.to_bits())?;
    let vectors = gpu.download(&x.slice(4..)?.cast::<Float4>()?)?;
    assert_eq!(vectors, [Float4::from([1.5; 4]); 2]);
    assert!(matches!(
        x.slice(1..5)?.cast::<Float4>(),
        Err(Error::Cast { offset: 4, .. })
    ));
    assert!(matches!(
        x.slice(..5)?.cast::<Float4>(),
        Err(Error::Cast { bytes: 20, .. })
    ));
    Ok(())
}

#[test]
fn fill_takes_elements_of_any_size_at_any_offset() -> Result<()> {
    fn check<const N: usize>(gpu: &Queue) -> Result<()> {
        let pattern: [u8; N] = std::array::from_fn(|index| index as u8 | 1);
        for start in [0, 1, N] {
            let mut x = gpu.zeros::<u8>(start + 13 * N + 1)?;
            gpu.fill(
                &mut x.slice_mut(start..start + 13 * N)?.cast_mut()?,
                pattern,
            )?;
            let expected = [vec![0; start], pattern.repeat(13), vec![0]].concat();
            assert_eq!(gpu.download(&x)?, expected, "{N} bytes at {start}");
        }
        Ok(())
    }
    let gpu = Queue::new()?;
    [
        check::<1>,
        check::<2>,
        check::<8>,
        check::<12>,
        check::<16>,
        check::<128>,
        check::<256>,
    ]
    .iter()
    .try_for_each(|check| check(&gpu))
}

#[test]
fn overlapping_copies_move_the_old_values() -> Result<()> {
    let gpu = Queue::new()?;
    let mut x = gpu.upload(&counting(6))?;
    let (from, mut to) = x.in_place();
    gpu.copy(&from.slice(..4)?, &mut to.slice_mut(2..)?)?;
    assert_eq!(gpu.download(&x)?, [0, 1, 0, 1, 2, 3]);
    Ok(())
}

#[test]
fn rectangles_work_in_views_at_any_offset() -> Result<()> {
    let gpu = Queue::new()?;
    for offset in 0..7 {
        let mut x = gpu.upload(&counting(offset + 20))?;
        let mut matrix = x.slice_mut(offset as usize..)?;
        let rect = Rect::new(1..5, 2..4, 5);
        let inside = [11, 12, 13, 14, 16, 17, 18, 19].map(|index| index + offset);
        let mut found = [0; 8];
        gpu.read_rect(&matrix, rect.clone(), &mut found)?;
        assert_eq!(found, inside);

        gpu.write_rect(&mut matrix, rect, &inside.map(|index| index + 100))?;
        let changed = |index| {
            if inside.contains(&index) {
                index + 100
            } else {
                index
            }
        };
        assert_eq!(
            gpu.download(&x)?,
            (0..offset + 20).map(changed).collect::<Vec<_>>()
        );
    }
    Ok(())
}

#[test]
fn rectangles_outside_the_matrix_are_errors() -> Result<()> {
    let gpu = Queue::new()?;
    let x = gpu.zeros::<u8>(20)?;
    let outside = [
        Rect::new(4..6, 0..1, 5),
        Rect::new(0..2, 4..5, 5),
        Rect::new(0..2, 0..1, 0),
        Rect::new(0..2, usize::MAX - 1..usize::MAX, usize::MAX),
    ];
    for rect in outside {
        assert!(matches!(
            gpu.read_rect(&x, rect, &mut [0; 2]),
            Err(Error::Invalid { .. })
        ));
    }
    let too_few = gpu.read_rect(&x, Rect::new(0..2, 0..2, 5), &mut [0; 2]);
    assert!(matches!(
        too_few,
        Err(Error::LengthMismatch { from: 4, to: 2, .. })
    ));
    Ok(())
}

#[test]
fn mapping_shows_and_changes_a_view() -> Result<()> {
    let gpu = Queue::new()?;
    let mut x = gpu.upload(&counting(6))?;
    gpu.map_mut(&mut x.slice_mut(1..4)?, <[u32]>::reverse)?;
    assert_eq!(gpu.map(&x.slice(2..)?, <[u32]>::to_vec)?, [2, 1, 4, 5]);
    assert_eq!(gpu.download(&x)?, [0, 3, 2, 1, 4, 5]);

    let wide = gpu.zeros::<Double16>(3)?;
    assert!(gpu.map(&wide, |items| items.as_ptr().is_aligned())?);
    Ok(())
}

#[test]
fn a_panic_while_mapped_leaves_the_buffer_usable() -> Result<()> {
    let gpu = Queue::new()?;
    let mut x = gpu.zeros::<u8>(4)?;
    let give_up = |_: &mut [u8]| std::panic::resume_unwind(Box::new(()));
    assert!(catch_unwind(AssertUnwindSafe(|| gpu.map_mut::<_, ()>(&mut x, give_up))).is_err());
    gpu.fill(&mut x, 9)?;
    assert_eq!(gpu.download(&x)?, [9; 4]);
    Ok(())
}

#[test]
fn aliases_cannot_be_mapped() -> Result<()> {
    let gpu = Queue::new()?;
    let mut x = gpu.zeros::<u32>(4)?;
    let (read, _write) = x.in_place();
    let mapped = gpu.map(&read.slice(1..)?.cast::<u8>()?, |_| ());
    assert!(
        mapped
            .unwrap_err()
            .to_string()
            .contains("could change while it is mapped")
    );
    Ok(())
}

#[test]
fn pinned_arrays_start_zeroed_and_outlive_their_queue() -> Result<()> {
    let gpu = Queue::new()?;
    let mut host = gpu.pinned::<u32>(1000)?;
    assert_eq!(*host, [0; 1000]);
    assert!(gpu.pinned::<Double16>(1)?.as_ptr().is_aligned());
    gpu.read(&gpu.upload(&counting(1000))?, &mut host)?;
    drop(gpu);
    assert_eq!(*host, counting(1000));
    Ok(())
}

#[test]
fn time_counts_only_the_work_inside() -> Result<()> {
    let gpu = Queue::new()?;
    let mut x = gpu.zeros::<u32>(1 << 16)?;
    let mut inner = Default::default();
    let outer = gpu.time(|| {
        inner = gpu.time(|| gpu.fill(&mut x, 1))?;
        gpu.fill(&mut x, 2)
    })?;
    assert!(
        !inner.is_zero() && inner <= outer,
        "{inner:?} within {outer:?}"
    );
    assert!(gpu.time(|| Ok(()))?.is_zero());
    Ok(())
}

#[test]
fn lengths_that_differ_are_named() -> Result<()> {
    let gpu = Queue::new()?;
    let (mut x, y) = (gpu.zeros::<u8>(3)?, gpu.zeros::<u8>(5)?);
    assert_eq!(
        gpu.read(&y, &mut [0; 3]).unwrap_err().to_string(),
        "`read`: the source has 5 elements, but the destination has 3. Slice one to the other's length"
    );
    let others = [
        gpu.write(&mut x, &[0; 5]),
        gpu.copy(&y, &mut x),
        gpu.write_async(&mut x, vec![0; 5]).wait().map(drop),
        gpu.read_async(&y, vec![0; 3]).wait().map(drop),
    ];
    for result in others {
        assert!(matches!(
            result,
            Err(Error::LengthMismatch { from: 5, to: 3, .. })
        ));
    }
    Ok(())
}

#[test]
fn allocations_past_the_maximum_name_it() -> Result<()> {
    let gpu = Queue::new()?;
    let limit = gpu.device().info().max_allocation;
    for len in [limit as usize / 8 + 1, usize::MAX / 8 + 2, usize::MAX] {
        for error in [
            gpu.zeros::<u64>(len).unwrap_err(),
            gpu.pinned::<u64>(len).unwrap_err(),
        ] {
            let message = error.to_string();
            assert!(message.contains(&format!("{len} elements")), "{message}");
            assert!(message.contains(&format!("{limit} bytes")), "{message}");
        }
    }
    assert_eq!(gpu.download(&gpu.zeros::<u64>(1)?)?, [0]);
    Ok(())
}

/// Past 4 GiB on a discrete GPU that has the room, since that is where drivers overflow.
#[test]
fn the_far_end_of_a_large_buffer_takes_every_operation() -> Result<()> {
    let gpu = Queue::new()?;
    let info = gpu.device().info();
    let has_room =
        info.kind == DeviceKind::Gpu && !info.unified_memory && info.max_allocation > 8 << 30;
    let len = if has_room {
        (5_u64 << 30) as usize + 3
    } else {
        1003
    };
    let mut x = gpu.zeros::<u8>(len)?;
    gpu.fill(&mut x, 7)?;
    gpu.fill(&mut x.slice_mut(len - 3..len - 1)?, 8)?;
    gpu.write(&mut x.slice_mut(len - 2..len - 1)?, &[9])?;
    let copy = gpu.duplicate(&x)?;
    assert_eq!(gpu.download(&x.slice(len - 4..)?)?, [7, 8, 9, 7]);
    assert_eq!(
        gpu.download(&copy.slice(len - 4..)?)?,
        [7, 8, 9, 7],
        "the copy"
    );
    drop(x);
    assert_eq!(
        gpu.download(&gpu.zeros::<u8>(len)?.slice(len - 4..)?)?,
        [0; 4]
    );
    Ok(())
}

#[test]
fn scratch_memory_is_zeroed_only_when_it_is_new() -> Result<()> {
    // No other test has a buffer of this size.
    const LEN: usize = 1237;
    let gpu = Queue::new()?;
    let mut first = gpu.scratch::<u16>(LEN)?;
    assert_eq!(gpu.download(&first)?, [0; LEN]);
    gpu.fill(&mut first, 7)?;
    first.truncate(2);
    first.truncate(5);
    assert_eq!(gpu.download(&first)?, [7, 7]);
    drop(first);
    assert_eq!(gpu.download(&gpu.scratch::<u16>(LEN)?)?, [7; LEN]);
    Ok(())
}
