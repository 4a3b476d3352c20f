//! `clasp devices`.

use std::fmt::Write;

use anyhow::Result;
use clasp::{Device, DeviceInfo};

use crate::complain;

pub fn run() -> Result<String> {
    // A wrong `CLASP_DEVICE` is a reason to ask for this list, so it must not prevent it.
    let devices = Device::all()?;
    let best = Device::best()
        .inspect_err(|error| complain(&format!("warning: {error}")))
        .ok();
    let mut text = String::new();
    for (index, device) in devices.iter().enumerate() {
        let mark = if best.as_ref() == Some(device) {
            "  [default]"
        } else {
            ""
        };
        writeln!(text, "{index}: {device}{mark}")?;
        text += &table(&properties(device.info()));
    }
    Ok(text)
}

pub fn table(properties: &[(&str, String)]) -> String {
    let lines = properties.iter();
    lines
        .map(|(label, value)| format!("   {label:16} {value}\n"))
        .collect()
}

pub fn properties(info: &DeviceInfo) -> Vec<(&'static str, String)> {
    let languages: Vec<String> = info.c_versions.iter().map(ToString::to_string).collect();
    let floats = [
        ("half", info.supports("cl_khr_fp16")),
        ("float", true),
        ("double", info.supports("cl_khr_fp64")),
    ];
    let floats: Vec<&str> = floats
        .iter()
        .filter(|(_, supported)| *supported)
        .map(|(name, _)| *name)
        .collect();
    let images = info.images.as_ref().map(|limits| {
        format!(
            "up to {}, or {}",
            extent(&limits.max_2d),
            extent(&limits.max_3d)
        )
    });
    let shared = if info.unified_memory {
        ", shared with the host"
    } else {
        ""
    };
    vec![
        (
            "kind",
            format!(
                "{:?}, {}-bit, by {}",
                info.kind, info.address_bits, info.vendor
            ),
        ),
        (
            "versions",
            format!(
                "OpenCL {}; OpenCL C {}; driver {}",
                info.version,
                languages.join(", "),
                info.driver_version
            ),
        ),
        (
            "compute units",
            format!("{} at {} MHz", info.compute_units, info.clock_mhz),
        ),
        (
            "work-group",
            format!(
                "{} items, within {}",
                info.max_work_group_size,
                extent(&info.max_work_item_sizes)
            ),
        ),
        (
            "global memory",
            format!(
                "{}{shared}; {} in one buffer",
                bytes(info.global_memory),
                bytes(info.max_allocation)
            ),
        ),
        ("local memory", bytes(info.local_memory)),
        (
            "constant memory",
            format!(
                "{}; {} arguments",
                bytes(info.max_constant_size),
                info.max_constant_args
            ),
        ),
        ("images", images.unwrap_or("none".into())),
        ("floating point", floats.join(", ")),
        ("extensions", info.extensions.join(" ")),
    ]
}

fn extent(sizes: &[usize]) -> String {
    sizes
        .iter()
        .map(usize::to_string)
        .collect::<Vec<_>>()
        .join(" × ")
}

fn bytes(count: u64) -> String {
    const UNITS: [&str; 5] = ["B", "KiB", "MiB", "GiB", "TiB"];
    let unit = (count.max(1).ilog2() as usize / 10).min(UNITS.len() - 1);
    let amount = format!("{:.1}", count as f64 / (1_u64 << (10 * unit)) as f64);
    format!("{} {}", amount.trim_end_matches(".0"), UNITS[unit])
}
