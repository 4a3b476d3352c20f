//! Finds the kernels and parameters that the options name.

use clasp_frontend::binding::Request;
use clasp_frontend::ir::{FunctionId, Space, Unit};
use syn::{Error, Result};

use crate::errors::{Errors, listing};
use crate::kernel::parse::{Arguments, Item, ParameterName};
use crate::kernel::source::Source;

/// A request for each kernel that gets a launcher. `own` are the kernels that are not imported.
pub fn requests(
    item: &Item,
    arguments: &Arguments,
    source: &Source,
    unit: &Unit,
    own: &[FunctionId],
    errors: &mut Errors,
) -> Option<Vec<Request>> {
    let kernels = errors.ok(kernels(item, arguments, source, unit, own))?;
    let mut requests: Vec<Request> = kernels.iter().copied().map(Request::from).collect();
    for request in requests.iter_mut().filter(|it| !own.contains(&it.kernel)) {
        let imported = source.imports.parts().flat_map(|it| &it.library.kernels);
        for options in imported.filter(|it| it.name == unit[request.kernel].name) {
            request.read_only.extend(&options.read_only);
            request.optional.extend(&options.optional);
        }
    }
    let mut buffers = |option, names: &[ParameterName]| -> Vec<(usize, usize)> {
        let found = names
            .iter()
            .map(|name| buffers(option, name, &kernels, unit));
        found
            .filter_map(|found| errors.ok(found))
            .flatten()
            .collect()
    };
    for (kernel, position) in buffers("read_only", &arguments.read_only) {
        requests[kernel].read_only.push(position);
    }
    for (kernel, position) in buffers("optional", &arguments.optional) {
        requests[kernel].optional.push(position);
    }
    Some(requests)
}

fn kernels(
    item: &Item,
    arguments: &Arguments,
    source: &Source,
    unit: &Unit,
    own: &[FunctionId],
) -> Result<Vec<FunctionId>> {
    let all: Vec<FunctionId> = match own.is_empty() || arguments.name.is_some() {
        true => unit.kernels().collect(),
        false => own.to_vec(),
    };
    let names = listing(all.iter().map(|&id| &unit[id].name));
    match (&arguments.name, all.as_slice()) {
        (_, []) if !item.is_module() => Err(Error::new(
            source.span(),
            "this source defines no kernel; mark a function with `__kernel`, or write `mod name {}` for \
             a library",
        )),
        (Some(name), _) if item.is_module() => Err(Error::new(
            name.span(),
            "a module gets a launcher for every kernel; remove `name`, or write `struct Name;`",
        )),
        (Some(name), _) => match all.iter().find(|&&id| unit[id].name == name.value()) {
            Some(&id) => Ok(vec![id]),
            None => {
                let message = format!(
                    "there is no kernel `{}`; the source has {names}",
                    name.value()
                );
                Err(Error::new(name.span(), message))
            }
        },
        (None, [first, _, ..]) if !item.is_module() => {
            let message = format!(
                "the source has several kernels, {names}; choose one with `name = \"{}\"`, or \
                 take them all with `mod name {{}}`",
                unit[*first].name
            );
            Err(Error::new(item.ident.span(), message))
        }
        (None, _) => Ok(all),
    }
}

/// The buffers that `name` means, each as an index into `kernels` and a parameter's position.
fn buffers(
    option: &str,
    name: &ParameterName,
    kernels: &[FunctionId],
    unit: &Unit,
) -> Result<Vec<(usize, usize)>> {
    let is_meant = |id: FunctionId| name.kernel.as_ref().is_none_or(|k| *k == unit[id].name);
    if let Some(kernel) = &name.kernel
        && !kernels.iter().any(|&id| is_meant(id))
    {
        let known = listing(kernels.iter().map(|&id| &unit[id].name));
        let message =
            format!("there is no launcher for a kernel `{kernel}`; these have one: {known}");
        return Err(Error::new(kernel.span(), message));
    }

    let mut all = Vec::new();
    for (index, &id) in kernels.iter().enumerate().filter(|&(_, &id)| is_meant(id)) {
        for (position, &parameter) in unit[id].parameters.iter().enumerate() {
            let pointee = unit.types.pointee(unit[parameter].ty.ty);
            if pointee.is_some_and(|pointee| pointee.space != Space::Local) {
                all.push((unit[parameter].name.as_str(), (index, position)));
            }
        }
    }
    let named = |wanted: &str| -> Vec<(usize, usize)> {
        let found = all.iter().filter(|(name, _)| *name == wanted);
        found.map(|&(_, place)| place).collect()
    };
    // A parameter `in` also goes by the name of its field, `in_`.
    let wanted = name.parameter.to_string();
    let spellings = [Some(wanted.as_str()), wanted.strip_suffix('_')];
    let mut found = spellings.into_iter().flatten().map(named);
    found.find(|found| !found.is_empty()).ok_or_else(|| {
        let mut known: Vec<&str> = all.iter().map(|&(name, _)| name).collect();
        known.sort_unstable();
        known.dedup();
        let message = format!(
            "`{option}` takes `__global` and `__constant` pointers, and `{wanted}` is not one; \
             those here are: {}",
            listing(known)
        );
        Error::new(name.parameter.span(), message)
    })
}
