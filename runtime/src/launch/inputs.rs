//! The arguments and the grid of one launch as plain numbers, for the prover and for the driver.

use std::mem::MaybeUninit;
use std::ops::Range;

use clasp_frontend::analyse::{Input, Launch};

use super::argument::{Kind, Loan};
use super::geometry::Geometry;
use super::parameter::{Parameter, Takes};
use crate::driver::program::Object;
use crate::memory::Region;

const WORD: usize = size_of::<u64>();

/// Each kernel has one, which its launches overwrite, so that none allocates.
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
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Bound {
    form: Form,
    pub object: Object,
    /// The id of the allocation, whose handle may be reused; the handle of a sampler; or 0.
    pub id: u64,
    /// In bytes: where a view starts in its allocation, or a value in [`Inputs::words`].
    pub start: u64,
    /// In bytes.
    pub length: u64,
    /// Of an image.
    extent: [u64; 3],
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Form {
    #[default]
    Null,
    Value,
    Local,
    Shared,
    Mutable,
}

impl Form {
    #[inline]
    fn of_reference(is_mutable: bool) -> Self {
        match is_mutable {
            true => Form::Mutable,
            false => Form::Shared,
        }
    }
}

impl Bound {
    #[inline]
    pub fn of_memory(region: Region<'_>, is_mutable: bool) -> Self {
        Bound {
            form: Form::of_reference(is_mutable),
            object: Object(region.raw()),
            id: region.id(),
            start: region.offset() as u64,
            length: region.bytes() as u64,
            extent: [0; 3],
        }
    }

    /// `None` for a value, whose place the parameter decides.
    #[inline]
    fn of(given: &Kind<'_>) -> Option<Self> {
        let null = Bound::default();
        Some(match *given {
            Kind::Value(_) => return None,
            Kind::Null => null,
            Kind::Buffer { region, is_mutable } => Bound::of_memory(*region, is_mutable),
            Kind::Local { bytes } => Bound {
                form: Form::Local,
                length: bytes,
                ..null
            },
            Kind::Image { image, is_mutable } => Bound {
                extent: image.extent().map(|pixels| pixels as u64),
                ..Bound::of_memory(image.region(), is_mutable)
            },
            Kind::Sampler(sampler) => Bound {
                form: Form::Shared,
                object: Object(sampler.raw()),
                id: sampler.raw().addr() as u64,
                ..null
            },
        })
    }

    /// Out of line, so that the launches that have only buffers and values stay short.
    #[inline(never)]
    fn is(&self, given: &Kind<'_>) -> bool {
        Bound::of(given) == Some(*self)
    }

    /// Where a value is in [`Inputs::words`].
    #[inline]
    pub fn words(&self) -> Range<usize> {
        let first = self.start as usize / WORD;
        first..first + (self.length as usize).div_ceil(WORD)
    }

    pub fn overlaps(&self, other: &Bound) -> bool {
        let end = (self.start + self.length).min(other.start + other.length);
        self.id != 0 && self.id == other.id && self.start.max(other.start) < end
    }
}

impl Inputs {
    pub fn new(parameters: &[Parameter]) -> Self {
        let mut words = 0;
        let bound = parameters.iter().map(|parameter| {
            let Takes::Value { size } = parameter.takes else {
                return Bound::default();
            };
            let start = (words * WORD) as u64;
            words += size.div_ceil(WORD);
            Bound {
                form: Form::Value,
                start,
                length: size as u64,
                ..Bound::default()
            }
        });
        Inputs {
            bound: bound.collect(),
            words: vec![0; words],
            geometry: Geometry::default(),
            is_aliased: false,
            has_views: false,
            copies_constants: false,
        }
    }

    /// Notes an argument that its parameter has accepted.
    #[inline]
    pub fn set(&mut self, position: usize, given: &Kind<'_>) {
        let bound = &mut self.bound[position];
        if let Kind::Value(bytes) = given {
            store(&mut self.words[bound.words()], bytes);
        } else if let Some(new) = Bound::of(given) {
            *bound = new;
        }
    }

    /// Notes the by-value `arguments`, and tells whether the others are those noted before.
    #[inline]
    pub fn change_values(&mut self, arguments: &[Loan<'_>]) -> bool {
        let mut pairs = self.bound.iter().zip(arguments);
        self.bound.len() == arguments.len()
            && pairs.all(|(bound, Loan(given))| match *given {
                Kind::Value(bytes) => {
                    let fits = bound.form == Form::Value && bound.length == bytes.len() as u64;
                    if fits {
                        store(&mut self.words[bound.words()], bytes);
                    }
                    fits
                }
                Kind::Buffer { region, is_mutable } => {
                    bound.form == Form::of_reference(is_mutable)
                        && bound.id == region.id()
                        && bound.start == region.offset() as u64
                        && bound.length == region.bytes() as u64
                }
                _ => bound.is(given),
            })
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

/// Copies a value in. Its padding becomes arbitrary but initialised bytes.
#[inline]
fn store(words: &mut [u64], bytes: &[MaybeUninit<u8>]) {
    assert!(bytes.len() <= size_of_val(words));
    let to = words.as_mut_ptr().cast::<MaybeUninit<u8>>();
    // SAFETY: `to` has room for `bytes`, and the two are borrowed separately.
    let copy = |len| unsafe { to.copy_from_nonoverlapping(bytes.as_ptr(), len) };
    // The usual sizes are spelt out, so that they need no call of `memcpy`.
    match bytes.len() {
        // A whole word is written, since a wider read of a narrow write stalls.
        4 => {
            let mut word = [MaybeUninit::new(0); WORD];
            word[..4].copy_from_slice(bytes);
            // SAFETY: `to` has room for a word, since it has room for `bytes`.
            unsafe { to.cast::<[MaybeUninit<u8>; WORD]>().write(word) }
        }
        WORD => copy(WORD),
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
            Input::IsNull(parameter) => (bound(parameter).form == Form::Null).into(),
            Input::ImageExtent(parameter, axis) => bound(parameter).extent[usize::from(axis)],
        }
    }
}
