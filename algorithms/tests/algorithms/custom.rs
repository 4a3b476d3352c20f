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

    let error = mix(gpu, 10, &x, &one, &mut sum, &mut *place.slice_mut(1..)?).unwrap_err();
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
