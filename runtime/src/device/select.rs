//! Finding the devices, and choosing one.

use std::cmp::Reverse;
use std::sync::{Arc, Mutex, Weak};

use ocl::ffi;

use super::{Device, DeviceKind, DeviceState};
use crate::driver::{self, Context, DeviceId, Platform};
use crate::sync::lock;
use crate::{Error, Result};

impl Device {
    /// Every device of every platform, in the drivers' order, but for those that are not available
    /// or do not answer the queries of OpenCL 1.2.
    ///
    /// # Errors
    /// [`Error::NoLibrary`], [`Error::NoPlatform`] or [`Error::NoDevice`], which say what to
    /// install.
    pub fn all() -> Result<Vec<Self>> {
        // Kept for the life of the process, so that a program is built only once per device.
        static DEVICES: Mutex<Vec<Device>> = Mutex::new(Vec::new());
        driver::check_process()?;
        let mut devices = lock(&DEVICES);
        if devices.is_empty() {
            *devices = discover()?;
        }
        Ok(devices.clone())
    }

    /// A GPU on any platform before an accelerator before a CPU, and a discrete GPU before an
    /// integrated one.
    ///
    /// `CLASP_DEVICE` overrides the choice. It is an index into [`Device::all`], or part of a
    /// device's or platform's name, in any case.
    ///
    /// # Errors
    /// Those of [`all`](Self::all), and [`Error::NoSuchDevice`] if `CLASP_DEVICE` matches none.
    pub fn best() -> Result<Self> {
        let devices = Self::all()?;
        let wanted = std::env::var_os("CLASP_DEVICE").unwrap_or_default();
        let wanted = wanted.to_string_lossy();
        let chosen = choose(&devices, wanted.trim());
        chosen.cloned().ok_or_else(|| Error::NoSuchDevice {
            wanted: wanted.into_owned(),
            devices: devices.iter().map(Self::to_string).collect(),
        })
    }

    /// The one `Device` for a device within a context that other code may have made.
    pub(crate) fn within(context: Context, handle: DeviceId) -> Result<Self> {
        static ADOPTED: Mutex<Vec<Weak<DeviceState>>> = Mutex::new(Vec::new());
        let own = Self::all()?;
        let mut adopted = lock(&ADOPTED);
        adopted.retain(|device| device.strong_count() > 0);
        let mut known = own
            .into_iter()
            .chain(adopted.iter().filter_map(Weak::upgrade).map(Self));
        let wanted = (handle, Some(context.raw()));
        if let Some(device) = known
            .find(|device| (device.0.handle, device.0.context.get().map(Context::raw)) == wanted)
        {
            return Ok(device);
        }
        drop(known);
        let device = Self::new(handle)?;
        device.0.context.get_or_init(|| context);
        adopted.push(Arc::downgrade(&device.0));
        Ok(device)
    }
}

fn choose<'a>(devices: &'a [Device], wanted: &str) -> Option<&'a Device> {
    let wanted = wanted.to_lowercase();
    let is_named = |device: &&Device| device.to_string().to_lowercase().contains(&wanted);
    match wanted.parse::<usize>() {
        // Longer numbers are model names, such as 4090.
        Ok(index) if index < 100 => devices.get(index),
        _ => devices
            .iter()
            .filter(is_named)
            .min_by_key(|device| rank(device)),
    }
}

/// Lower is better. Equals keep the drivers' order.
fn rank(device: &Device) -> impl Ord + use<> {
    let info = device.info();
    let kind = match info.kind {
        DeviceKind::Gpu => 0,
        DeviceKind::Accelerator => 1,
        DeviceKind::Cpu => 2,
        DeviceKind::Other => 3,
    };
    let gpu_strength = (kind == 0).then_some((!info.unified_memory, info.compute_units));
    (kind, Reverse(gpu_strength))
}

/// A broken driver or device does not hide the others; its error counts if there are none.
fn discover() -> Result<Vec<Device>> {
    let (mut devices, mut platforms, mut failure) = (Vec::new(), Vec::new(), None);
    let mut skip = |error: Error| {
        tracing::warn!(%error, "skipping an OpenCL platform or device");
        failure.get_or_insert(error);
    };
    for platform in Platform::all()? {
        let handles = platform.text(ffi::CL_PLATFORM_NAME).and_then(|name| {
            platforms.push(name);
            platform.devices()
        });
        for handle in handles.map_err(&mut skip).unwrap_or_default() {
            devices.extend(if_available(handle).map_err(&mut skip).unwrap_or_default());
        }
    }
    if devices.is_empty() {
        return Err(failure.unwrap_or(Error::NoDevice { platforms }));
    }
    Ok(devices)
}

fn if_available(handle: DeviceId) -> Result<Option<Device>> {
    let is_available = handle.value::<u32>(ffi::CL_DEVICE_AVAILABLE)? != 0;
    is_available.then(|| Device::new(handle)).transpose()
}
