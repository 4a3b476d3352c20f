//! The arguments and the grid of one launch as plain numbers, for the prover and for the driver.

use std::mem::{MaybeUninit, replace};
use std::ops::Range;

use clasp_frontend::analyse::{Input, Launch};

use super::argument::{Kind, Loan};
use super::geometry::Geometry;
use super::parameter::{Parameter, Takes};
use super::sanitizer::ShadowInputs;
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
    /// The largest sub-group's size and their number, where a proof may count on them; else zeros.
    pub sub_groups: [u64; 2],
    pub is_aliased: bool,
    /// Whether a buffer starts past the start of its allocation.
    pub has_views: bool,
    /// Whether the `__constant` arguments reach the driver as copies.
    pub copies_constants: bool,
    /// Stale unless the launch is sanitized.
    pub shadow: ShadowInputs,
}

/// How the arguments of a launch differ from those of the last.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Change {
    /// In by-value arguments at most.
    Values,
    /// Also in which allocations some buffers lie in, which no proof depends on.
    Buffers,
    Any,
}

/// What is known of one argument.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Bound {
    form: Form,
    pub object: Object,
    /// Changes whenever the driver must be told: the id of an allocation, whose handle may be
    /// reused; the handle of a sampler; or how often a value has changed.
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

    /// Copies a value to its place in `words`, and counts a change.
    #[inline(always)]
    fn store(&mut self, words: &mut [u64], bytes: &[MaybeUninit<u8>]) {
        let mut put =
            |at: usize, new: u64| self.id += u64::from(replace(&mut words[at], new) != new);
        let first = self.start as usize / WORD;
        match bytes.len() {
            // The usual sizes are spelt out, so that they need no loop and no call of `memcpy`.
            4 => put(first, word(&bytes[..4])),
            WORD => put(first, word(&bytes[..WORD])),
            _ => (first..)
                .zip(bytes.chunks(WORD))
                .for_each(|(at, part)| put(at, word(part))),
        }
    }

    /// Stands for a copy that is yet to be made, which shares an allocation with no other argument.
    pub fn await_copy(&mut self) {
        (self.object, self.id, self.start) = (Object::default(), 0, 0);
    }

    pub fn overlaps(&self, other: &Bound) -> bool {
        let end = (self.start + self.length).min(other.start + other.length);
        self.id == other.id && self.start.max(other.start) < end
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
            sub_groups: [0; 2],
            is_aliased: false,
            has_views: false,
            copies_constants: false,
            shadow: ShadowInputs::default(),
        }
    }

    /// Notes an argument that its parameter has accepted.
    #[inline]
    pub fn set(&mut self, position: usize, given: &Kind<'_>) {
        let bound = &mut self.bound[position];
        if let Kind::Value(bytes) = given {
            bound.store(&mut self.words, bytes);
        } else if let Some(new) = Bound::of(given) {
            *bound = new;
        }
    }

    /// Notes `arguments`, unless the change is [`Any`](Change::Any). `may_replace` tells whether the
    /// parameter at a position takes a buffer as it took another of the same start and length.
    #[inline]
    pub fn change(
        &mut self,
        arguments: &[Loan<'_>],
        may_replace: impl Fn(usize, Region<'_>) -> bool,
    ) -> Change {
        if self.bound.len() != arguments.len() {
            return Change::Any;
        }
        let mut change = Change::Values;
        for (position, (bound, Loan(given))) in self.bound.iter_mut().zip(arguments).enumerate() {
            if let Kind::Buffer { region, is_mutable } = *given {
                if bound.form != Form::of_reference(is_mutable)
                    || bound.start != region.offset() as u64
                    || bound.length != region.bytes() as u64
                {
                    return Change::Any;
                }
                if bound.id != region.id() {
                    if self.is_aliased || region.is_aliased() || !may_replace(position, *region) {
                        return Change::Any;
                    }
                    (bound.id, bound.object) = (region.id(), Object(region.raw()));
                    change = Change::Buffers;
                }
            } else if let Kind::Value(bytes) = *given
                && bound.form == Form::Value
                && bound.length == bytes.len() as u64
            {
                bound.store(&mut self.words, bytes);
            } else if !bound.is(given) {
                return Change::Any;
            }
        }
        change
    }

    #[inline(always)]
    fn value(&self, parameter: u16, offset: u32, size: u8) -> u64 {
        let first = self.bound[usize::from(parameter)].start as usize + offset as usize;
        let (word, skipped, bits) = (first / WORD, 8 * (first % WORD), 8 * usize::from(size));
        let mut value = self.words[word] >> skipped;
        // A member of a packed struct may lie in two words. Host and device are little-endian.
        if skipped + bits > 64 {
            value |= self.words[word + 1] << (64 - skipped);
        }
        value & u64::MAX >> (64 - bits)
    }
}

/// At most a word of a value, zero-extended. Its padding becomes arbitrary but initialised bytes.
#[inline(always)]
fn word(bytes: &[MaybeUninit<u8>]) -> u64 {
    let mut word = [MaybeUninit::new(0); WORD];
    word[..bytes.len()].copy_from_slice(bytes);
    // SAFETY: the two have one size, and neither need be initialised. It is written as a whole,
    // since a wide read of narrow writes stalls.
    let mut word: MaybeUninit<u64> = unsafe { std::mem::transmute(word) };
    // Rust has no `freeze`, but the compiler must assume that this wrote every byte.
    #[cfg(not(any(target_arch = "powerpc", target_arch = "powerpc64")))]
    // SAFETY: there is no instruction.
    unsafe {
        std::arch::asm!("/* {0} */", in(reg) word.as_mut_ptr(), options(nostack, preserves_flags));
    }
    #[cfg(any(target_arch = "powerpc", target_arch = "powerpc64"))]
    std::hint::black_box(word.as_mut_ptr());
    // SAFETY: see above.
    unsafe { word.assume_init() }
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
            Input::MaxSubGroupSize => self.sub_groups[0],
            Input::SubGroupCount => self.sub_groups[1],
            Input::Aliased => self.is_aliased.into(),
            Input::Value {
                parameter,
                offset,
                size,
            } => self.value(parameter, offset, size),
            Input::Length(parameter) => bound(parameter).length,
            Input::Start(parameter) => bound(parameter).start,
            Input::Allocation(_) if !self.is_aliased => 0,
            Input::Allocation(parameter) => {
                let is_in_it = |other: &Bound| other.object == bound(parameter).object;
                self.bound.iter().position(is_in_it).unwrap_or(0) as u64
            }
            Input::IsNull(parameter) => (bound(parameter).form == Form::Null).into(),
            Input::ImageExtent(parameter, axis) => bound(parameter).extent[usize::from(axis)],
        }
    }
}
