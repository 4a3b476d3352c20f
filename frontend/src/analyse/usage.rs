//! How a kernel uses its arguments and variables, and the mistakes that show in that.

use super::launch::ALLOCATION_ALIGN;
use super::slice::{Access, Check, Flow, Length, Op, Slice, Step, Table, WindowKind, walk};
use crate::diagnostic::Diagnostic;
use crate::ir::{Effect, ExprId, ExprKind, FunctionId, Sample, Scope, Space, Unit, VariableId};

/// How a kernel uses one parameter.
#[derive(Clone, Debug, Default)]
pub struct ParameterUse {
    /// Whether the kernel is allowed to write through it.
    pub is_writable: bool,
    /// Whether the kernel may write through it.
    pub may_write: bool,
    /// Whether the kernel may read through it.
    pub may_read: bool,
    /// For an image, the types in which its pixels are read or written.
    pub samples: Vec<Sample>,
}

/// Notes what each access may do to its windows, and reports those that write where they cannot.
pub(super) fn note_accesses(
    unit: &Unit,
    kernel: FunctionId,
    slice: &mut Slice,
    flow: &Flow,
    parameters: &mut [ParameterUse],
    is_followed: bool,
) -> Vec<Diagnostic> {
    let steps = std::mem::take(&mut slice.steps);
    let mut errors: Vec<Diagnostic> = Vec::new();
    walk(&steps, &mut |step| match step {
        Step::Check(site, Check::Memory(access)) => {
            // Where pointers are not followed, one that depends on data may point anywhere.
            let error = forbidden_write(unit, kernel, slice, flow, *site, access)
                .filter(|_| is_followed || !flow[access.pointer.window].is_data);
            errors
                .extend(error.filter(|error| errors.iter().all(|known| known.span != error.span)));
            note_access(unit, slice, flow, access);
            if !access.writes || reads_what_it_writes(unit, *site) {
                for object in flow.objects(&flow[access.pointer.window].windows) {
                    if let Length::Argument(position) = slice.windows[object].length {
                        parameters[usize::from(position)].may_read = true;
                    }
                }
            }
        }
        Step::Let(_, Op::Narrow(access, _)) => note_access(
            unit,
            slice,
            flow,
            &Access {
                align: 1,
                ..*access
            },
        ),
        Step::Check(
            _,
            Check::Pixel {
                image,
                sample,
                writes,
                ..
            },
        ) => {
            for window in &flow[*image].windows {
                let window = &mut slice.windows[*window];
                window.is_written |= writes;
                if let Length::Argument(position) = window.length {
                    parameters[usize::from(position)].may_read |= !writes;
                    let samples = &mut parameters[usize::from(position)].samples;
                    samples.extend(Some(*sample).filter(|sample| !samples.contains(sample)));
                }
            }
        }
        _ => {}
    });
    slice.steps = steps;
    // A variable has a window for each call of its function, but the twin may give them one place.
    let mut is_written = vec![false; unit.variables.len()];
    for window in &slice.windows {
        if let Some(object) = window.object {
            is_written[object.0 as usize] |= window.is_written;
        }
    }
    for window in &mut slice.windows {
        if window
            .object
            .is_some_and(|object| is_written[object.0 as usize])
        {
            window.table = None;
        }
        if let Length::Argument(position) = window.length {
            parameters[usize::from(position)].may_write |= window.is_written;
        }
    }
    errors
}

fn reads_what_it_writes(unit: &Unit, site: ExprId) -> bool {
    match &unit[site].kind {
        ExprKind::Assign(..) => false,
        ExprKind::Builtin(builtin, _) => {
            !matches!(builtin.effect, Effect::Pure | Effect::WorkGroup)
        }
        _ => true,
    }
}

fn note_access(unit: &Unit, slice: &mut Slice, flow: &Flow, access: &Access) {
    let direct = &flow[access.pointer.window].windows;
    for object in flow.objects(direct) {
        let window = &mut slice.windows[object];
        window.is_written |= access.writes;
        // A read that straddles two entries of a table gives neither.
        window.table.take_if(|Table { element, .. }| {
            !access.skip.is_multiple_of(element.size()) || access.align < element.size()
        });
        // The back end aligns a variable or a `__local` argument for its widest use, as in `(local
        // float4 *)tile`. It cannot do that for a by-value parameter, which the caller places.
        let is_ours = |id: VariableId| unit[id].scope != Scope::Parameter;
        if window.kind == WindowKind::Local || window.object.is_some_and(is_ours) {
            window.align = window.align.max(access.align.min(ALLOCATION_ALIGN));
        }
    }
}

/// The error for a write that can only go to arguments that are lent for reading.
fn forbidden_write(
    unit: &Unit,
    kernel: FunctionId,
    slice: &Slice,
    flow: &Flow,
    site: ExprId,
    access: &Access,
) -> Option<Diagnostic> {
    let objects = flow.objects(&flow[access.pointer.window].windows);
    let windows = || objects.iter().map(|object| &slice.windows[*object]);
    let is_certain = access.writes
        && windows().all(|window| window.kind == WindowKind::Buffer && !window.is_writable);
    let parameter = &unit[windows().next().filter(|_| is_certain)?.object?];
    let (name, pointee) = (&parameter.name, unit.types.pointee(parameter.ty.ty)?);
    let (quality, help) = match pointee.space {
        Space::Constant => (
            "`__constant`",
            format!("make `{name}` a `__global` pointer"),
        ),
        _ if pointee.is_const => (
            "`const`",
            format!(
                "a cast does not make it writable: remove `const` from `{name}`, or give the option `writable({name})`"
            ),
        ),
        _ if unit.kernels().count() > 1 => (
            "`read_only`",
            format!(
                "`{}` writes it: remove `{name}` from `read_only(…)`, or name it there for single kernels, as in `kernel_name.{name}`",
                unit[kernel].name
            ),
        ),
        _ => (
            "`read_only`",
            format!("remove `{name}` from `read_only(…)`"),
        ),
    };
    Some(
        Diagnostic::error(
            unit[site].span,
            format!("this writes to `{name}`, which is {quality}"),
        )
        .help(help),
    )
}
