//! The lower IR as OpenCL C. It spells what it is given, and asks nothing about the device.

mod code;
mod expr;
mod library;
mod lines;
mod names;
mod stmt;
mod types;

use std::collections::HashSet;
use std::mem;

use clasp_frontend::ir::{RecordId, Space, TypeId};
use clasp_frontend::options::Standard;
use clasp_frontend::source::Sources;

use super::Source;
use super::lir::{FuncId, Function, Home, Label, Module, Role, VarId};
use code::list;
use lines::Lines;
use names::Names;

pub use names::ascii;

/// The text of `module`. With `marks_unguarded`, a comment marks each access that has no proof or check yet.
pub fn run(module: &Module, source: Source<'_>, marks_unguarded: bool) -> String {
    let mut printer = Printer {
        module,
        sources: source.sources,
        marks_unguarded,
        linkage: match source.options.standard >= Standard::Cl12 {
            true => "static ",
            false => "",
        },
        names: Names::new(module),
        records: Vec::new(),
        is_named: HashSet::new(),
        wrappers: Vec::new(),
        library: Vec::new(),
        frame: FunctionText::default(),
    };
    printer.program()
}

struct Printer<'a> {
    module: &'a Module,
    sources: &'a Sources,
    marks_unguarded: bool,
    /// What opens the definition of a function that is not an entry point.
    linkage: &'static str,
    names: Names,
    /// The records that the text so far names, also as a set.
    records: Vec<RecordId>,
    is_named: HashSet<RecordId>,
    /// The types that are reached through a struct, with its alignment and whether it may alias.
    wrappers: Vec<(TypeId, u64, bool)>,
    /// The definitions that the text so far relies on.
    library: Vec<String>,
    frame: FunctionText<'a>,
}

/// The function being written.
#[derive(Default)]
struct FunctionText<'a> {
    slots: Vec<FreezeSlot>,
    lines: Lines<'a>,
    /// Where `continue` leads, if C's own does not.
    next_round: Option<Label>,
    labels: u32,
}

/// The two variables through which a value is frozen. Statements share them.
struct FreezeSlot {
    ty: TypeId,
    names: [String; 2],
    declarations: String,
    is_busy: bool,
}

impl Printer<'_> {
    fn program(&mut self) -> String {
        // Bodies come first: they show which types and routines the rest must define.
        let ids = (0..self.module.functions.len()).map(FuncId);
        let (entries, helpers): (Vec<_>, Vec<_>) = ids.partition(|&id| self.module[id].is_entry());
        let (mut prototypes, mut definitions) = (String::new(), Vec::new());
        for id in helpers.into_iter().chain(entries) {
            let function = &self.module[id];
            self.names.enter_function();
            let signature = self.signature(id);
            match &function.role {
                Role::External { link_name } => {
                    let link = link_name.iter().map(|name| format!(" __asm__({name})"));
                    let link: String = link.collect();
                    prototypes += &format!("{}{signature}{link};\n", attributes(function));
                    continue;
                }
                Role::Helper => prototypes += &format!("{signature};\n"),
                Role::Entry(_) => {}
            }
            definitions.push(self.function(function, &signature));
        }
        let globals = self.globals();
        if self.module.leads_with_sampler {
            self.require(include_str!("../library/first_sampler.cl"));
        }

        let enable = |name| format!("#pragma OPENCL EXTENSION {name} : enable\n");
        let mut preamble = include_str!("../library/preamble.cl").to_owned();
        if !self.library.is_empty() {
            let linkage = self.linkage;
            preamble += &format!("#define clasp_inline {linkage}__attribute__((always_inline))\n");
        }
        let sections = [
            self.module.extensions.iter().map(enable).collect(),
            preamble,
            self.type_definitions(),
            self.library.join("\n"),
            prototypes,
            globals,
            definitions.join("\n"),
        ];
        let sections: Vec<_> = sections.into_iter().filter(|s| !s.is_empty()).collect();
        sections.join("\n")
    }

    fn globals(&mut self) -> String {
        let mut lines = Lines::default();
        for (var, value) in &self.module.globals {
            let (declaration, value) = (self.declare_var(*var), self.initializer(value));
            lines.push(&format!("{declaration} = {value};"));
        }
        lines.finish()
    }

    fn signature(&mut self, id: FuncId) -> String {
        let function = &self.module[id];
        let parameters = function.parameters.iter();
        let parameters: Vec<_> = parameters.map(|&var| self.declare_var(var)).collect();
        let parameters = match parameters[..] {
            [] => "void".to_owned(),
            _ => list(&parameters),
        };
        let declarator = format!("{}({parameters})", self.names.function(id));
        let opening = match function.role {
            Role::Helper => self.linkage,
            Role::Entry(_) | Role::External { .. } => "",
        };
        format!(
            "{opening}{}",
            self.declare(function.result, "", &declarator)
        )
    }

    fn function(&mut self, function: &Function, signature: &str) -> String {
        self.frame = FunctionText {
            lines: Lines::within(1),
            labels: self.module.numbered,
            ..FunctionText::default()
        };
        let declarations = self.opening_declarations(function);
        self.statements(&function.body);
        self.statements(&function.epilogue);
        let frame = mem::take(&mut self.frame);

        let mut lines = Lines::default();
        lines.mark(self.sources, function.span);
        let kernel = if function.is_entry() { "__kernel " } else { "" };
        lines.open(&format!("{kernel}{}{signature} {{", attributes(function)));
        for line in declarations
            .iter()
            .chain(frame.slots.iter().map(|slot| &slot.declarations))
        {
            lines.push(line);
        }
        lines.append(frame.lines);
        lines.close("}");
        lines.finish()
    }

    /// The variables that live throughout `function`. Temporaries of one plain type share a line.
    fn opening_declarations(&mut self, function: &Function) -> Vec<String> {
        let (mut lines, mut shared) = (Vec::new(), Vec::<(TypeId, Vec<VarId>)>::new());
        for id in function.variables() {
            let var = &self.module[id];
            match var.home {
                Home::Temporary if self.module.types.pointee(var.ty.ty).is_none() => {
                    match shared.iter_mut().find(|(ty, _)| *ty == var.ty.ty) {
                        Some((_, ids)) => ids.push(id),
                        None => shared.push((var.ty.ty, vec![id])),
                    }
                }
                Home::Function | Home::Kernel if var.ty.space != Space::Local => {
                    let (declaration, zero) =
                        (self.declare_var(id), self.zero_initializer(var.ty.ty));
                    lines.push(format!("{declaration} = {zero};"));
                }
                Home::Function | Home::Kernel | Home::Temporary => {
                    lines.push(self.declare_var(id) + ";")
                }
                Home::Program | Home::Parameter | Home::Block => {}
            }
        }
        for (ty, ids) in shared {
            for ids in ids.chunks(16) {
                let names: Vec<_> = ids
                    .iter()
                    .map(|&id| self.names.var(self.module, id))
                    .collect();
                lines.push(self.declare(ty, "", &list(&names)) + ";");
            }
        }
        lines
    }
}

fn attributes(function: &Function) -> String {
    match &function.attributes[..] {
        [] => String::new(),
        all => format!("__attribute__(({})) ", list(all)),
    }
}
