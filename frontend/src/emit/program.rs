//! The whole text, in the order that C needs.

use std::collections::HashMap;

use super::entry::{Variant, has_masked_entry};
use super::lines::Lines;
use super::pragma::{self, Pragma};
use super::printer::Printer;
use crate::ir::{FunctionId, Item};

impl Printer<'_> {
    pub fn program(mut self) -> String {
        // Bodies come first: they show which temporaries, types and support the rest must declare.
        let definitions = self.definitions();
        let globals = self.globals();
        let mut prototypes = String::new();
        for (id, body) in self.reached.functions() {
            if body.is_called() {
                prototypes += &self.prototype(id);
            }
        }
        self.enable_implied_extensions(&definitions);

        let mut extensions = String::new();
        let mut support = Vec::new();
        for (_, text) in &self.support {
            match text.starts_with("#pragma") {
                true => extensions += text,
                false => support.push(text.clone()),
            }
        }
        let mut preamble = include_str!("support/preamble.cl").to_owned();
        if self.is_twin() || !support.is_empty() {
            let attribute = "__attribute__((always_inline))";
            preamble += &format!("#define clasp_inline {}{attribute}\n", self.linkage());
        }
        let sections = [
            extensions,
            preamble,
            self.guard_types(),
            self.types(),
            self.guard_functions(),
            support.join("\n"),
            prototypes,
            globals,
            definitions,
        ];
        let sections: Vec<_> = sections.into_iter().filter(|s| !s.is_empty()).collect();
        sections.join("\n")
    }

    /// Functions and entry points, in source order among the pragmas that govern them.
    fn definitions(&mut self) -> String {
        let mut called = self.reached.functions();
        called.retain(|&(id, body)| body.is_called() && self.unit[id].body.is_some());
        let called: Vec<_> = called.iter().map(|&(id, _)| id).collect();
        let mut texts: HashMap<FunctionId, Vec<String>> = HashMap::new();
        for id in called {
            texts.insert(id, vec![self.function(id)]);
        }
        for &kernel in self.kernels {
            let has_masked = has_masked_entry(&self.options.target, kernel);
            let variants: &[Variant] = match (self.is_twin(), has_masked) {
                (true, _) => &[Variant::Guarded],
                (false, false) => &[Variant::Plain],
                (false, true) => &[Variant::Plain, Variant::Masked],
            };
            for &variant in variants {
                let text = self.entry_point(kernel, variant);
                texts.entry(kernel.kernel).or_default().push(text);
            }
        }

        let mut ordered = Vec::new();
        for item in &self.unit.items {
            match item {
                Item::Function(id) => ordered.extend(texts.remove(id).unwrap_or_default()),
                Item::Pragma(text, _) => match pragma::classify(text) {
                    Pragma::Extension(name) => self.enable(name),
                    Pragma::Other => ordered.push(format!("#pragma {text}\n")),
                    Pragma::Loop | Pragma::Dropped => {}
                },
                Item::Variable(_) => {}
            }
        }
        ordered.join("\n")
    }

    fn globals(&mut self) -> String {
        let mut lines = Lines::default();
        for id in self.reached.globals.clone() {
            let definition = self.definition(id);
            lines.mark(self.sources, self.unit[id].span);
            lines.push(&(definition + ";"));
        }
        lines.finish()
    }

    fn types(&self) -> String {
        let mut text = String::new();
        for id in &self.reached.records {
            text += &format!("{};\n", self.names.records[id]);
        }
        for &id in &self.reached.records {
            text += &self.define_record(id);
        }
        let attribute = match self.has_puns() {
            true => " __attribute__((may_alias))",
            false => "",
        };
        for (index, &(ty, align)) in self.wrappers.iter().enumerate() {
            let value = self.declare_member(ty, "", "value", align);
            text += &format!("struct clasp_wrapper{index} {{ {value}; }}{attribute};\n");
        }
        if self.is_twin() || !self.stateful.is_empty() {
            text += "typedef struct {\n    size_t size0, size1, size2;\n";
            if self.is_twin() {
                text += "    clasp_fault fault;\n";
            }
            for lifted in &self.lifted {
                text += &format!("    {};\n", lifted.field);
            }
            text += "} clasp_state;\n";
        }
        text
    }
}
