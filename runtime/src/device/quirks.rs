//! Where drivers part from the specification, or from each other. No other code asks for a vendor.
//!
//! Each quirk names its symptom, the drivers that have it, and the test that shows it. A driver that
//! clasp has not run on gets the careful choice.

use clasp_frontend::options;

use super::{DeviceInfo, DeviceKind};

/// What clasp must work around on one device.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Quirks {
    /// Calls from several threads corrupt its state, so they take turns.
    /// Oclgrind 21. Test: `model`.
    pub not_thread_safe: bool,
    /// `clFinish` and blocking commands wait only for what has not been flushed yet.
    /// Rusticl 22. Test: `model`.
    pub waits_return_early: bool,
    /// Only its own event tells that a command failed: `clFinish` and later reads succeed. So every
    /// command gets an event, which also keeps Apple's driver from losing fills.
    /// AMD's, and any other may, by the specification. Test: `vendors`.
    pub hides_failed_commands: bool,
    /// A thread that waits helps to run the kernels, on its own stack.
    /// Intel's CPU driver. Test: `threads::a_small_thread_may_wait_for_large_private_arrays`.
    pub runs_kernels_in_waits: bool,
    /// It allocates a buffer at its first use, and aborts if that fails.
    /// PoCL's CPU device. Test: `endurance::memory_that_the_host_refuses_is_an_error`.
    pub aborts_on_lazy_allocation: bool,
    /// A launch may have larger groups than the driver reports for the kernel.
    /// NVIDIA. Test: `launch::grids`.
    pub understates_group_size: bool,
    /// Likewise, but only where it reports the size of a sub-group.
    /// Rusticl 22. Test: `launch::grids`.
    pub reports_sub_group_as_group: bool,
    /// A group may wait for an earlier one, as CUDA's own scan does.
    /// NVIDIA. Test: the scans of `clasp-algorithms`.
    pub starts_groups_in_order: bool,
    /// It aborts if one kernel runs over different grids at once.
    /// PoCL's CPU device before version 5. Test: `overlap`.
    pub aborts_on_mixed_grids: bool,
    /// It compiles on threads of its own, which crash if the process exits meanwhile.
    /// PoCL. Test: `exit`.
    pub compiles_in_background: bool,
    /// To give a binary, it compiles each kernel once more than launches need. A large program is
    /// therefore left to its own cache. PoCL's CPU device. Benchmark: `large`.
    pub compiles_again_for_binary: bool,
    /// Under OpenCL C 1.x it aborts on `wait_group_events`, or lacks the image functions.
    /// PoCL's CPU device from version 5. Test: `images`.
    pub needs_opencl_c_3: bool,
    /// It lists images with one channel of halves, but kernels read and write wrong values there.
    /// PoCL's CPU device before version 7. Test: `images::a_channel_of_halves_is_read_rightly_or_not_offered`.
    pub misreads_single_halves: bool,
    /// Under OpenCL C 2.0 it builds a `__global` variable that it does not support, and crashes.
    /// Rusticl 22. Test: `options`.
    pub accepts_missing_global_variables: bool,
    /// Sizes and offsets of a grid are cut to 32 bits, or it aborts on larger ones.
    /// Intel's GPUs, AMD's, and Rusticl. Test: `vendors::ids_past_32_bits_are_refused`.
    pub has_32_bit_ids: bool,
    /// The limit on `__constant` memory holds for all of a kernel's together, not for each buffer.
    /// NVIDIA and Oclgrind. Test: `launch::limits::each_constant_buffer_has_the_limit_to_itself`.
    pub shares_constant_memory: bool,
    /// Its buffers are less aligned than it reports, though enough for its own vector accesses.
    /// Rusticl 22. Test: `launch::limits::elements_cannot_ask_for_more_alignment_than_buffers_have`.
    pub overstates_alignment: bool,
    /// It runs kernels whose parameters pass the limit that it reports.
    /// PoCL's CPU device and Oclgrind. Test: `launch::many_parameters`.
    pub ignores_parameter_limit: bool,
    /// It crashes on an array in a by-value struct that is indexed by a variable, and misreads the
    /// members that are not aligned.
    /// Rusticl 22. Test: `launch::many_parameters::an_array_by_value_may_be_read_in_a_loop`.
    pub misreads_records_by_value: bool,
    /// However small a group is, its stack holds the private memory of a whole vector of work-items.
    /// Rusticl's llvmpipe. Test: `private_memory::one_large_array_runs_or_is_refused`.
    pub pads_groups_to_vectors: bool,
    /// It reports twice the local memory that a kernel declares, and runs it even above the limit.
    /// llvmpipe 22. Test: `sorting` of `clasp-algorithms`.
    pub counts_local_memory_twice: bool,
    /// It pads each `__local` variable and argument to 128 bytes, with room to do so for 1,024, and
    /// overruns that room. PoCL's CPU device. Test: `launch::limits::a_thousand_local_arrays_cannot_overrun_local_memory`.
    pub pads_local_objects: bool,
    /// Pointers to local and private memory have 32 bits, whatever the others have.
    /// AMD's GPUs. Test: the front end's `local_and_private_pointers_are_short_on_amds_gpus`.
    pub has_short_pointers: bool,
    /// A build in the background holds up launches, or its events tell no true times. So no kernel is
    /// adapted unasked. Oclgrind and Rusticl 22. Test: `adaptation`.
    pub cannot_adapt_unnoticed: bool,
    /// Those of its compiler, which the back end works around.
    pub compiler: options::Quirks,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Driver {
    Amd,
    IntelCpu,
    Nvidia,
    Oclgrind,
    /// PoCL drives GPUs with other code, which counts as unknown.
    PoclCpu,
    Rusticl,
    Unknown,
}

const POCL: &str = "Portable Computing Language";

impl Driver {
    fn of(info: &DeviceInfo) -> Self {
        let is_cpu = info.kind == DeviceKind::Cpu;
        match info.platform.as_str() {
            "AMD Accelerated Parallel Processing" => Self::Amd,
            "Oclgrind" => Self::Oclgrind,
            POCL if is_cpu => Self::PoclCpu,
            "rusticl" => Self::Rusticl,
            name if name.contains("NVIDIA") => Self::Nvidia,
            name if name.contains("Intel") && !name.contains("Graphics") && is_cpu => {
                Self::IntelCpu
            }
            _ => Self::Unknown,
        }
    }
}

impl Quirks {
    pub(super) fn of(info: &DeviceInfo) -> Self {
        use Driver::*;
        let driver = Driver::of(info);
        let major = info.driver_version.split('.').next();
        let version = major.and_then(|major| major.parse().ok()).unwrap_or(0);
        let mut compiler = match driver {
            IntelCpu => options::Quirks::INTEL_CPU,
            Nvidia => options::Quirks::NVIDIA,
            Oclgrind => options::Quirks::OCLGRIND,
            PoclCpu => options::Quirks::pocl_cpu(version),
            Rusticl if info.kind == DeviceKind::Cpu => options::Quirks::LLVMPIPE,
            Rusticl => options::Quirks::RUSTICL,
            _ => options::Quirks::UNKNOWN,
        };
        if driver == PoclCpu && !host_fuses() {
            compiler.fusion = None;
        }
        Self {
            not_thread_safe: driver == Oclgrind,
            waits_return_early: matches!(driver, Rusticl | Unknown),
            hides_failed_commands: matches!(driver, Amd | IntelCpu | Rusticl | Unknown),
            runs_kernels_in_waits: driver == IntelCpu
                || (driver == Unknown && info.kind != DeviceKind::Gpu),
            aborts_on_lazy_allocation: driver == PoclCpu,
            understates_group_size: driver == Nvidia,
            reports_sub_group_as_group: driver == Rusticl,
            starts_groups_in_order: driver == Nvidia,
            aborts_on_mixed_grids: driver == PoclCpu && version < 5,
            compiles_in_background: info.platform == POCL,
            compiles_again_for_binary: driver == PoclCpu,
            needs_opencl_c_3: driver == PoclCpu && version >= 5,
            misreads_single_halves: driver == PoclCpu && version < 7,
            accepts_missing_global_variables: driver == Rusticl,
            has_32_bit_ids: matches!(driver, Amd | Rusticl | Unknown),
            shares_constant_memory: matches!(driver, Nvidia | Oclgrind),
            overstates_alignment: driver == Rusticl,
            ignores_parameter_limit: matches!(driver, Oclgrind | PoclCpu),
            misreads_records_by_value: driver == Rusticl,
            pads_groups_to_vectors: driver == Rusticl && info.kind == DeviceKind::Cpu,
            counts_local_memory_twice: driver == Rusticl && info.kind == DeviceKind::Cpu,
            pads_local_objects: driver == PoclCpu,
            has_short_pointers: driver == Amd && info.kind == DeviceKind::Gpu,
            cannot_adapt_unnoticed: matches!(driver, Oclgrind | Rusticl),
            compiler,
        }
    }
}

/// Whether this processor has an instruction for a fused multiply-add.
fn host_fuses() -> bool {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    return is_x86_feature_detected!("fma");
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    return cfg!(target_arch = "aarch64");
}
