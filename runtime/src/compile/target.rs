//! A device as the front end sees it.

use clasp_frontend::options::{Define, Target};
use ocl::ffi;

use crate::{Device, Error, Result};

pub fn of(device: &Device) -> Result<Target> {
    let (info, quirks) = (device.info(), device.quirks());
    // Otherwise the kernel would see other numbers than the proof did.
    if !info.little_endian || cfg!(target_endian = "big") {
        return Err(Error::invalid(
            "prepare",
            format!("clasp needs a little-endian host and device; {device} is not that"),
        ));
    }
    // Lengths, offsets and the record of a fault are `ulong`s in the emitted text.
    let has_longs = ["cles_khr_int64", "__opencl_c_int64"].map(|name| info.supports(name));
    if info.embedded_profile && has_longs == [false; 2] {
        return Err(Error::invalid(
            "prepare",
            format!(
                "clasp needs 64-bit integers, but {device} has the embedded profile without \
                 `cles_khr_int64`. Choose another device with CLASP_DEVICE"
            ),
        ));
    }
    let profile = info
        .embedded_profile
        .then(|| Define::new("__EMBEDDED_PROFILE__", "1"));
    let floats: u64 = device.handle().value(ffi::CL_DEVICE_SINGLE_FP_CONFIG)?;
    Ok(Target {
        address_bits: info.address_bits,
        short_address_bits: if quirks.has_short_pointers {
            32
        } else {
            info.address_bits
        },
        max_parameter_bytes: info.max_parameter_size as u64,
        takes_records_by_value: !quirks.misreads_records_by_value,
        opencl_version: info.version.major * 100 + info.version.minor * 10,
        little_endian: info.little_endian,
        has_subnormals: floats & ffi::CL_FP_DENORM != 0,
        image_support: info.images.is_some(),
        extensions: info.extensions.clone(),
        features: info.c_features.clone(),
        macros: profile.into_iter().collect(),
        any_vendor: false,
        quirks: quirks.compiler,
    })
}
