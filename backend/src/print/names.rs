//! Names.
//!
//! The driver preprocesses the text again, and has macros and built-ins of its own. The user's `x`
//! becomes `u_x`, or `u2_x` if that is taken, which no driver defines and a reader of its log still
//! knows. No two variables of a function share a name, so scopes never hide one.

use std::collections::HashMap;

use clasp_frontend::ir::RecordId;

use crate::lir::{FuncId, Module, Role, VarId};

#[derive(Default)]
pub struct Names {
    functions: Vec<String>,
    program: Scope,
    function: Scope,
    records: HashMap<RecordId, String>,
    tags: Scope,
}

#[derive(Default)]
struct Scope {
    /// How often each spelling has been handed out.
    uses: HashMap<String, u32>,
    vars: HashMap<VarId, String>,
}

impl Scope {
    /// How often `name` has now been handed out, here and `before`.
    fn count(&mut self, name: &str, before: Option<&Scope>) -> u32 {
        let earlier = before.and_then(|scope| scope.uses.get(name).copied());
        let uses = self
            .uses
            .entry(name.to_owned())
            .or_insert(earlier.unwrap_or(0));
        *uses += 1;
        *uses
    }

    fn users(&mut self, name: &str, before: Option<&Scope>) -> String {
        let name = ascii(name);
        match self.count(&name, before) {
            1 => format!("u_{name}"),
            uses => format!("u{uses}_{name}"),
        }
    }
}

impl Names {
    pub fn new(module: &Module) -> Self {
        let mut names = Names::default();
        for &(var, _) in &module.globals {
            let name = names.program.users(&module[var].name, None);
            names.program.vars.insert(var, name);
        }
        for function in &module.functions {
            names.functions.push(match function.role {
                Role::Helper => names.program.users(&function.name, None),
                Role::Entry(_) | Role::External { .. } => function.name.clone(),
            });
        }
        names
    }

    pub fn enter_function(&mut self) {
        self.function = Scope::default();
    }

    pub fn function(&self, id: FuncId) -> &str {
        &self.functions[id.0]
    }

    pub fn var(&mut self, module: &Module, id: VarId) -> String {
        if let Some(name) = self.function.vars.get(&id).or(self.program.vars.get(&id)) {
            return name.clone();
        }
        let name = match module[id].origin {
            Some(_) => self.function.users(&module[id].name, Some(&self.program)),
            None => self.own(&module[id].name),
        };
        self.function.vars.insert(id, name.clone());
        name
    }

    /// A new name for a variable of clasp's own.
    pub fn own(&mut self, purpose: &str) -> String {
        match (purpose, self.function.count(&format!(" {purpose}"), None)) {
            ("t", uses) => format!("t{uses}"),
            (_, 1) => format!("c_{}", ascii(purpose)),
            (_, uses) => format!("c{uses}_{}", ascii(purpose)),
        }
    }

    /// The name of a record, with its keyword.
    pub fn record(&mut self, module: &Module, id: RecordId) -> String {
        let name = self.records.entry(id).or_insert_with(|| {
            let record = &module.types[id];
            let tag = record.tag.as_ref().or(record.alias.as_ref());
            let tag = tag.map_or("unnamed", String::as_str);
            let keyword = if record.is_union { "union" } else { "struct" };
            match is_users(module, id) {
                true => format!("{keyword} {}", self.tags.users(tag, None)),
                false => format!("{keyword} clasp_{tag}"),
            }
        });
        name.clone()
    }
}

fn is_users(module: &Module, id: RecordId) -> bool {
    (id.0 as usize) < module.source_records
}

/// The name of the member at `index` of a record.
pub fn member(module: &Module, id: RecordId, index: usize) -> String {
    let written = &module.types[id].members[index].name;
    match ascii(written) {
        name if !is_users(module, id) => name,
        name if name == *written && !name.is_empty() => format!("u_{name}"),
        name => format!("u{index}_{name}"),
    }
}

/// `name`, with an underscore for each letter that not every driver takes.
pub fn ascii(name: &str) -> String {
    name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_")
}
