//! Whether a device can hold a kernel at all.
//!
//! Drivers answer these faults with an abort, a crash, or a failed build of the whole program, so
//! a kernel that has one is never shown to them.

use clasp_backend as backend;
use clasp_frontend::analyse::{Analysis, Reach};
use clasp_frontend::diagnostic::Diagnostic;
use clasp_frontend::ir::Space;

use super::Checked;
use crate::{Device, DeviceKind, Error, Result};

/// The most private memory that NVIDIA gives a work-item; other GPUs give less.
const GPU_PRIVATE_BYTES: u64 = 512 << 10;
/// The most work-items that a CPU runs as one vector: 512 bits, at 32 for each.
const VECTOR_ITEMS: u64 = 16;
const GLOBAL_VARIABLES: &str = "__opencl_c_program_scope_global_variables";

pub(crate) fn check_fit(device: &Device, checked: &Checked, analysis: &Analysis) -> Result<()> {
    let (unit, reach, info) = (&checked.unit, &analysis.reach, device.info());
    let missing = backend::missing_type(checked.for_backend(), analysis);
    checked.accept(device, missing.as_slice())?;
    let quirks = device.quirks();
    if let Some(variable) = reach.global_variable
        && quirks.accepts_missing_global_variables
        && !info.supports(GLOBAL_VARIABLES)
    {
        let (span, what) = (unit[variable].span, "a `__global` variable");
        let missing = Diagnostic::missing_extension(span, what, GLOBAL_VARIABLES);
        checked.accept(device, &[missing])?;
    }
    let kernel = &unit[analysis.kernel];
    let types = kernel.parameters.iter().map(|&id| unit[id].ty.ty);
    let within = |what, given: u64, limit: u64, remedy| match given <= limit {
        true => Ok(()),
        false => Err(Error::KernelLimit {
            kernel: kernel.name.clone(),
            what,
            given,
            limit,
            remedy,
        }),
    };
    let pointees = types.filter_map(|ty| unit.types.pointee(ty));
    within(
        "`__constant` arguments".into(),
        pointees.filter(|to| to.space == Space::Constant).count() as u64,
        info.max_constant_args.into(),
        "declare some of them `__global const`",
    )?;
    within(
        "bytes of `__constant` variables".into(),
        if quirks.shares_constant_memory {
            reach.constant_bytes
        } else {
            reach.largest_constant
        },
        info.max_constant_size,
        "pass the data in a `__global const` buffer",
    )?;
    // A GPU's compiler shares memory between temporaries, and reports a kernel that is too large.
    let (private_bytes, most_private_bytes) = match cpu_group_stack(device) {
        Some(stack) if quirks.pads_groups_to_vectors => {
            (frame_bytes(device, analysis), stack / VECTOR_ITEMS)
        }
        Some(stack) => (frame_bytes(device, analysis), stack),
        None => (reach.private_bytes, GPU_PRIVATE_BYTES),
    };
    within(
        "bytes of alignment for the elements of a buffer".into(),
        reach.argument_alignment,
        info.buffer_alignment as u64,
        "lower the type's `aligned` attribute, and pad it instead",
    )?;
    if !quirks.ignores_parameter_limit {
        let entry = backend::entry(unit, checked.target(), analysis, backend::Variant::Guarded);
        within(
            "bytes of parameters, with one pointer of clasp's own".into(),
            entry.parameter_bytes,
            info.max_parameter_size as u64,
            "pass several arrays in one buffer",
        )?;
    }
    within(
        "bytes of private memory for each work-item".into(),
        private_bytes,
        most_private_bytes,
        "move the large arrays to a `__global` buffer",
    )?;
    match reach.local_bytes <= info.local_memory {
        true => Ok(()),
        false => Err(local_memory_error(
            &kernel.name,
            reach.local_bytes,
            info.local_memory,
        )),
    }
}

/// The local memory that the driver takes to align a kernel's objects, and has not set aside for that.
pub(crate) fn local_padding(device: &Device, reach: &Reach) -> u64 {
    // The rest of the driver's 1,024 is left for the variables that the back end adds.
    const PADDED_FOR_FREE: u64 = 1000;
    const ALIGNMENT: u64 = 128;
    match device.quirks().pads_local_objects {
        true => reach.local_objects.saturating_sub(PADDED_FOR_FREE) * ALIGNMENT,
        false => 0,
    }
}

pub(crate) fn local_memory_error(kernel: &str, given: u64, limit: u64) -> Error {
    Error::KernelLimit {
        kernel: kernel.to_owned(),
        what: "bytes of `__local` memory".into(),
        given,
        limit,
        remedy: "make its `__local` arrays and `Local` arguments smaller",
    }
}

/// A bound on the private memory of each work-item, if `device` is a CPU.
pub(crate) fn frame_bytes(device: &Device, analysis: &Analysis) -> u64 {
    match device.quirks().compiler.repeats_loads {
        true => (analysis.frame_bytes).saturating_add(analysis.kept_load_bytes),
        false => analysis.frame_bytes,
    }
}

/// The most work-items whose private memory one group can hold.
pub(crate) fn items_within_private_memory(device: &Device, frame_bytes: u64) -> u64 {
    let stack = cpu_group_stack(device);
    let items = stack.and_then(|stack| stack.checked_div(frame_bytes));
    items.unwrap_or(u64::MAX)
}

/// A CPU driver keeps the private memory of a whole group on the stack of one thread. Half of
/// that is left to the driver, and to what its compiler adds.
fn cpu_group_stack(device: &Device) -> Option<u64> {
    (device.info().kind == DeviceKind::Cpu).then(|| crate::driver::thread_stack() / 2)
}
