//! Inline assembly. A statement that only computes in registers can have a safe launch.

mod gcn;
mod ptx;

use super::{Checked, Checker};
use crate::ir::{Assembly, ExprId, ExprKind, Scalar};
use crate::lex::{Symbol, literal};
use crate::options::Vendor;
use crate::parse::ast;

/// Nothing, or why a statement may reach more than its outputs, as a clause.
type Verdict<T = ()> = Result<T, String>;

/// The operands of one statement, as its instructions are read in order.
struct Operands<'a> {
    /// The name of each, if it has one. The outputs come first.
    names: Vec<Option<&'a str>>,
    /// For each output, whether it surely has a value by now.
    is_set: Vec<bool>,
}

impl Operands<'_> {
    /// The position of the operand that is written `%0` or `%[name]`.
    fn position(&self, text: &str) -> Option<usize> {
        let text = text.strip_prefix('%')?;
        match text.strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
            Some(name) => self.names.iter().position(|own| *own == Some(name)),
            None if !text.bytes().all(|byte| byte.is_ascii_digit()) => None,
            None => text.parse().ok().filter(|at| *at < self.names.len()),
        }
    }

    fn read(&self, position: usize) -> Verdict {
        match self.is_set.get(position) {
            Some(false) => Err(format!("reads `%{position}` before it has a value")),
            _ => Ok(()),
        }
    }

    /// The compiler takes an input's register to keep its value, and so does a proof.
    fn write(&mut self, position: usize, is_sure: bool) -> Verdict {
        let is_set = self.is_set.get_mut(position);
        *is_set.ok_or_else(|| format!("writes to its input `%{position}`"))? |= is_sure;
        Ok(())
    }
}

fn is_number(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text);
    digits.starts_with(|first: char| first.is_ascii_digit())
        && (digits.bytes()).all(|byte| byte.is_ascii_alphanumeric() || byte == b'.')
}

fn is_among(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|known| known == word)
}

fn unknown_instruction(name: &str) -> String {
    format!("has `{name}`, which is not known to keep to registers")
}

fn unknown_operand(text: &str) -> String {
    format!("names `{text}`, which is neither an operand nor a register of its own")
}

impl Checker<'_> {
    pub(super) fn assembly(&mut self, assembly: &ast::Assembly) -> Checked<Box<Assembly>> {
        self.reject_foreign_floats(assembly)?;
        let mut outputs = Vec::new();
        for output in &assembly.outputs {
            let operand = self.operand(&output.value)?;
            let place = self.writable(operand)?;
            let ty = place.ty.ty;
            outputs.push((
                self.constraint(output),
                self.push(ExprKind::Load(place), ty, output.value.span),
            ));
        }
        let mut inputs = Vec::new();
        for input in &assembly.inputs {
            inputs.push((self.constraint(input), self.value(&input.value)?));
        }
        let values: Vec<ExprId> = outputs.iter().chain(&inputs).map(|it| it.1).collect();
        let template = self.spelled(&assembly.template).unwrap_or_default();
        let clobbers = assembly.clobbers.iter();
        Ok(Box::new(Assembly {
            is_volatile: assembly.is_volatile,
            template: self.as_written(&assembly.template),
            hazard: self.keeps_to_registers(assembly, &values).err(),
            is_lane_id: ptx::is_lane_id(&template),
            reads_carry: ptx::reads_carry(&template),
            outputs,
            inputs,
            clobbers: clobbers.map(|clobber| self.as_written(clobber)).collect(),
        }))
    }

    /// On x86 the letter names the x87's stack. LLVM then aborts the process while it builds the
    /// program, so it is not enough to refuse the launch.
    fn reject_foreign_floats(&mut self, assembly: &ast::Assembly) -> Checked<()> {
        let is_float = |operand: &&ast::AssemblyOperand| {
            (self.spelled(&operand.constraint)).is_ok_and(|letters| letters.contains('f'))
        };
        let mut operands = assembly.outputs.iter().chain(&assembly.inputs);
        match operands.find(is_float) {
            Some(operand) if !Vendor::Nvidia.may_make(&self.options.target) => Err(self.advise(
                operand.value.span,
                "the constraint `f` is for NVIDIA's devices",
                "put this statement under `#ifdef cl_nv_compiler_options`",
            )),
            _ => Ok(()),
        }
    }

    fn keeps_to_registers(&self, assembly: &ast::Assembly, values: &[ExprId]) -> Verdict {
        let template = self.spelled(&assembly.template)?;
        let start = template.trim_start().get(..2);
        let (vendor, letters) = match matches!(start, Some("v_" | "V_")) {
            true => (Vendor::Amd, "vs"),
            false if template.trim().is_empty() => (Vendor::Nvidia, "hrlfdvs"),
            false => (Vendor::Nvidia, "hrlfd"),
        };
        let mut operands = Operands {
            names: Vec::new(),
            is_set: Vec::new(),
        };
        // Other letters mean other registers to other processors.
        let mut is_portable = template.trim().is_empty();
        let all = assembly.outputs.iter().chain(&assembly.inputs);
        for (position, (operand, value)) in all.zip(values).enumerate() {
            let constraint = self.spelled(&operand.constraint)?;
            let is_output = position < assembly.outputs.len();
            let class = constraint.trim_start_matches(['=', '+', '&']);
            let tied = class.parse::<usize>().ok();
            let is_register = class.len() == 1 && letters.contains(class);
            if !is_register && (is_output || (tied.is_none() && !is_among(class, "i n"))) {
                return Err(format!(
                    "has the constraint `{constraint}`, which may be memory"
                ));
            }
            let Some((scalar, lanes)) = self.lanes_of(*value) else {
                return Err("has an operand that is not a number".into());
            };
            if is_output && scalar == Scalar::Bool {
                return Err(
                    "has an output that is a `bool`, which may then be neither 0 nor 1".into(),
                );
            }
            let is_like = |output: &ExprId| self.unit[*output].ty == self.unit[*value].ty;
            is_portable &= lanes == 1
                && scalar != Scalar::Half
                && (class == "r" || tied.and_then(|at| values.get(at)).is_some_and(is_like));
            operands.names.push(operand.name.map(|it| self.text(it)));
            if is_output {
                operands
                    .is_set
                    .push(Assembly::is_read(&self.constraint(operand)));
            } else if let Some(output) = tied {
                operands.write(output, true)?;
            }
        }
        match vendor {
            Vendor::Amd => gcn::check(&template, &mut operands)?,
            _ => ptx::check(&template, &mut operands)?,
        }
        if let Some(unset) = operands.is_set.iter().position(|is_set| !is_set) {
            return Err(format!("may leave its output `%{unset}` without a value"));
        }
        // Another assembler could make anything of the same text.
        let suits = |vendor: Vendor| vendor.may_make(&self.options.target);
        match is_portable || suits(vendor) || (template.trim().is_empty() && suits(Vendor::Amd)) {
            true => Ok(()),
            false => Err(format!("is written for the target `{vendor}`")),
        }
    }

    /// The text that adjacent string literals stand for.
    fn spelled(&self, strings: &[Symbol]) -> Verdict<String> {
        let mut bytes = Vec::new();
        for text in self.texts(strings) {
            bytes.extend(literal::bytes(text).unwrap_or(vec![0]));
        }
        let is_plain = |byte: &u8| byte.is_ascii_graphic() || b" \t\n".contains(byte);
        match bytes.iter().all(is_plain) {
            true => Ok(bytes.into_iter().map(char::from).collect()),
            false => Err("has a character that is not plain text".into()),
        }
    }

    fn constraint(&self, operand: &ast::AssemblyOperand) -> String {
        let name = operand.name.map(|name| format!("[{}] ", self.text(name)));
        name.unwrap_or_default() + &self.as_written(&operand.constraint)
    }
}
