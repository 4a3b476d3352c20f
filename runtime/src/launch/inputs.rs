//! The arguments and the grid of one launch as plain numbers, for the prover and for the driver.

use std::mem::MaybeUninit;
use std::ops::Range;

use clasp_frontend::analyse::{Input, Launch};

use super::argument::Kind;
use super::geometry::Geometry;
use super::parameter::{Parameter, Takes};
use crate::driver::program::Object;
use crate::memory::Region;

/// Each kernel has one, which every launch fills anew, so that none allocates.
pub(crate) struct Inputs {
    /// By parameter.
    pub bound: Vec<Bound>,
    /// The bytes of all by-value arguments, each from the start of a word.
    pub words: Vec<u64>,
    pub geometry: Geometry,
    pub is_aliased: bool,
    /// Whether a buffer starts past the start of its allocation.
    pub has_views: bool,
    /// Whether the `__constant` arguments reach the driver as copies.
    pub copies_constants: bool,
}

/// What is known of one argument.
#[derive(Clone, Copy, Default)]
pub(crate) struct Bound {
    pub object: Object,
    /// The allocation or sampler, if there is one. Unlike its handle, its id is never reused.
    pub id: Option<u64>,
    /// In bytes: where a view starts in its allocation, or a value in [`Inputs::words`].
    pub start: u64,
    /// In bytes.
    pub length: u64,
    pub is_null: bool,
    /// Of an image.
    pub extent: [u64; 3],
}

impl Bound {
    pub fn of(region: Region<'_>) -> Self {
        Bound {
            object: Object(region.raw()),
            id: Some(region.id()),
            start: region.offset() as u64,
            length: region.bytes() as u64,
            ..Bound::default()
        }
    }

    pub fn overlaps(&self, other: &Bound) -> bool {
        let end = (self.start + self.length).min(other.start + other.length);
        self.id.is_some() && self.id == other.id && self.start.max(other.start) < end
    }
}

impl Inputs {
    pub fn new(parameters: &[Parameter]) -> Self {
        let ends = parameters.iter().map(|parameter| match &parameter.takes {
            Takes::Value { words, .. } => words.end,
            _ => 0,
        });
        Inputs {
            bound: vec![Bound::default(); parameters.len()],
            words: vec![0; ends.max().unwrap_or(0)],
            geometry: Geometry::default(),
            is_aliased: false,
            has_views: false,
            copies_constants: false,
        }
    }

    /// Notes an argument that its parameter has accepted.
    #[inline(always)]
    pub fn set(&mut self, position: usize, parameter: &Parameter, given: &Kind<'_>) {
        let nothing = Bound::default();
        self.bound[position] = match (given, &parameter.takes) {
            (Kind::Value(bytes), Takes::Value { words, .. }) => {
                self.store(words.clone(), bytes);
                let start = (words.start * size_of::<u64>()) as u64;
                Bound { start, ..nothing }
            }
            (Kind::Value(_) | Kind::Null, _) => Bound {
                is_null: true,
                ..nothing
            },
            (Kind::Buffer { region, .. }, _) => Bound::of(**region),
            (&Kind::Local { bytes: length }, _) => Bound { length, ..nothing },
            (Kind::Image { image, .. }, _) => Bound {
                extent: image.extent().map(|pixels| pixels as u64),
                ..Bound::of(image.region())
            },
            (Kind::Sampler(sampler), _) => Bound {
                object: Object(sampler.raw()),
                id: Some(sampler.id()),
                ..nothing
            },
        };
    }

    /// Copies a value in. Its padding becomes arbitrary but initialised bytes.
    #[inline]
    fn store(&mut self, words: Range<usize>, bytes: &[MaybeUninit<u8>]) {
        let words = &mut self.words[words];
        assert!(bytes.len() <= size_of_val(words));
        let to = words.as_mut_ptr().cast::<MaybeUninit<u8>>();
        // SAFETY: `to` has room for `bytes`, and the two are borrowed separately.
        let copy = |len| unsafe { to.copy_from_nonoverlapping(bytes.as_ptr(), len) };
        // The usual sizes are spelt out, so that they need no call of `memcpy`.
        match bytes.len() {
            // A whole word is written, since a wider read of a narrow write stalls.
            4 => {
                let mut word = [MaybeUninit::new(0); 8];
                word[..4].copy_from_slice(bytes);
                // SAFETY: `to` has room for a word, since it has room for `bytes`.
                unsafe { to.cast::<[MaybeUninit<u8>; 8]>().write(word) }
            }
            8 => copy(8),
            len => copy(len),
        }
        // Rust has no `freeze`, but the compiler must assume that this wrote every byte.
        #[cfg(not(any(target_arch = "powerpc", target_arch = "powerpc64")))]
        // SAFETY: there is no instruction.
        unsafe {
            std::arch::asm!("/* {0} */", in(reg) to, options(nostack, preserves_flags));
        }
        #[cfg(any(target_arch = "powerpc", target_arch = "powerpc64"))]
        std::hint::black_box(to);
    }

    #[inline]
    fn value(&self, parameter: u16, offset: u32, size: u8) -> u64 {
        let first = self.bound[usize::from(parameter)].start as usize + offset as usize;
        let (word, byte) = (first / 8, first % 8);
        // A member of a packed struct may lie in two words. Host and device are little-endian.
        let next = self.words.get(word + 1).copied().unwrap_or(0);
        let both = u128::from(next) << 64 | u128::from(self.words[word]);
        (both >> (8 * byte) & ((1 << (8 * size)) - 1)) as u64
    }
}

impl Launch for Inputs {
    #[inline(always)]
    fn get(&self, input: Input) -> u64 {
        let bound = |parameter: u16| &self.bound[usize::from(parameter)];
        let geometry = &self.geometry;
        match input {
            Input::Dimensions => geometry.dimensions as u64,
            Input::GlobalSize(axis) => geometry.global[usize::from(axis)],
            Input::LocalSize(axis) => geometry.local[usize::from(axis)],
            Input::GlobalOffset(axis) => geometry.offset[usize::from(axis)],
            Input::Aliased => self.is_aliased.into(),
            Input::Value {
                parameter,
                offset,
                size,
            } => self.value(parameter, offset, size),
            Input::Length(parameter) => bound(parameter).length,
            Input::Start(parameter) => bound(parameter).start,
            Input::IsNull(parameter) => bound(parameter).is_null.into(),
            Input::ImageExtent(parameter, axis) => bound(parameter).extent[usize::from(axis)],
        }
    }
}
