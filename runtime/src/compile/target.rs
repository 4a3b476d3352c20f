//! A device as the front end sees it.

use clasp_frontend::options::{Compiler, Define, Target};

use crate::driver::Brand;
use crate::{Device, Error, Result};

pub fn of(device: &Device) -> Result<Target> {
    let info = device.info();
    // Otherwise the kernel would see other numbers than the proof did.
    if !info.little_endian || cfg!(target_endian = "big") {
        return Err(Error::invalid(
            "prepare",
            format!("clasp needs a little-endian host and device; {device} is not that"),
        ));
    }
    let profile = info
        .embedded_profile
        .then(|| Define::new("__EMBEDDED_PROFILE__", "1"));
    Ok(Target {
        address_bits: info.address_bits,
        opencl_version: info.version.major * 100 + info.version.minor * 10,
        little_endian: info.little_endian,
        image_support: info.images.is_some(),
        extensions: info.extensions.clone(),
        features: info.c_features.clone(),
        macros: profile.into_iter().collect(),
        any_vendor: false,
        compiler: match (info.brand(), info.pocl_on_cpu()) {
            (Brand::Nvidia, _) => Compiler::Nvidia,
            (_, Some(version)) => Compiler::PoclCpu { version },
            _ => Compiler::Other,
        },
    })
}
