//! What a device is, and its limits.

use std::fmt;

use ocl::ffi;

use crate::Result;
use crate::driver::{DeviceId, query};

/// The kind of processor behind a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// A graphics processor, discrete or integrated.
    Gpu,
    /// A dedicated accelerator.
    Accelerator,
    /// The host's processor.
    Cpu,
    /// Anything else.
    Other,
}

/// A version of OpenCL or of OpenCL C.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    /// The 1 of 1.2.
    pub major: u32,
    /// The 2 of 1.2.
    pub minor: u32,
}

/// A device's names, abilities and limits. Sizes of memory are in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The device's name.
    pub name: String,
    /// Who made it.
    pub vendor: String,
    /// The name of its platform, that is, of its driver.
    pub platform: String,
    /// The platform's full version text.
    pub platform_version: String,
    /// The driver's version text.
    pub driver_version: String,
    /// The kind of processor.
    pub kind: DeviceKind,
    /// The version of OpenCL.
    pub version: Version,
    /// The highest version of OpenCL C that it supports in full.
    pub c_version: Version,
    /// Every version of OpenCL C that it compiles.
    pub c_versions: Vec<Version>,
    /// Its extensions, such as `cl_khr_fp64`.
    pub extensions: Vec<String>,
    /// Its OpenCL C 3.0 features, such as `__opencl_c_fp64`.
    pub c_features: Vec<String>,
    /// Whether it follows the embedded profile, not the full one.
    pub embedded_profile: bool,
    /// The width of its pointers.
    pub address_bits: u32,
    /// Whether it is little-endian.
    pub little_endian: bool,
    /// The number of cores or multiprocessors.
    pub compute_units: u32,
    /// Their highest clock rate, in MHz.
    pub clock_mhz: u32,
    /// The most work-items in a group.
    pub max_work_group_size: usize,
    /// The most work-items along each dimension of a group.
    pub max_work_item_sizes: [usize; 3],
    /// The size of its memory.
    pub global_memory: u64,
    /// The size of its largest buffer or image.
    pub max_allocation: u64,
    /// The `__local` memory of one group.
    pub local_memory: u64,
    /// The size of its largest `__constant` argument.
    pub max_constant_size: u64,
    /// The most `__constant` arguments of a kernel.
    pub max_constant_args: u32,
    /// The most that a kernel's arguments may take together.
    pub max_parameter_size: usize,
    /// What the start of each buffer is aligned to, and so the most that its elements can ask for.
    pub buffer_alignment: usize,
    /// Whether it shares the host's memory, as CPUs and integrated GPUs do.
    pub unified_memory: bool,
    /// Whether a group may wait for one with a lower id, because the device is known to start
    /// groups in order and to keep each running. OpenCL itself does not promise that.
    pub starts_groups_in_order: bool,
    /// The rounds that the loops of a work-item may take in all, if the driver limits them, as
    /// llvmpipe does. A launch that takes more is a fault.
    pub most_loop_rounds: Option<u32>,
    /// Its limits on images; `None` if it has no images.
    pub images: Option<ImageLimits>,
}

/// A device's limits on images, in pixels.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ImageLimits {
    /// The largest 2-D image. The width also holds for 1-D images.
    pub max_2d: [usize; 2],
    /// The largest 3-D image.
    pub max_3d: [usize; 3],
    /// The most layers in an array.
    pub max_layers: usize,
    /// The widest 1-D buffer image.
    pub max_buffer_width: usize,
}

impl DeviceInfo {
    /// Whether the device has this extension or OpenCL C feature.
    pub fn supports(&self, name: &str) -> bool {
        let mut all = self.extensions.iter().chain(&self.c_features);
        all.any(|supported| supported == name)
    }

    pub(super) fn query(device: DeviceId) -> Result<Self> {
        let platform = device.platform()?;
        let flag = |name| device.value::<u32>(name).map(|value| value != 0);
        let version = Version::parse(&device.text(ffi::CL_DEVICE_VERSION)?);
        let c_version = Version::parse(&device.text(ffi::CL_DEVICE_OPENCL_C_VERSION)?);
        let (c_versions, c_features) = language_support(device, version, c_version)?;
        let item_sizes: Vec<usize> = device.list(ffi::CL_DEVICE_MAX_WORK_ITEM_SIZES)?;
        let extensions = device.text(ffi::CL_DEVICE_EXTENSIONS)?;
        let kind = DeviceKind::from_bits(device.value(ffi::CL_DEVICE_TYPE)?);
        let has_images = flag(ffi::CL_DEVICE_IMAGE_SUPPORT)?;
        Ok(Self {
            name: device.text(ffi::CL_DEVICE_NAME)?,
            vendor: device.text(ffi::CL_DEVICE_VENDOR)?,
            platform: platform.text(ffi::CL_PLATFORM_NAME)?,
            platform_version: platform.text(ffi::CL_PLATFORM_VERSION)?,
            driver_version: device.text(ffi::CL_DRIVER_VERSION)?,
            kind,
            version,
            c_version,
            c_versions,
            extensions: extensions.split_whitespace().map(String::from).collect(),
            c_features,
            embedded_profile: device.text(ffi::CL_DEVICE_PROFILE)? == "EMBEDDED_PROFILE",
            address_bits: device.value(ffi::CL_DEVICE_ADDRESS_BITS)?,
            little_endian: flag(ffi::CL_DEVICE_ENDIAN_LITTLE)?,
            compute_units: device.value(ffi::CL_DEVICE_MAX_COMPUTE_UNITS)?,
            clock_mhz: device.value(ffi::CL_DEVICE_MAX_CLOCK_FREQUENCY)?,
            max_work_group_size: device.value(ffi::CL_DEVICE_MAX_WORK_GROUP_SIZE)?,
            max_work_item_sizes: [0, 1, 2].map(|axis| item_sizes.get(axis).copied().unwrap_or(1)),
            global_memory: device.value(ffi::CL_DEVICE_GLOBAL_MEM_SIZE)?,
            max_allocation: device.value(ffi::CL_DEVICE_MAX_MEM_ALLOC_SIZE)?,
            local_memory: device.value(ffi::CL_DEVICE_LOCAL_MEM_SIZE)?,
            max_constant_size: device.value(ffi::CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE)?,
            max_constant_args: device.value(ffi::CL_DEVICE_MAX_CONSTANT_ARGS)?,
            max_parameter_size: device.value(ffi::CL_DEVICE_MAX_PARAMETER_SIZE)?,
            buffer_alignment: device
                .value::<u32>(ffi::CL_DEVICE_MEM_BASE_ADDR_ALIGN)?
                .div_ceil(8) as usize,
            unified_memory: match flag(ffi::CL_DEVICE_HOST_UNIFIED_MEMORY) {
                // OpenCL 2.0 deprecated this query.
                Err(error) if error.driver_code() == Some(ffi::CL_INVALID_VALUE) => {
                    kind == DeviceKind::Cpu
                }
                answer => answer?,
            },
            starts_groups_in_order: false,
            most_loop_rounds: None,
            images: has_images.then(|| ImageLimits::query(device)).transpose()?,
        })
    }
}

/// `cl_name_version` of OpenCL 3.0.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct NameVersion {
    version: u32,
    name: [[u8; 32]; 2],
}

fn language_support(
    device: DeviceId,
    version: Version,
    c_version: Version,
) -> Result<(Vec<Version>, Vec<String>)> {
    const CL_DEVICE_OPENCL_C_ALL_VERSIONS: u32 = 0x1066;
    const CL_DEVICE_OPENCL_C_FEATURES: u32 = 0x106F;

    if version.major < 3 {
        let all = [(1, 0), (1, 1), (1, 2), (2, 0)].map(|(major, minor)| Version { major, minor });
        let versions = all.into_iter().filter(|&known| known <= c_version);
        return Ok((versions.collect(), Vec::new()));
    }
    let unpack = |entry: &NameVersion| Version {
        major: entry.version >> 22,
        minor: (entry.version >> 12) & 0x3ff,
    };
    let name = |entry: &NameVersion| {
        let mut parts = entry.name.as_flattened().split(|&byte| byte == 0);
        query::decode(parts.next().unwrap_or_default())
    };
    let versions = device.list(CL_DEVICE_OPENCL_C_ALL_VERSIONS)?;
    let features = device.list(CL_DEVICE_OPENCL_C_FEATURES)?;
    Ok((
        versions.iter().map(unpack).collect(),
        features.iter().map(name).collect(),
    ))
}

impl ImageLimits {
    fn query(device: DeviceId) -> Result<Self> {
        Ok(Self {
            max_2d: [
                device.value(ffi::CL_DEVICE_IMAGE2D_MAX_WIDTH)?,
                device.value(ffi::CL_DEVICE_IMAGE2D_MAX_HEIGHT)?,
            ],
            max_3d: [
                device.value(ffi::CL_DEVICE_IMAGE3D_MAX_WIDTH)?,
                device.value(ffi::CL_DEVICE_IMAGE3D_MAX_HEIGHT)?,
                device.value(ffi::CL_DEVICE_IMAGE3D_MAX_DEPTH)?,
            ],
            max_layers: device.value(ffi::CL_DEVICE_IMAGE_MAX_ARRAY_SIZE)?,
            max_buffer_width: device.value(ffi::CL_DEVICE_IMAGE_MAX_BUFFER_SIZE)?,
        })
    }
}

impl DeviceKind {
    fn from_bits(bits: ffi::cl_device_type) -> Self {
        let kinds = [
            (ffi::CL_DEVICE_TYPE_GPU, Self::Gpu),
            (ffi::CL_DEVICE_TYPE_ACCELERATOR, Self::Accelerator),
            (ffi::CL_DEVICE_TYPE_CPU, Self::Cpu),
        ];
        let found = kinds.into_iter().find(|(bit, _)| bits & bit != 0);
        found.map_or(Self::Other, |(_, kind)| kind)
    }
}

impl Version {
    /// Reads "OpenCL 3.0 CUDA" or "OpenCL C 1.2". What names no version counts as 1.0.
    fn parse(text: &str) -> Self {
        let version = text.split_whitespace().find_map(|word| {
            let (major, minor) = word.split_once('.')?;
            Some(Self {
                major: major.parse().ok()?,
                minor: minor.parse().ok()?,
            })
        });
        version.unwrap_or(Self { major: 1, minor: 0 })
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}
