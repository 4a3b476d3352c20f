//! Functions, and the entry points with their hidden parameters.

use std::mem;

use super::barriers::RETURNED;
use super::code::list;
use super::entry::{Slot, Variant, entry};
use super::lines::Lines;
use super::pragma::{self, Pragma};
use super::printer::{Frame, Printer};
use super::storage::{own_qualifiers, writable};
use super::types::qualifier;
use crate::analyse::{Analysis, Input};
use crate::ir::{FunctionId, Space, Stmt, StmtKind, Type, TypeId, VariableId};

impl<'a> Printer<'a> {
    /// The declaration of a function that is called.
    pub fn prototype(&self, id: FunctionId) -> String {
        let (function, mut text) = (&self.unit[id], self.signature(id));
        // One without a body is the driver's, whose linker must find it.
        if function.body.is_none() {
            if let Some(name) = &function.link_name {
                text += &format!(" __asm__({name})");
            }
            if function.is_overloadable {
                text += " __attribute__((overloadable))";
            }
        }
        text + ";\n"
    }

    fn signature(&self, id: FunctionId) -> String {
        let function = &self.unit[id];
        let mut parameters = Vec::new();
        if self.stateful.contains(&id) {
            parameters.push("clasp_state *clasp".to_owned());
        }
        let hidden = self.barrier_parameters(id).into_iter();
        parameters.extend(hidden.map(|(parameter, _)| parameter.to_owned()));
        for &parameter in &function.parameters {
            let (variable, name) = (&self.unit[parameter], &self.names.variables[&parameter]);
            let mut qualifiers = self.parameter_qualifiers(parameter);
            if variable.is_restrict && !self.is_twin() {
                qualifiers += "restrict ";
            }
            parameters.push(self.declare_qualified(variable.ty.ty, &qualifiers, name));
            if self.is_twin() && matches!(self.unit.types[variable.ty.ty], Type::Image(..)) {
                parameters.push(format!("uint tag_{name}"));
            }
        }
        let declarator = format!("{}({})", self.names.functions[&id], or_void(&parameters));
        let linkage = function.body.as_ref().map_or("", |_| self.linkage());
        format!("{linkage}{}", self.declare(function.result, &declarator))
    }

    fn parameter_qualifiers(&self, parameter: VariableId) -> String {
        match self.unit.types[self.unit[parameter].ty.ty] {
            Type::Image(..) | Type::Sampler => String::new(),
            _ => own_qualifiers(writable(self.unit[parameter].ty)),
        }
    }

    /// The definition of a function that is called.
    pub fn function(&mut self, id: FunctionId) -> String {
        self.enter(id, self.reaching[&id].clone(), false);
        let function = &self.unit[id];
        let last = function.body.as_deref().and_then(<[Stmt]>::last);
        let returns = last.is_some_and(|last| matches!(last.kind, StmtKind::Return(_)));
        let falls_off = !returns && self.result().is_some() && !self.plan.stepped.contains(&id);
        let epilogue = falls_off.then(|| self.leave(None) + ";");
        let head = hints(&function.hints) + &self.signature(id);
        let body = self.body(id);
        self.finish(id, &head, Vec::new(), body, Vec::from_iter(epilogue))
    }

    /// The definition of an entry point.
    pub fn entry_point(&mut self, kernel: &'a Analysis, variant: Variant) -> String {
        let id = kernel.kernel;
        let function = &self.unit[id];
        self.enter(id, vec![kernel], true);
        let body = self.body(id);

        let entry = entry(self.unit, &self.options.target, kernel, variant);
        let slots = entry.slots.iter().map(|&slot| self.slot(id, slot));
        let mut attributes = function.hints.clone();
        if let Some(size) = function.required_group_size {
            attributes.push(format!("reqd_work_group_size({})", list(&size)));
        }
        let parameters = or_void(&slots.collect::<Vec<_>>());
        let head = format!(
            "__kernel {}void {}({parameters})",
            hints(&attributes),
            entry.name
        );

        let is_masked = variant.is_masked(kernel);
        let spilled = entry.table.slots.iter();
        let mut prologue: Vec<_> = spilled
            .map(|&(slot, at)| self.read_table(id, slot, at))
            .collect();
        prologue.extend(self.state(kernel, is_masked));
        if is_masked {
            let leave = match self.plan.stepped.contains(&id) {
                true => format!("clasp_skip = {RETURNED}"),
                false => "return".to_owned(),
            };
            prologue.extend(mask(self.is_for_nvidia(), &leave));
        }
        for (position, &parameter) in function.parameters.iter().enumerate() {
            prologue.extend(match self.is_twin() {
                true => self.guarded_argument(parameter, &kernel.parameters[position]),
                false if variant.takes_views(&self.options.target, kernel) => {
                    self.plain_argument(parameter)
                }
                false => None,
            });
        }
        prologue.extend(self.barrier_prologue(kernel));
        let epilogue = match self.is_twin() {
            true => self.report(&function.parameters),
            false => Vec::new(),
        };
        self.finish(id, &head, prologue, body, epilogue)
    }

    fn slot(&self, kernel: FunctionId, slot: Slot) -> String {
        let parameter = |position: u16| self.unit[kernel].parameters[usize::from(position)];
        let name = |position| &self.names.variables[&parameter(position)];
        match slot {
            Slot::Argument(position) => {
                let (variable, name) = (&self.unit[parameter(position)], name(position));
                let mut qualifiers = self.parameter_qualifiers(parameter(position));
                let Some(pointee) = self.unit.types.pointee(variable.ty.ty) else {
                    return self.declare_qualified(variable.ty.ty, &qualifiers, name);
                };
                if variable.is_restrict {
                    qualifiers += "restrict ";
                }
                let prefix = if self.is_twin() { "whole_" } else { "" };
                self.declare_pointer(pointee, &format!("{qualifiers}{prefix}{name}"))
            }
            Slot::Hidden(Input::Start(position)) => format!("ulong start_{}", name(position)),
            Slot::Hidden(Input::Length(position)) => format!("ulong length_{}", name(position)),
            Slot::Hidden(other) => unreachable!("no entry point takes {other:?}"),
            Slot::Grid => "ulong8 grid".to_owned(),
            Slot::Faults => "__global char *faults".to_owned(),
            Slot::FaultsStart => "ulong faults_start".to_owned(),
            Slot::Table => "__global char *clasp_table".to_owned(),
        }
    }

    /// Declares a slot that lies at this offset in the table.
    fn read_table(&self, kernel: FunctionId, slot: Slot, offset: u64) -> String {
        let declaration = self.slot(kernel, slot);
        let ty = match slot {
            Slot::Faults => {
                return format!("{declaration} = clasp_table; ulong faults_start = {offset};");
            }
            Slot::Argument(position) => {
                let parameter = self.unit[kernel].parameters[usize::from(position)];
                self.type_name(self.unit[parameter].ty.ty)
            }
            Slot::Grid => "ulong8".to_owned(),
            _ => "ulong".to_owned(),
        };
        format!("{declaration} = *(__global {ty} *)(clasp_table + {offset});")
    }

    /// Moves a buffer parameter to the start of its view.
    fn plain_argument(&self, parameter: VariableId) -> Option<String> {
        let ty = self.unit[parameter].ty.ty;
        let space = self.unit.types.pointee(ty)?.space;
        let (name, ty) = (&self.names.variables[&parameter], self.type_name(ty));
        let bytes = format!("({}char *){name}", qualifier(space));
        (space != Space::Local).then(|| format!("{name} = ({ty})({bytes} + start_{name});"))
    }

    /// The lines that set up the state, if the kernel has one.
    fn state(&self, kernel: &Analysis, is_masked: bool) -> Vec<String> {
        if !self.stateful.contains(&kernel.kernel) {
            return Vec::new();
        }
        let sizes = [0, 1, 2].map(|axis| match is_masked {
            true => format!("(size_t)grid.s{axis}"),
            false => format!("get_global_size({axis})"),
        });
        let mut lines = vec![format!(
            "clasp_state state = {{{}}}, *clasp = &state;",
            list(&sizes)
        )];
        for lifted in &self.lifted {
            if kernel.reach.functions.contains(&lifted.function) {
                lines.push(lifted.declaration.clone());
                lines.push(format!("state.{0} = &{0};", lifted.name));
            }
        }
        lines
    }

    /// The type of the value that the current function returns, if it has one.
    pub fn result(&self) -> Option<TypeId> {
        let result = self.frame.function.map(|id| self.unit[id].result);
        result.filter(|&ty| self.unit.types[ty] != Type::Void)
    }

    fn enter(&mut self, id: FunctionId, kernels: Vec<&'a Analysis>, is_entry: bool) {
        self.frame = Frame {
            function: Some(id),
            kernels,
            is_entry,
            lines: Lines::within(1),
            ..Frame::default()
        };
        self.settle_variables(id);
    }

    /// The statements of a function, after its opening pragmas.
    fn body(&mut self, id: FunctionId) -> Lines<'a> {
        let function = &self.unit[id];
        for &parameter in &function.parameters {
            if self.homes.contains_key(&parameter) {
                let name = &self.names.variables[&parameter];
                let copy = format!("{} = {name};", self.variable(parameter));
                self.frame.lines.push(&copy);
            }
        }
        let statements = function.statements();
        let statements = &statements[opening_pragmas(statements).count()..];
        match self.plan.stepped.contains(&id) {
            true => self.body_in_steps(statements, self.result()),
            false => self.statements(statements),
        }
        mem::take(&mut self.frame.lines)
    }

    fn finish(
        &mut self,
        id: FunctionId,
        head: &str,
        prologue: Vec<String>,
        body: Lines<'a>,
        epilogue: Vec<String>,
    ) -> String {
        let function = &self.unit[id];
        let mut lines = Lines::default();
        lines.mark(self.sources, function.span);
        lines.open(&format!("{head} {{"));
        for text in opening_pragmas(function.statements()) {
            lines.push(&format!("#pragma {text}"));
        }
        for line in mem::take(&mut self.frame)
            .declarations
            .iter()
            .chain(&prologue)
        {
            lines.push(line);
        }
        lines.append(body);
        for line in epilogue {
            lines.push(&line);
        }
        lines.close("}");
        lines.finish()
    }
}

/// The pragmas that open a body. Some, such as `FP_CONTRACT`, must come before any declaration.
pub(super) fn opening_pragmas(body: &[Stmt]) -> impl Iterator<Item = &String> {
    body.iter().map_while(|stmt| match &stmt.kind {
        StmtKind::Pragma(text) if matches!(pragma::classify(text), Pragma::Other) => Some(text),
        _ => None,
    })
}

fn hints(hints: &[String]) -> String {
    match hints {
        [] => String::new(),
        _ => format!("__attribute__(({})) ", list(hints)),
    }
}

fn or_void(parameters: &[String]) -> String {
    match parameters {
        [] => "void".to_owned(),
        _ => list(parameters),
    }
}

/// The lines that end the work-items beyond the size asked for. The first test is the same for a
/// whole group: a GPU then skips the second, and a CPU vectorises whole groups without a mask.
fn mask(is_for_nvidia: bool, leave: &str) -> [String; 2] {
    let is_past = |axis, lane| format!("((uint)get_group_id({axis}) >= (uint)grid.s{lane})");
    let is_edge = match is_for_nvidia {
        // There, reading all three ids would slow a short kernel by a tenth.
        true => vec![is_past(0, 7)],
        false => vec![is_past(0, 4), is_past(1, 5), is_past(2, 6)],
    };
    let is_padding = [0, 1, 2]
        .map(|axis| format!("(get_global_id({axis}) - get_global_offset({axis}) >= grid.s{axis})"));
    [
        format!("if ({})", is_edge.join(" | ")),
        format!("    if ({}) {leave};", is_padding.join(" | ")),
    ]
}
