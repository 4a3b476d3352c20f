//! Builds the kernels of a checked source, as one program.

use std::sync::Arc;

use clasp_backend as backend;
use clasp_frontend::analyse::Analysis;
use clasp_frontend::ir::FunctionId;

use crate::compile::{Checked, check_fit};
use crate::driver::Status;
use crate::driver::program::Program;
use crate::launch::{Analysed, Kernel};
use crate::{Device, Error, Result};

/// A kernel to build, with the positions of the pointers that options apply to.
pub struct Request {
    pub kernel: FunctionId,
    pub read_only: Vec<usize>,
    pub optional: Vec<usize>,
}

/// Each kernel, or why this device cannot run it.
pub type Kernels = Vec<Result<Arc<Kernel>>>;

/// A kernel that does not suit the device fails alone. A failure of the driver may pass, so it
/// fails the whole build, which the next call tries again.
pub fn build(
    device: &Device,
    source: &Arc<Checked>,
    requests: Vec<Result<Request>>,
) -> Result<Kernels> {
    let analyse = |request: Result<Request>| {
        let request = request?;
        let analysis = Analysis::new(&source.unit, request.kernel, &request.read_only);
        source.accept(device, &analysis.diagnostics)?;
        check_fit(device, source, &analysis)?;
        Ok((analysis, request.optional))
    };
    let analyses: Vec<Result<_>> = requests.into_iter().map(analyse).collect();
    let runnable: Vec<_> = analyses
        .iter()
        .flatten()
        .map(|(analysis, _)| analysis)
        .collect();
    let mut programs = Vec::new();
    if !runnable.is_empty() {
        build_apart(device, source, &runnable, &mut programs)?;
        if programs.iter().all(Result::is_err) {
            programs[0].clone()?;
        }
    }

    let (mut kernels, mut programs) = (Kernels::new(), programs.into_iter());
    for analysis in analyses {
        let mut program = || programs.next().expect("each runnable kernel has one");
        kernels.push(match analysis.and_then(|found| Ok((found, program()?))) {
            Ok(((analysis, optional), (program, digest))) => {
                let analysed = Analysed::new(source.clone(), analysis, &optional);
                Ok(Arc::new(Kernel::new(device, &program, &digest, analysed)?))
            }
            Err(unfit) => Err(unfit),
        });
    }
    Ok(kernels)
}

/// Adds the program of each kernel, with a digest of its text. They share one, unless the driver's compiler rejects that.
fn build_apart(
    device: &Device,
    source: &Checked,
    kernels: &[&Analysis],
    programs: &mut Vec<Result<(Arc<Program>, String)>>,
) -> Result<()> {
    let text = backend::plain(source.for_backend(), kernels);
    let digest = text.as_ref().map_or(String::new(), |text| {
        format!(
            "{:08x} {}",
            crc32fast::hash(text.code.as_bytes()),
            text.flags
        )
    });
    match source.build(device, text) {
        Ok(program) => programs.extend(vec![Ok((Arc::new(program), digest)); kernels.len()]),
        Err(Error::Build { status, .. }) if is_rejection(status) && kernels.len() > 1 => {
            let (first, second) = kernels.split_at(kernels.len() / 2);
            build_apart(device, source, first, programs)?;
            build_apart(device, source, second, programs)?;
        }
        Err(error @ Error::Build { status, .. }) if is_rejection(status) => {
            programs.push(Err(error))
        }
        Err(error) => return Err(error),
    }
    Ok(())
}

/// Whether a build has failed for its text, rather than for want of memory or the like.
fn is_rejection(status: Status) -> bool {
    status.code() == ocl::ffi::CL_BUILD_PROGRAM_FAILURE
}
