//! The user's own operators.

use clasp::{Error, Queue, Result, Uint2};
use clasp_algorithms::{Scalar, define_map, define_reduce, define_scan, define_select};

use crate::lengths::each;
use crate::{Fenced, same, vector};

/// The map `x ↦ scale * x + shift`. Composing such maps is associative, but does not commute.
#[clasp::shared]
#[derive(Debug, PartialEq)]
pub struct Affine {
    pub scale: u32,
    pub shift: u32,
    pub steps: u16,
}

const IDENTITY: Affine = Affine {
    scale: 1,
    shift: 0,
    steps: 0,
};

fn then(a: Affine, b: Affine) -> Affine {
    Affine {
        scale: a.scale.wrapping_mul(b.scale),
        shift: a.shift.wrapping_mul(b.scale).wrapping_add(b.shift),
        steps: a.steps.wrapping_add(b.steps),
    }
}

#[clasp::kernel {
    Affine then(Affine a, Affine b) {
        return (Affine){a.scale * b.scale, a.shift * b.scale + b.shift, a.steps + b.steps};
    }
}]
#[kernel(import(Affine))]
mod affine {}

define_reduce! {
    #[kernel(import(affine))]
    fn compose(x: &Slice<Affine>) -> Affine { return x; }
    combine(a, b) { return then(a, b); }
    identity { return (Affine){1, 0, 0}; }
}

define_scan! {
    #[kernel(import(affine))]
    fn compose_before(pair: &Slice<Uint2>, steps: u16) -> Affine { return (Affine){pair.x, pair.y, steps}; }
    combine(a, b) { return then(a, b); }
    identity { return (Affine){1, 0, 0}; }
    exclusive
}

define_select! {
    #[kernel(import(Affine))]
    fn places_below(x: &Slice<Affine>, limit: &Scalar<u32>) -> u32 { return index; }
    where { return x.shift < limit; }
}

define_map! {
    // These names are also those of the macro's own variables.
    fn mix(len: i32, queue: &Slice<i32>, i: &Scalar<i32>, sum: &mut Slice<i32>, place: &mut Slice<u64>) {
        sum += len * queue + i;
        if (queue > 0) place = index;
    }
}

fn maps(len: usize) -> Vec<Affine> {
    let mut rng = fastrand::Rng::with_seed(len as u64);
    vector(len, || Affine {
        scale: rng.u32(..) | 1,
        shift: rng.u32(..),
        steps: 3,
    })
}

#[test]
fn an_operator_that_does_not_commute_keeps_its_order() -> Result<()> {
    each(|gpu, len| {
        let maps = maps(len);
        let mut results = Fenced::new(gpu, &maps)?;
        let all = maps.iter().copied().fold(IDENTITY, then);
        assert_eq!(compose(gpu, &results.view())?.read(gpu)?, all);

        let pairs = Vec::from_iter(maps.iter().map(|map| Uint2::from([map.scale, map.shift])));
        compose_before(gpu, &gpu.upload(&pairs)?, 3, &mut results.view_mut())?;
        let before = maps.iter().scan(IDENTITY, |all, &map| {
            Some(std::mem::replace(all, then(*all, map)))
        });
        same(results.read(gpu)?, before);
        Ok(())
    })
}

#[test]
fn a_predicate_selects_in_order() -> Result<()> {
    each(|gpu, len| {
        let (maps, limit) = (maps(len), u32::MAX / 3);
        let places = places_below(gpu, &gpu.upload(&maps)?, &Scalar::new(gpu, limit)?)?;
        same(
            gpu.download(&places)?,
            (0..len as u32).filter(|&i| maps[i as usize].shift < limit),
        );
        Ok(())
    })
}

#[test]
fn a_map_reads_and_writes_several_slices() -> Result<()> {
    let gpu = &Queue::new()?;
    let (x, one) = (gpu.upload(&[3, -4, 5])?, Scalar::new(gpu, 1)?);
    let (mut sum, mut place) = (gpu.upload(&[100; 3])?, gpu.upload(&[9; 3])?);
    mix(gpu, 10, &x, &one, &mut sum, &mut place)?;
    assert_eq!(
        (gpu.download(&sum)?, gpu.download(&place)?),
        (vec![131, 61, 151], vec![0, 9, 2])
    );

    let error = mix(gpu, 10, &x, &one, &mut sum, &mut place.slice_mut(1..)?).unwrap_err();
    assert!(matches!(
        error,
        Error::LengthMismatch {
            operation: "mix",
            from: 3,
            to: 2,
            ..
        }
    ));
    Ok(())
}

/// These are also the words that the templates would naturally use.
mod clashing {
    #[clasp::shared]
    pub const TILE: u32 = 2;

    #[clasp::shared]
    pub struct Item {
        pub weight: u32,
    }

    clasp_algorithms::define_select! {
        #[kernel(import(Item, TILE))]
        pub fn heavy(fetch: &Slice<Item>, combine: u32) -> Item { return fetch; }
        where { return fetch.weight > combine * TILE; }
    }
}

#[test]
fn the_users_names_do_not_clash_with_those_of_the_templates() -> Result<()> {
    let gpu = &Queue::new()?;
    let items = gpu.upload(&[6, 7].map(|weight| clashing::Item { weight }))?;
    let heavy = gpu.download(&clashing::heavy(gpu, &items, 3)?)?;
    same(heavy.iter().map(|item| item.weight), [7]);
    Ok(())
}

#[test]
fn a_map_may_return_early() -> Result<()> {
    define_map! {
        fn halve_until_odd(x: &mut Slice<u32>, steps: &mut Slice<u8>) {
            if (x == 0) return;
            for (steps = 0; steps < 32; steps++) {
                if (x % 2) return;
                x /= 2;
            }
        }
    }
    let gpu = &Queue::new()?;
    let (mut x, mut steps) = (gpu.upload(&[0, 7, 40])?, gpu.upload(&[9; 3])?);
    halve_until_odd(gpu, &mut x, &mut steps)?;
    assert_eq!(gpu.download(&x)?, [0, 7, 5]);
    assert_eq!(gpu.download(&steps)?, [9, 0, 3]);
    Ok(())
}

/// These names mean something else in C, or would in the macro's Rust.
mod taken {
    #[clasp::shared]
    pub struct Map {
        pub offset: u32,
    }

    #[clasp::kernel {
        typedef uint u32;
        u32 square(u32 x) { return x * x; }
    }]
    mod helpers {}

    clasp_algorithms::define_map! {
        pub fn double(x: &mut Slice<u32>) { x *= 2; }
    }

    clasp_algorithms::define_map! {
        #[kernel(import(helpers, Map))]
        pub fn square(x: &mut Slice<u32>, map: Map) { x = square(x) + map.offset; }
    }
}

#[test]
fn a_map_may_have_any_name() -> Result<()> {
    let gpu = &Queue::new()?;
    let mut x = gpu.upload(&[1, 3])?;
    taken::double(gpu, &mut x)?;
    taken::square(gpu, &mut x, taken::Map { offset: 1 })?;
    assert_eq!(gpu.download(&x)?, [5, 37]);
    Ok(())
}

#[test]
fn sums_may_be_too_large_for_tiles_or_of_an_odd_size() -> Result<()> {
    #[clasp::shared]
    pub struct Tally {
        pub counts: [u32; 40],
    }

    #[clasp::shared]
    pub struct Bytes {
        pub first: u8,
        pub last: u8,
        pub count: u8,
    }

    define_reduce! {
        #[kernel(import(Tally))]
        fn tally(x: &Slice<u8>) -> Tally { Tally one = {{0}}; one.counts[x % 40] = 1; return one; }
        combine(a, b) { for (int i = 0; i < 40; i++) a.counts[i] += b.counts[i]; return a; }
        identity { return (Tally){{0}}; }
    }

    define_scan! {
        #[kernel(import(Bytes))]
        fn ends(x: &Slice<u8>) -> Bytes { return (Bytes){x, x, 1}; }
        combine(a, b) { return (Bytes){a.first ? a.first : b.first, b.last ? b.last : a.last, a.count + b.count}; }
        identity { return (Bytes){0, 0, 0}; }
    }

    let (gpu, mut rng) = (&Queue::new()?, fastrand::Rng::with_seed(1));
    let data = vector(20_011, || rng.u8(1..));
    let (x, mut results) = (gpu.upload(&data)?, gpu.scratch(data.len())?);
    ends(gpu, &x, &mut results)?;
    let found = gpu.download(&results)?;
    same(
        found.iter().map(|ends| (ends.first, ends.last, ends.count)),
        (1_u32..).zip(&data).map(|(i, &x)| (data[0], x, i as u8)),
    );
    same(
        tally(gpu, &x)?.read(gpu)?.counts,
        (0..40).map(|bin| data.iter().filter(|&x| x % 40 == bin).count() as u32),
    );
    Ok(())
}

#[clasp::shared]
pub struct Tagged {
    pub tag: u8,
    pub value: u32,
}

define_reduce! {
    #[kernel(import(Tagged))]
    fn add_tagged(x: &Slice<Tagged>) -> Tagged { return x; }
    combine(a, b) { return (Tagged){a.tag | b.tag, a.value + b.value}; }
    identity { return (Tagged){0, 0}; }
}

#[test]
fn a_sum_may_start_with_a_byte() -> Result<()> {
    let gpu = &Queue::new()?;
    let x = Vec::from_iter((0..768).map(|value| Tagged {
        tag: 1 << (value % 3),
        value,
    }));
    let total = add_tagged(gpu, &gpu.upload(&x)?)?.read(gpu)?;
    assert_eq!((total.tag, total.value), (7, 767 * 768 / 2));
    Ok(())
}
