//! `clasp check`.

use anyhow::Result;
use clasp_frontend::analyse::Analysis;
use clasp_frontend::diagnostic::Diagnostic;
use clasp_frontend::ir::Space;
use clasp_frontend::lint::Lint;

use crate::counted;
use crate::program::{Program, SourceArguments};

pub fn run(arguments: &SourceArguments) -> Result<String> {
    let programs = Program::load_all(arguments)?;
    for program in &programs {
        for kernel in &program.kernels {
            // What a refused kernel writes cannot be known.
            let advice = program
                .refusal(kernel)
                .map_or_else(|| missing_const(program, kernel), |refusal| vec![refusal]);
            for diagnostic in &advice {
                program.warn(kernel, diagnostic);
            }
        }
    }
    let distinct = programs.iter().filter(|program| !program.is_repeated);
    let kernels = distinct.map(|program| program.kernels.len()).sum();
    Ok(format!("ok: {}\n", counted(kernels, "kernel")))
}

fn missing_const(program: &Program, kernel: &Analysis) -> Vec<Diagnostic> {
    let unit = &program.unit;
    let mut advice = Vec::new();
    for (&id, usage) in unit[kernel.kernel]
        .parameters
        .iter()
        .zip(&kernel.parameters)
    {
        let (parameter, name) = (&unit[id], &unit[id].name);
        let is_global = unit
            .types
            .pointee(parameter.ty.ty)
            .is_some_and(|pointee| pointee.space == Space::Global);
        if is_global && usage.is_writable && !usage.may_write {
            let message = format!(
                "`{name}` could point to `const`: kernel `{}` never writes through it",
                program.name(kernel)
            );
            let help = format!(
                "add `const`, or the option `read_only({name})`, and the launcher takes `&Slice` in place of `&mut Slice`"
            );
            advice
                .push(Diagnostic::warning(Lint::MissingConst, parameter.span, message).help(help));
        }
    }
    advice
}
