//! Builds the kernels of a checked source, as one program.

use std::sync::Arc;

use clasp_frontend::analyse::Analysis;
use clasp_frontend::backend;
use clasp_frontend::ir::FunctionId;

use crate::compile::{Checked, check_fit};
use crate::launch::{Analysed, Kernel};
use crate::{Device, Result};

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
    if runnable.is_empty() {
        return Ok(analyses
            .into_iter()
            .filter_map(Result::err)
            .map(Err)
            .collect());
    }
    let text = backend::plain(source.for_backend(), &runnable);
    let program = Arc::new(source.build(device, text)?);

    let mut kernels = Kernels::new();
    for analysis in analyses {
        kernels.push(match analysis {
            Ok((analysis, optional)) => {
                let analysed = Analysed::new(source.clone(), analysis, &optional);
                Ok(Arc::new(Kernel::new(device, &program, analysed)?))
            }
            Err(unfit) => Err(unfit),
        });
    }
    Ok(kernels)
}
