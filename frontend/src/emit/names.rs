//! New names for the user's identifiers.
//!
//! The driver preprocesses the text again, and has macros and built-ins of its own. `x` becomes
//! `u_x`, or `u2_x` if that is taken, which no driver defines and a reader of its log still knows.

use std::collections::HashMap;

use super::reached::Reached;
use crate::ir::{FunctionId, Member, RecordId, Space, Unit, VariableId};

pub(super) struct Names {
    pub functions: HashMap<FunctionId, String>,
    pub variables: HashMap<VariableId, String>,
    pub records: HashMap<RecordId, String>,
}

/// How often each spelling has been handed out.
#[derive(Default)]
struct Scope<'a> {
    outer: Option<&'a Scope<'a>>,
    uses: HashMap<String, u32>,
}

impl Scope<'_> {
    fn fresh(&mut self, name: &str) -> String {
        let name = ascii(name);
        let outer = self.outer.and_then(|outer| outer.uses.get(&name).copied());
        let uses = self.uses.entry(name.clone()).or_insert(outer.unwrap_or(0));
        *uses += 1;
        match *uses {
            1 => format!("u_{name}"),
            uses => format!("u{uses}_{name}"),
        }
    }
}

impl Names {
    /// No two variables of a function share a name, so any of them can move to an outer scope.
    pub fn new(unit: &Unit, reached: &Reached) -> Self {
        let mut program = Scope::default();
        let mut functions = HashMap::new();
        let mut variables = HashMap::new();
        for &id in &reached.globals {
            variables.insert(id, program.fresh(&unit[id].name));
        }
        for (id, body) in reached.functions() {
            // A function without a body can only be the driver's.
            let name = match unit[id].body {
                Some(_) => program.fresh(&unit[id].name),
                None => unit[id].name.clone(),
            };
            functions.insert(id, name);
            for &variable in body.variables.iter().filter(|_| body.is_called()) {
                if unit[variable].ty.space == Space::Local {
                    variables.insert(variable, program.fresh(&unit[variable].name));
                }
            }
        }
        for (id, body) in reached.functions() {
            let mut scope = Scope {
                outer: Some(&program),
                ..Scope::default()
            };
            for &variable in unit[id].parameters.iter().chain(&body.variables) {
                variables
                    .entry(variable)
                    .or_insert_with(|| scope.fresh(&unit[variable].name));
            }
        }

        let mut tags = Scope::default();
        let records = reached.records.iter().map(|&id| {
            let record = &unit.types[id];
            let name = record.tag.as_ref().or(record.alias.as_ref());
            let keyword = if record.is_union { "union" } else { "struct" };
            let name = tags.fresh(name.map_or("unnamed", String::as_str));
            (id, format!("{keyword} {name}"))
        });
        Names {
            functions,
            variables,
            records: records.collect(),
        }
    }
}

/// The name of the member at `index` of its record.
pub(super) fn member(member: &Member, index: usize) -> String {
    match ascii(&member.name) {
        name if name == member.name && !name.is_empty() => format!("u_{name}"),
        name => format!("u{index}_{name}"),
    }
}

/// The name of a label.
pub(super) fn label(name: &str) -> String {
    let escaped = name.chars().map(|letter| match letter {
        '_' => "__".to_owned(),
        _ if letter.is_ascii_alphanumeric() => letter.to_string(),
        _ => format!("_{:x}_", u32::from(letter)),
    });
    format!("u_{}", escaped.collect::<String>())
}

/// `name`, with an underscore for each letter that not every driver takes.
pub(super) fn ascii(name: &str) -> String {
    name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_")
}
