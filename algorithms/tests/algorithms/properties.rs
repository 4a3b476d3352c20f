//! What each algorithm must give, for one type and one length.

use clasp::{Element, Queue, Result};
use clasp_algorithms::*;
use fastrand::Rng;

use crate::{Fenced, Model, same, same_bits, vector};

/// Values that are all different, all alike, few, or in order, depending on the length.
fn keys<T: Model>(len: usize) -> Vec<T> {
    let rng = &mut Rng::with_seed(len as u64);
    let few = vector(if len % 5 == 1 { 1 } else { 7 }, || T::any(rng));
    let mut keys = vector(len, || {
        if len % 5 < 3 && !len.is_multiple_of(5) {
            few[rng.usize(..few.len())]
        } else {
            T::any(rng)
        }
    });
    if len % 5 == 3 {
        keys.sort_by(T::order);
    }
    keys
}

/// Flags that are set often, seldom or never, depending on the length.
pub fn flags(len: usize) -> Vec<u8> {
    let (mut rng, one_in) = (
        Rng::with_seed(len as u64),
        [2, 1, 5000, 40, usize::MAX][len % 7 % 5],
    );
    vector(len, || {
        if rng.usize(..one_in) == 0 {
            rng.u8(1..)
        } else {
            0
        }
    })
}

/// The sums before and after each element, which start anew at each flag.
fn running<T: Model>(x: &[T], heads: &[u8]) -> (Vec<T>, Vec<T>) {
    let mut sum = T::default();
    let step = |(&x, &head): (&T, &u8)| {
        let before = if head == 0 { sum } else { T::default() };
        sum = before.add(x);
        (before, sum)
    };
    x.iter().zip(heads).map(step).unzip()
}

pub fn sums<T: Model>(gpu: &Queue, len: usize) -> Result<()> {
    let rng = &mut Rng::with_seed(len as u64);
    let [x, y] = [(); 2].map(|()| vector(len, || T::summand(rng)));
    let (on_x, mut on_y) = (Fenced::new(gpu, &x)?, Fenced::new(gpu, &y)?);
    let (before, after) = running(&x, &vec![0; len]);
    let total = after.last().copied().unwrap_or_default();
    let products = x.iter().zip(&y).map(|(x, &y)| x.multiply(y));
    let product = products.fold(T::default(), T::add);

    assert_eq!(sum(gpu, &on_x.view())?, total);
    assert_eq!(sum_on_device(gpu, &on_x.view())?.read(gpu)?, total);
    assert_eq!(dot(gpu, &on_x.view(), &on_y.view())?, product);
    assert_eq!(
        dot_on_device(gpu, &on_x.view(), &on_y.view())?.read(gpu)?,
        product
    );
    exclusive_scan(gpu, &on_x.view(), &mut on_y.view_mut())?;
    same(on_y.read(gpu)?, before);

    let mut both = gpu.upload(&x)?;
    let (from, mut to) = both.in_place();
    inclusive_scan(gpu, &from, &mut to)?;
    same(gpu.download(&both)?, after);
    Ok(())
}

pub fn segments<T: Model>(gpu: &Queue, len: usize) -> Result<()> {
    let rng = &mut Rng::with_seed(len as u64);
    let (x, heads) = (vector(len, || T::summand(rng)), flags(len));
    let (on_x, on_heads, mut on_y) = (
        Fenced::new(gpu, &x)?,
        Fenced::new(gpu, &heads)?,
        Fenced::new(gpu, &x)?,
    );
    let (on_x, on_heads) = (&on_x.view(), &on_heads.view());
    let (before, after) = running(&x, &heads);
    let ends = (0..len).filter(|&i| heads.get(i + 1) != Some(&0));

    same(
        gpu.download(&segmented_sum(gpu, on_x, on_heads)?)?,
        ends.map(|i| after[i]),
    );
    segmented_exclusive_scan(gpu, on_x, on_heads, &mut on_y.view_mut())?;
    same(on_y.read(gpu)?, before);
    segmented_inclusive_scan(gpu, on_x, on_heads, &mut on_y.view_mut())?;
    same(on_y.read(gpu)?, after);
    Ok(())
}

pub fn runs_of_keys<K: Model>(gpu: &Queue, len: usize) -> Result<()> {
    let keys = keys::<K>(len);
    let (on_keys, ones) = (Fenced::new(gpu, &keys)?, gpu.upload(&vec![1_u32; len])?);
    let runs = || keys.chunk_by(|a, b| a.bits() == b.bits());

    let (firsts, lengths) = sum_by_key(gpu, &on_keys.view(), &ones)?;
    same_bits(gpu.download(&firsts)?, runs().map(|run| run[0]));
    same(gpu.download(&lengths)?, runs().map(|run| run.len() as u32));
    same_bits(
        gpu.download(&unique(gpu, &on_keys.view())?)?,
        runs().map(|run| run[0]),
    );
    Ok(())
}

pub fn extremes<T: Model>(gpu: &Queue, len: usize) -> Result<()> {
    let x = keys::<T>(len);
    let fenced = Fenced::new(gpu, &x)?;
    let numbers = || (0..len).filter(|&i| x[i].partial_cmp(&x[i]).is_some());
    let only_nans = (len > 0).then_some(0);
    let least = numbers().min_by(|&a, &b| x[a].order(&x[b]));
    let greatest = numbers().min_by(|&a, &b| x[b].order(&x[a]));

    assert_eq!(argmin(gpu, &fenced.view())?, least.or(only_nans));
    assert_eq!(argmax(gpu, &fenced.view())?, greatest.or(only_nans));
    for (found, index) in [
        (min(gpu, &fenced.view())?, least),
        (max(gpu, &fenced.view())?, greatest),
    ] {
        assert_eq!(found.is_some(), len > 0);
        let number = found.filter(|found| found.partial_cmp(found).is_some());
        assert_eq!(number.map(T::bits), index.map(|i| x[i].bits()));
    }
    Ok(())
}

pub fn sorting<K: Model>(gpu: &Queue, len: usize) -> Result<()> {
    let mut keys = keys::<K>(len);
    let mut fenced = Fenced::new(gpu, &keys)?;
    sort_descending(gpu, &mut fenced.view_mut())?;
    keys.sort_by(K::order);
    same_bits(fenced.read(gpu)?, keys.iter().rev().copied());
    sort(gpu, &mut fenced.view_mut())?;
    same_bits(fenced.read(gpu)?, keys);
    Ok(())
}

pub fn sorting_pairs<K: Model, V: Element + PartialEq + std::fmt::Debug>(
    gpu: &Queue,
    len: usize,
    value: fn(usize) -> V,
) -> Result<()> {
    let (keys, values) = (keys::<K>(len), Vec::from_iter((0..len).map(value)));
    for descends in [false, true] {
        let (mut on_keys, mut on_values) = (Fenced::new(gpu, &keys)?, Fenced::new(gpu, &values)?);
        let run = if descends {
            sort_by_key_descending
        } else {
            sort_by_key
        };
        run(gpu, &mut on_keys.view_mut(), &mut on_values.view_mut())?;
        let order = sorted_indices(&keys, descends);
        same_bits(on_keys.read(gpu)?, order.iter().map(|&i| keys[i]));
        same(on_values.read(gpu)?, order.iter().map(|&i| values[i]));
    }
    Ok(())
}

fn sorted_indices<K: Model>(keys: &[K], descends: bool) -> Vec<usize> {
    let mut order = Vec::from_iter(0..keys.len());
    order.sort_by(|&a, &b| {
        if descends {
            keys[b].order(&keys[a])
        } else {
            keys[a].order(&keys[b])
        }
    });
    order
}

pub fn greatest<T: Model>(gpu: &Queue, len: usize) -> Result<()> {
    let x = keys::<T>(len);
    let (fenced, order) = (Fenced::new(gpu, &x)?, sorted_indices(&x, true));
    for k in [0, 10, len + 1] {
        let (values, indices) = top_k(gpu, &fenced.view(), k)?;
        same_bits(gpu.download(&values)?, order.iter().take(k).map(|&i| x[i]));
        same(
            gpu.download(&indices)?,
            order.iter().take(k).map(|&i| i as u32),
        );
    }
    Ok(())
}

pub fn selection<T: Element + PartialEq + std::fmt::Debug>(
    gpu: &Queue,
    len: usize,
    value: fn(usize) -> T,
) -> Result<()> {
    let (x, flags) = (Vec::from_iter((0..len).map(value)), flags(len));
    let (on_x, on_flags) = (Fenced::new(gpu, &x)?, Fenced::new(gpu, &flags)?);
    let (kept, rest): (Vec<_>, Vec<_>) = (0..len).partition(|&i| flags[i] != 0);

    same(
        gpu.download(&select(gpu, &on_x.view(), &on_flags.view())?)?,
        kept.iter().map(|&i| x[i]),
    );
    let (both, count) = partition(gpu, &on_x.view(), &on_flags.view())?;
    same(
        gpu.download(&both)?,
        kept.iter().chain(&rest).map(|&i| x[i]),
    );
    assert_eq!(count, kept.len());
    Ok(())
}

pub fn permutation<T: Element + PartialEq + std::fmt::Debug>(
    gpu: &Queue,
    len: usize,
    value: fn(usize) -> T,
) -> Result<()> {
    let (x, mut indices) = (
        Vec::from_iter((0..len).map(value)),
        Vec::from_iter(0..len as u32),
    );
    Rng::with_seed(1).shuffle(&mut indices);
    let (on_x, on_indices) = (Fenced::new(gpu, &x)?, Fenced::new(gpu, &indices)?);
    let [mut there, mut back] = [
        Fenced::new(gpu, &x)?,
        Fenced::new(gpu, &vec![value(0); len])?,
    ];

    gather(gpu, &on_x.view(), &on_indices.view(), &mut there.view_mut())?;
    same(there.read(gpu)?, indices.iter().map(|&i| x[i as usize]));
    scatter(gpu, &there.view(), &on_indices.view(), &mut back.view_mut())?;
    same(back.read(gpu)?, x);
    Ok(())
}

pub fn counting<T: Model + Integer + TryInto<usize>>(
    gpu: &Queue,
    x: &[T],
    bins: usize,
) -> Result<()> {
    let mut counts = vec![0; bins];
    let places = x.iter().filter_map(|&x| x.try_into().ok());
    places
        .filter(|&bin| bin < bins)
        .for_each(|bin| counts[bin] += 1);
    same(
        gpu.download(&histogram(gpu, &Fenced::new(gpu, x)?.view(), bins)?)?,
        counts,
    );
    Ok(())
}

pub fn counting_between<T: Model>(gpu: &Queue, len: usize) -> Result<()> {
    let (x, mut edges) = (keys::<T>(len), keys::<T>(40));
    edges.retain(|edge| edge.partial_cmp(edge).is_some());
    edges.sort_by(T::order);
    let inside = |pair: &[T]| x.iter().filter(|x| (pair[0]..pair[1]).contains(x)).count() as u32;
    let counts = histogram_between(gpu, &Fenced::new(gpu, &x)?.view(), &edges)?;
    same(gpu.download(&counts)?, edges.windows(2).map(inside));
    Ok(())
}

pub fn sequences<T: Model>(gpu: &Queue, len: usize) -> Result<()> {
    let rng = &mut Rng::with_seed(len as u64);
    let (first, step) = (T::summand(rng), T::summand(rng));
    let mut y = Fenced::new(gpu, &vec![T::default(); len])?;
    iota(gpu, &mut y.view_mut(), first, step)?;
    same(
        y.read(gpu)?,
        std::iter::successors(Some(first), |x| Some(x.add(step))).take(len),
    );
    Ok(())
}
