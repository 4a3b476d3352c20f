//! What each parameter of a kernel takes, read from the text that the driver compiles.

use std::sync::Arc;

use clasp_frontend::analyse::Analysis;
use clasp_frontend::ir::{self, ImageAccess, Sample, Space, Type, Unit};

use super::argument::Kind;
use crate::image::ChannelClass;
use crate::{Device, Image};

pub(crate) struct Parameter {
    pub name: String,
    pub takes: Takes,
    /// Whether the buffer or image must be lent mutably.
    pub is_writable: bool,
    pub may_read: bool,
    pub may_write: bool,
    pub is_restrict: bool,
}

pub(crate) enum Takes {
    Value {
        size: usize,
    },
    Buffer {
        align: u64,
        is_constant: bool,
        is_optional: bool,
    },
    Local {
        align: u64,
    },
    Image {
        kind: ir::ImageKind,
        access: ImageAccess,
        samples: Vec<Sample>,
    },
    Sampler,
}

/// The parameters of a kernel, of which those at `optional` may be null.
pub(crate) fn parameters(unit: &Unit, analysis: &Analysis, optional: &[usize]) -> Arc<[Parameter]> {
    let declared = unit[analysis.kernel]
        .parameters
        .iter()
        .zip(&analysis.parameters);
    let parameters = declared.enumerate().map(|(position, (&id, usage))| {
        let variable = &unit[id];
        let mut is_writable = false;
        let takes = match unit.types[variable.ty.ty] {
            Type::Pointer(to) if to.space == Space::Local => Takes::Local {
                align: unit.types.layout(to.ty).align,
            },
            Type::Pointer(to) => {
                is_writable = usage.is_writable;
                Takes::Buffer {
                    align: unit.types.layout(to.ty).align,
                    is_constant: to.space == Space::Constant,
                    is_optional: optional.contains(&position),
                }
            }
            Type::Image(kind, access) => {
                is_writable = access != ImageAccess::ReadOnly;
                let samples = usage.samples.clone();
                Takes::Image {
                    kind,
                    access,
                    samples,
                }
            }
            Type::Sampler => Takes::Sampler,
            _ => Takes::Value {
                size: unit.types.layout(variable.ty.ty).size as usize,
            },
        };
        Parameter {
            name: variable.name.clone(),
            takes,
            is_writable,
            may_read: usage.may_read,
            may_write: usage.may_write && is_writable,
            is_restrict: variable.is_restrict,
        }
    });
    parameters.collect()
}

impl Parameter {
    pub fn is_constant(&self) -> bool {
        matches!(
            self.takes,
            Takes::Buffer {
                is_constant: true,
                ..
            }
        )
    }

    /// Whether `given` may be passed here on `device`. An error continues "argument `x` …".
    #[inline(always)]
    pub fn check(&self, given: &Kind<'_>, device: &Device) -> Result<(), String> {
        match (&self.takes, given) {
            (Takes::Value { size }, Kind::Value(bytes)) if *size == bytes.len() => Ok(()),
            (&Takes::Buffer { align, .. }, &Kind::Buffer { region, is_mutable })
                if is_mutable || !self.is_writable =>
            {
                check_device(region.device(), device)?;
                check_alignment(region.offset() as u64, align)
            }
            (
                Takes::Buffer {
                    is_optional: true, ..
                },
                Kind::Null,
            ) => Ok(()),
            (Takes::Local { .. }, Kind::Local { .. }) => Ok(()),
            (
                Takes::Image {
                    kind,
                    access,
                    samples,
                },
                &Kind::Image { image, is_mutable },
            ) if *kind == image.kind() && (is_mutable || !self.is_writable) => {
                check_device(image.region().device(), device)?;
                image.check_access(*access)?;
                check_format(image, samples)
            }
            (Takes::Sampler, Kind::Sampler(sampler)) => check_device(sampler.device(), device),
            _ => Err(self.mismatch(given)),
        }
    }

    #[cold]
    fn mismatch(&self, given: &Kind<'_>) -> String {
        let reference = |is_mutable| if is_mutable { "&mut " } else { "&" };
        let wanted = match &self.takes {
            Takes::Value { size } => format!("a value of {size} bytes"),
            Takes::Buffer { .. } => format!("a `{}Slice`", reference(self.is_writable)),
            Takes::Local { .. } => "a `Local`".to_owned(),
            Takes::Image { kind, .. } => format!("a `{}{kind:?}`", reference(self.is_writable)),
            Takes::Sampler => "a `&Sampler`".to_owned(),
        };
        let found = match *given {
            Kind::Value(bytes) => format!("a value of {} bytes", bytes.len()),
            Kind::Buffer { is_mutable, .. } => format!("a `{}Slice`", reference(is_mutable)),
            Kind::Null => "null".to_owned(),
            Kind::Local { .. } => "a `Local`".to_owned(),
            Kind::Image { image, is_mutable } => {
                format!("a `{}{:?}`", reference(is_mutable), image.kind())
            }
            Kind::Sampler(_) => "a `&Sampler`".to_owned(),
        };
        format!("is {found}; give {wanted}")
    }
}

#[inline]
fn check_device(owner: &Device, device: &Device) -> Result<(), String> {
    if owner == device {
        return Ok(());
    }
    Err(format!(
        "belongs to another device ({}) than the queue ({}); create it on this queue, or copy it \
         to this device",
        owner.info().name,
        device.info().name,
    ))
}

#[inline]
fn check_alignment(start: u64, align: u64) -> Result<(), String> {
    if start & (align - 1) == 0 {
        return Ok(());
    }
    Err(format!(
        "starts {start} bytes into its buffer, but its elements must be aligned to {align} \
         bytes; start the view at a multiple of that"
    ))
}

fn check_format(image: &Image, samples: &[Sample]) -> Result<(), String> {
    let channel = image.format().channel;
    let holds = match channel.class() {
        ChannelClass::Float => Sample::Float,
        ChannelClass::Signed => Sample::Signed,
        ChannelClass::Unsigned => Sample::Unsigned,
    };
    let describe = |sample| match sample {
        Sample::Float => ("float or normalised", "f"),
        Sample::Signed => ("signed integer", "i"),
        Sample::Unsigned => ("unsigned integer", "ui"),
    };
    let Some(&used) = samples.iter().find(|&&used| used != holds) else {
        return Ok(());
    };
    let ((needed, used), (held, right)) = (describe(used), describe(holds));
    Err(format!(
        "has {held} channels ({channel:?}), but the kernel uses `read_image{used}` or \
         `write_image{used}` on it; give an image with {needed} channels, or use \
         `read_image{right}` and `write_image{right}`"
    ))
}
